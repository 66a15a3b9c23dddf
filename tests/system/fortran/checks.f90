!> What the Fortran test programs share: assertions, pencils and a judge of their solutions.
module checks
    use, intrinsic :: iso_fortran_env, only: int32, int64, sp => real32, dp => real64
    use eigmux
    implicit none
    public
    private :: passed, norm1

    integer :: passed = 0
    !> Stands around outputs, where nothing may be written.
    real(sp), parameter :: guard = -777

    !> Tests that use stat and errmsg pass these, and then call check_refused.
    integer :: stat
    character(300) :: errmsg

contains

    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what

        if (.not. holds) error stop "failed: "//what
        passed = passed + 1
    end subroutine

    subroutine finish()
        print "(i0, a)", passed, " checks passed"
    end subroutine

    subroutine check_refused(status, words)
        integer, intent(in) :: status
        character(*), intent(in) :: words

        call check(index(errmsg, words) > 0, "'"//words//"' in '"//trim(errmsg)//"'")
        call check(all([stat, eigmux_last_status()] == status), "the status of: "//words)
        call check(errmsg == eigmux_last_error(), "errmsg of: "//words)
        errmsg = ""
    end subroutine

    !> A Hermitian matrix whose real part is symmetric, and that single precision holds exactly.
    function hermitian(n, seed) result(a)
        integer, intent(in) :: n, seed
        complex(dp) :: a(n, n)
        integer :: i, j

        do concurrent(i=1:n, j=1:n)
            a(i, j) = cmplx(mod(37*i*i + 11*j + 53*seed, 64) - 32, mod(5*i + 29*j*j, 64) - 32, dp)
        end do
        a = (a + conjg(transpose(a)))/64
    end function

    !> The same, but diagonally dominant, and so positive definite and well conditioned.
    function definite(n, seed) result(b)
        integer, intent(in) :: n, seed
        complex(dp) :: b(n, n)

        b = hermitian(n, seed + 100) + 3*n*identity(n)
    end function

    function identity(n)
        integer, intent(in) :: n
        complex(dp) :: identity(n, n)
        integer :: i, j

        do concurrent(i=1:n, j=1:n)
            identity(i, j) = merge(1, 0, i == j)
        end do
    end function

    real(dp) function norm1(a)
        complex(dp), intent(in) :: a(:, :)

        norm1 = maxval(sum(abs(a), 1))
    end function

    !> Holds a solution of A x = λ B x to 30 ε in scaled residual and in orthogonality.
    subroutine check_solution(a, b, w, x, eps, what)
        complex(dp), intent(in) :: a(:, :), b(:, :), x(:, :)
        real(dp), intent(in) :: w(:), eps
        character(*), intent(in) :: what
        complex(dp) :: bx(size(a, 1), size(w))
        real(dp) :: scale

        bx = matmul(b, x)
        scale = (norm1(a) + maxval(abs(w))*norm1(b))*norm1(x)
        call check(norm1(matmul(a, x) - bx*spread(w, 1, size(a, 1))) < 30*eps*scale, &
                   what//": residual")
        call check(all(abs(matmul(conjg(transpose(x)), bx) - identity(size(w))) < 30*eps), &
                   what//": orthogonality")
        call check(all(w(2:) >= w(:size(w) - 1)), what//": order")
    end subroutine

    subroutine check_real_solution(a, b, w, x, what)
        real(dp), intent(in) :: a(:, :), b(:, :), w(:), x(:, :)
        character(*), intent(in) :: what

        call check_solution(cmplx(a, kind=dp), cmplx(b, kind=dp), w, cmplx(x, kind=dp), &
                            epsilon(w), what)
    end subroutine
end module
