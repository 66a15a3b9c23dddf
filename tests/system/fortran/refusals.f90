!> Bad input gets a status and a sentence. With the argument "shape" or "indefinite", makes that
!> mistake without stat.
program refusals
    use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
    use checks
    implicit none
    real(dp), target :: a(3, 3), b(3, 3), w(3), x(3, 3)
    character(20) :: mistake

    a = real(hermitian(3, 1))
    b = real(definite(3, 1))
    w = guard
    x = guard
    call get_command_argument(1, mistake)
    if (mistake == "shape") call eigmux_eigh(a, b, w(:2))
    if (mistake == "indefinite") call eigmux_eigh(a, -b, w, errmsg=errmsg)

    call refuse_shapes()
    call refuse_types()
    call refuse_assumed_size(a)
    call refuse_values()
    call refuse_batches()
    call check(all(w == guard) .and. all(x == guard), "failures write nothing")

    errmsg = "kept"
    call eigmux_eigh(a, b, w, vectors=x, stat=stat, errmsg=errmsg)
    call check(stat == 0 .and. errmsg == "kept", "success leaves errmsg alone")
    call check_real_solution(a, b, w, x, "after all that")
    call finish()

contains

    subroutine refuse_shapes()
        character(4) :: short

        call eigmux_eigh(a(:, :2), w, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "a is real(real64) with shape [3, 2], but must be")
        call eigmux_eigh(a(:, 1), w, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "a is real(real64) with shape [3], but must be")
        call eigmux_eigh(a, b(:2, :2), w, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "b is real(real64) with shape [2, 2], but must be")
        call eigmux_eigh(a, b, x, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "but must be real(real64) with shape [3]")
        call eigmux_eigh(a, b, w, vectors=x(:, :1), stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "vectors is real(real64) with shape [3, 1]")
        call eigmux_add(a, b(:2, :), x, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "b is real(real64) with shape [2, 3]")
        call eigmux_add(a, b, w, stat=stat, errmsg=short)
        call check(short == "c is", "a short errmsg")
    end subroutine

    subroutine refuse_types()
        type(eigmux_problem) :: problem
        complex(dp), target :: z(3)

        problem%a = eigmux_host_array(a)
        call eigmux_solve(problem, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "needs both a and w")
        problem%w = eigmux_host_array(z)
        call eigmux_solve(problem, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "w is complex(real64) with shape [3]")
        call eigmux_add(problem%w, problem%w, problem%w, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "must be integer(int32), real(real32) or real(real64)")
        call eigmux_add(problem%a, problem%b, problem%a, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "needs all of a, b and c")
    end subroutine

    subroutine refuse_assumed_size(matrix)
        real(dp), intent(in) :: matrix(3, *)

        call eigmux_eigh(matrix, w, stat=stat, errmsg=errmsg)
        ! gfortran 11 passes the unknown extent as 0.
        if (size_of(matrix) == 0) call check_refused(EIGMUX_EINVAL, "shape [3, 0]")
        if (size_of(matrix) /= 0) call check_refused(EIGMUX_EINVAL, "a has an assumed size")
    end subroutine

    integer function size_of(array)
        real(dp), intent(in) :: array(..)

        size_of = size(array)
    end function

    subroutine refuse_values()
        call eigmux_eigh(a, b, w, itype=0, stat=stat, errmsg=errmsg)
        call check_refused(-1, "itype is 0")
        call eigmux_eigh(a, b, w, uplo="X", stat=stat, errmsg=errmsg)
        call check_refused(-3, "uplo")
        call eigmux_eigh(a, -b, w, vectors=x(3:1:-1, :), stat=stat, errmsg=errmsg)
        call check_refused(4, "positive definite")
        call eigmux_eigh(a*ieee_value(w(1), ieee_quiet_nan), w, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_ENONFINITE, "NaN")
    end subroutine

    subroutine refuse_batches()
        real(dp) :: as(3, 3, 2), bs(3, 3, 2), ws(3, 2)
        integer :: info(2)

        as = spread(a, 3, 2)
        bs = spread(b, 3, 2)
        call eigmux_eigh(as, bs, ws, info=info(:1), stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "info is integer(int32) with shape [1]")
        call eigmux_eigh(as, bs, ws(:, :1), info=info, stat=stat)
        call check(all(info == EIGMUX_EINVAL), "a refused batch's info")
        call eigmux_dsygvd_batched(1, "X", "L", 3, as, bs, ws, 2, info)
        call check(all(info == -2), "a bad jobz")
        call check(index(eigmux_last_error(), "jobz") > 0, "its sentence")
        call eigmux_dsygvd_batched(1, "V", "L", 3, as, bs, ws, -1, info)
        call check(info(1) == EIGMUX_EINVAL, "a negative count")
        bs(3, 3, 2) = -1
        call eigmux_dsygvd_batched(1, "V", "L", 3, as, bs, ws, 2, info)
        call check(all(info == [0, 6]), "one bad member")
    end subroutine
end program
