! fresh-NAME N FILE: solves the pencil of order N in FILE, which holds A, B and room for the
! eigenvalues, and leaves there what dsygvd would. Each NAME is linked with its own solve_pencil.
program fresh
    use, intrinsic :: iso_c_binding, only: c_double, c_int
    implicit none

    interface
        integer(c_int) function solve_pencil(n, a, b, w) bind(c)
            import :: c_double, c_int
            integer(c_int), value :: n
            real(c_double), intent(inout) :: a(n, n), b(n, n)
            real(c_double), intent(out) :: w(n)
        end function solve_pencil
    end interface

    character(len=256) :: argument
    real(c_double), allocatable :: a(:, :), b(:, :), w(:)
    integer :: n, file

    call get_command_argument(1, argument)
    read (argument, *) n
    allocate (a(n, n), b(n, n), w(n))

    call get_command_argument(2, argument)
    open (newunit=file, file=argument, access="stream", status="old")
    read (file) a, b
    if (solve_pencil(n, a, b, w) /= 0) error stop "the solve failed"
    write (file, pos=1) a, b, w
    close (file)
    deallocate (a, b, w)
end program fresh
