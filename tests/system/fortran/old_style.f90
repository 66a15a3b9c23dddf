!> Calls the LAPACK-shaped routines through implicit interfaces, with no `use eigmux`.
program old_style
    use checks, only: check, check_solution, definite, dp, finish, hermitian, sp
    implicit none
    external eigmux_ssygvd, eigmux_dsygvd, eigmux_chegvd, eigmux_zhegvd, eigmux_dsygvd_batched
    integer, parameter :: n = 5, ld = 8
    real(dp), parameter :: single = epsilon(1.0_sp), double = epsilon(1.0_dp)
    complex(dp) :: a(ld, ld), b(ld, ld), za(ld, ld), zb(ld, ld)
    complex(sp) :: ca(ld, ld), cb(ld, ld)
    real(dp) :: da(ld, ld), db(ld, ld), dw(ld)
    real(sp) :: sa(ld, ld), sb(ld, ld), sw(ld)
    integer :: info, infos(1)

    a = hermitian(ld, 1)
    b = definite(ld, 1)
    za = a
    zb = b
    ca = cmplx(a, kind=sp)
    cb = cmplx(b, kind=sp)
    call eigmux_zhegvd(1, "Vectors", "Upper", n, za, ld, zb, ld, dw, info)
    call judge(n, dw, za, double, "zhegvd")
    call eigmux_chegvd(1, "v", "l", n, ca, ld, cb, ld, sw, info)
    call judge(n, real(sw, dp), cmplx(ca, kind=dp), single, "chegvd")

    a = real(a)
    b = real(b)
    sa = real(a, sp)
    sb = real(b, sp)
    call eigmux_ssygvd(1, "V", "U", n, sa, ld, sb, ld, sw, info)
    call judge(n, real(sw, dp), cmplx(sa, kind=dp), single, "ssygvd")
    da = real(a)
    db = real(b)
    call eigmux_dsygvd(1, "V", "L", n, da, ld, db, ld, dw, info)
    call judge(n, dw, cmplx(da, kind=dp), double, "dsygvd")
    da = real(a)
    db = real(b)
    call eigmux_dsygvd_batched(1, "V", "L", ld, da, db, dw, 1, infos)
    info = infos(1)
    call judge(ld, dw, cmplx(da, kind=dp), double, "dsygvd_batched")

    call eigmux_dsygvd(1, "V", "L", n, da, n - 1, db, ld, dw, info)
    call check(info == -6, "a bad lda")
    call eigmux_dsygvd(1, "V", "L", 0, da, ld, db, ld, dw, info)
    call check(info == 0, "n = 0")
    call finish()

contains

    subroutine judge(m, w, x, eps, what)
        integer, intent(in) :: m
        real(dp), intent(in) :: w(:), eps
        complex(dp), intent(in) :: x(:, :)
        character(*), intent(in) :: what

        call check(info == 0, what//": info")
        call check_solution(a(:m, :m), b(:m, :m), w(:m), x(:m, :m), eps, what)
    end subroutine
end program
