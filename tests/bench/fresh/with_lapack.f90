integer(c_int) function solve_pencil(n, a, b, w) bind(c)
    use, intrinsic :: iso_c_binding, only: c_double, c_int
    implicit none
    integer(c_int), value :: n
    real(c_double), intent(inout) :: a(n, n), b(n, n)
    real(c_double), intent(out) :: w(n)
    real(c_double) :: work(1 + 6*n + 2*n**2)
    integer :: iwork(3 + 5*n)
    external :: dsygvd

    call dsygvd(1, "V", "L", n, a, n, b, n, w, work, size(work), iwork, size(iwork), solve_pencil)
end function solve_pencil
