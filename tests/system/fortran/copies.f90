!> eigmux_alloc arrays, and that these and other arrays reach libeigmux without a copy.
module spy
    use, intrinsic :: iso_c_binding
    implicit none
    type(c_ptr), bind(C) :: spy_arrays(4)
    integer(c_int64_t), bind(C) :: spy_length
    logical(c_bool), bind(C) :: spy_holds_adds
    volatile :: spy_arrays, spy_length, spy_holds_adds
end module

program copies
    use checks
    use spy
    implicit none
    integer, parameter :: n = 20

    call allocate_each_type()
    call solve_without_copies()
    call add_without_copies()
    call finish()

contains

    subroutine allocate_each_type()
        real(sp), pointer :: s(:)
        real(dp), pointer :: d(:, :)
        complex(sp), pointer :: c(:, :, :)
        complex(dp), pointer :: z(:, :)
        integer(int32), pointer :: i(:, :, :)

        call eigmux_alloc(s, 5)
        call eigmux_alloc(d, [3_int64, 4_int64])
        call eigmux_alloc(c, [2, 3, 4])
        call eigmux_alloc(z, [3, 0])
        call eigmux_alloc(i, [1, 6, 4])
        call check(all([lbound(s), lbound(d), lbound(c), lbound(i)] == 1), "lower bounds")
        call check(all([shape(s), shape(d), shape(c), shape(z), shape(i)] == &
                       [5, 3, 4, 2, 3, 4, 3, 0, 1, 6, 4]), "shapes")
        call check(associated(z) .and. is_contiguous(c), "association")
        s = 1
        d = 2
        c = 3
        i = 4
        call check(sum(s) == 5 .and. sum(d) == 24 .and. sum(c) == 72 .and. sum(i) == 96, "contents")
        call eigmux_free(s)
        call eigmux_free(d)
        call eigmux_free(c)
        call eigmux_free(z)
        call eigmux_free(i)
        call check(.not. any([associated(s), associated(d), associated(c), associated(z), &
                              associated(i)]), "free nullifies")
        call eigmux_free(s)

        call eigmux_alloc(d, 5, stat, errmsg)
        call check_refused(EIGMUX_EINVAL, "the pointer has rank 2, but shape has size 1")
        call eigmux_alloc(s, -5, stat, errmsg)
        call check_refused(EIGMUX_EINVAL, "negative extent -5")
        call eigmux_alloc(s, 5.0, stat, errmsg)
        call check_refused(EIGMUX_EINVAL, "shape is real(real32)")
        call eigmux_alloc(d, [2_int64**40, 2_int64**40], stat, errmsg)
        call check_refused(EIGMUX_ENOMEM, "over 2^63 bytes")
        call check(.not. (associated(s) .or. associated(d)), "a failure leaves the pointer null")
    end subroutine

    subroutine check_handed(addresses, what)
        type(c_ptr), intent(in) :: addresses(:)
        character(*), intent(in) :: what
        integer :: k

        call check(all([(c_associated(spy_arrays(k), addresses(k)), k=1, size(addresses))]), what)
    end subroutine

    subroutine solve_without_copies()
        real(dp), pointer :: a(:, :), w(:, :), x(:, :, :)
        real(dp), target :: b(n, n, 3)
        integer, parameter :: m = n - 3

        call eigmux_alloc(a, [n, n])
        call eigmux_alloc(w, [n, 3])
        call eigmux_alloc(x, [n, n, 3])
        a = real(hermitian(n, 1))
        b = spread(real(definite(n, 1)), 3, 3)

        call eigmux_eigh(a, b(:, :, 1), w(:, 1), vectors=x(:, :, 1))
        call check_handed([c_loc(a(1, 1)), c_loc(b), c_loc(w(1, 1)), c_loc(x(1, 1, 1))], "whole")
        call check_real_solution(a, b(:, :, 1), w(:, 1), x(:, :, 1), "whole")

        call eigmux_eigh(a(1:m, 1:m), b(1:m, 1:m, 1), w(2:m + 1, 2), vectors=x(2:m + 1, :m, 2))
        call check_handed([c_loc(a(1, 1)), c_loc(b), c_loc(w(2, 2)), c_loc(x(2, 1, 2))], "blocks")
        call check_real_solution(a(:m, :m), b(:m, :m, 1), w(2:m + 1, 2), x(2:m + 1, :m, 2), "block")

        call eigmux_eigh(b(:m, :m, ::2), w(:m, ::2), vectors=x(:m, :m, 2:))
        call check(c_associated(spy_arrays(1), c_loc(b)) .and. &
                   c_associated(spy_arrays(3), c_loc(w(1, 1))) .and. &
                   c_associated(spy_arrays(4), c_loc(x(1, 1, 2))), "blocks of a batch")
        call check_real_solution(b(:m, :m, 3), real(identity(m)), w(:m, 3), x(:m, :m, 3), "batch")
        call eigmux_free(a)
        call eigmux_free(w)
        call eigmux_free(x)
    end subroutine

    !> The long array is never touched, and so takes no memory.
    subroutine add_without_copies()
        integer(int64), parameter :: long = 2_int64**31 + 3
        integer(int32), pointer :: x(:)

        call eigmux_alloc(x, 9)
        x = [1, 2, 3, 4, 5, 6, 0, 0, 0]
        call eigmux_add(x(1:3), x(4:6), x(7:9))
        call check_handed([c_loc(x(1)), c_loc(x(4)), c_loc(x(7))], "an add")
        call check(all(x(7:) == [5, 7, 9]), "its sums")
        call eigmux_free(x)

        call eigmux_alloc(x, long)
        spy_holds_adds = .true.
        call eigmux_add(x, x, x)
        call check(size(x, kind=int64) == long .and. spy_length == long, "a length past 2^31")
        call eigmux_free(x)
    end subroutine
end program
