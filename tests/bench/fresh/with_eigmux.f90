integer(c_int) function solve_pencil(n, a, b, w) bind(c)
    use, intrinsic :: iso_c_binding, only: c_double, c_int
    use eigmux, only: eigmux_dsygvd
    implicit none
    integer(c_int), value :: n
    real(c_double), intent(inout) :: a(n, n), b(n, n)
    real(c_double), intent(out) :: w(n)

    call eigmux_dsygvd(1, "V", "L", n, a, n, b, n, w, solve_pencil)
end function solve_pencil
