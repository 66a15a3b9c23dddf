integer(c_int) function solve_pencil(n, a, b, w) bind(c)
    use, intrinsic :: iso_c_binding, only: c_double, c_int
    use eigmux, only: eigmux_eigh
    implicit none
    integer(c_int), value :: n
    real(c_double), intent(inout) :: a(n, n), b(n, n)
    real(c_double), intent(out) :: w(n)

    call eigmux_eigh(a, b, w, vectors=a, stat=solve_pencil)
end function solve_pencil
