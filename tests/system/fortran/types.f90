!> In each of the four types: eigmux_eigh on a batch with and without b, and the batched routine.
program types
    use checks
    implicit none
    integer, parameter :: n = 7, count = 3
    real(dp), parameter :: single = epsilon(1.0_sp), double = epsilon(1.0_dp)
    complex(dp) :: a(n, n, count), b(n, n, count), unit(n, n, count)
    real(sp) :: sx(n, n, count), sb(n, n, count), sw(n, count)
    real(dp) :: dx(n, n, count), db(n, n, count), dw(n, count)
    complex(sp) :: cx(n, n, count), cb(n, n, count)
    complex(dp) :: zx(n, n, count), zb(n, n, count)
    integer :: info(count) = 1, member

    do member = 1, count
        a(:, :, member) = hermitian(n, member)
        b(:, :, member) = definite(n, member)
        unit(:, :, member) = identity(n)
    end do

    call eigmux_eigh(cmplx(a, kind=sp), cmplx(b, kind=sp), sw, vectors=cx, info=info)
    call judge(b, real(sw, dp), cmplx(cx, kind=dp), single, "complex32")
    call eigmux_eigh(cmplx(a, kind=sp), sw, vectors=cx, info=info)
    call judge(unit, real(sw, dp), cmplx(cx, kind=dp), single, "complex32, no b")
    cx = cmplx(a, kind=sp)
    cb = cmplx(b, kind=sp)
    call eigmux_chegvd_batched(1, "V", "U", n, cx, cb, sw, count, info)
    call judge(b, real(sw, dp), cmplx(cx, kind=dp), single, "chegvd_batched")

    call eigmux_eigh(a, b, dw, vectors=zx, info=info)
    call judge(b, dw, zx, double, "complex64")
    call eigmux_eigh(a, dw, vectors=zx, info=info)
    call judge(unit, dw, zx, double, "complex64, no b")
    zx = a
    zb = b
    call eigmux_zhegvd_batched(1, "v", "l", n, zx, zb, dw, count, info)
    call judge(b, dw, zx, double, "zhegvd_batched")

    a = real(a)
    b = real(b)
    call eigmux_eigh(real(a, sp), real(b, sp), sw, vectors=sx, info=info)
    call judge(b, real(sw, dp), cmplx(sx, kind=dp), single, "real32")
    call eigmux_eigh(real(a, sp), sw, vectors=sx, info=info)
    call judge(unit, real(sw, dp), cmplx(sx, kind=dp), single, "real32, no b")
    sx = real(a, sp)
    sb = real(b, sp)
    call eigmux_ssygvd_batched(1, "V", "L", n, sx, sb, sw, count, info)
    call judge(b, real(sw, dp), cmplx(sx, kind=dp), single, "ssygvd_batched")

    call eigmux_eigh(real(a), real(b), dw, vectors=dx, info=info)
    call judge(b, dw, cmplx(dx, kind=dp), double, "real64")
    call eigmux_eigh(real(a), dw, vectors=dx, info=info)
    call judge(unit, dw, cmplx(dx, kind=dp), double, "real64, no b")
    call eigmux_eigh(real(a), w=dw, vectors=dx, info=info)
    call judge(unit, dw, cmplx(dx, kind=dp), double, "real64, w by name")
    dx = real(a)
    db = real(b)
    call eigmux_dsygvd_batched(1, "Vectors", "Upper", n, dx, db, dw, count, info)
    call judge(b, dw, cmplx(dx, kind=dp), double, "dsygvd_batched")
    call finish()

contains

    !> Then spoils info, so that the next call has to write it again.
    subroutine judge(metric, w, x, eps, what)
        complex(dp), intent(in) :: metric(:, :, :), x(:, :, :)
        real(dp), intent(in) :: w(:, :), eps
        character(*), intent(in) :: what
        integer :: k

        call check(all(info == 0), what//": info")
        do k = 1, count
            call check_solution(a(:, :, k), metric(:, :, k), w(:, k), x(:, :, k), eps, what)
        end do
        info = 1
    end subroutine
end program
