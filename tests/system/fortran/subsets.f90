!> The ways to ask eigmux_eigh for part of the spectrum.
program subsets
    use checks
    implicit none
    integer, parameter :: n = 9, count = 3
    real(dp) :: a(n, n), b(n, n), full(n), w(n), x(n, n)

    a = real(hermitian(n, 1))
    b = real(definite(n, 1))
    call eigmux_eigh(a, b, full)
    call by_index()
    call by_value()
    call in_a_batch()
    call on_buffers()
    call refused()
    call finish()

contains

    subroutine clear()
        w = guard
        x = guard
    end subroutine

    real(dp) function after(k)
        integer, intent(in) :: k

        after = (full(k) + full(k + 1))/2
    end function

    subroutine judge(first, last, what)
        integer, intent(in) :: first, last
        character(*), intent(in) :: what
        integer :: m

        m = last - first + 1
        call check(all(abs(w(:m) - full(first:last)) < 30*epsilon(w)), what//": values")
        call check_real_solution(a, b, w(:m), x(:, :m), what)
        call check(all(w(m + 1:) == guard) .and. all(x(:, m + 1:) == guard), what//": the rest")
        call clear()
    end subroutine

    subroutine by_index()
        integer :: found

        call clear()
        call eigmux_eigh(a, b, w(:3), vectors=x(:, :3), il=2, iu=4, found=found)
        call check(found == 3, "found by index")
        call judge(2, 4, "arrays that just fit")
        call eigmux_eigh(a, b, w, vectors=x, iu=2)
        call judge(1, 2, "larger arrays, and no il")
        call eigmux_eigh(a, b, w, vectors=x, il=n - 1)
        call judge(n - 1, n, "no iu")
        call eigmux_eigh(a, b, w(3:1:-1), vectors=x(:, 3:1:-1), iu=3)
        w(:3) = w(3:1:-1)
        x(:, :3) = x(:, 3:1:-1)
        call judge(1, 3, "reversed sections")
    end subroutine

    subroutine by_value()
        integer :: found

        call eigmux_eigh(a, b, w, vectors=x, vl=after(2), vu=after(6), found=found)
        call judge(3, 2 + found, "by value")
        call check(found == 4, "found by value")
        call eigmux_eigh(a, b, w, vectors=x, vu=real(after(3), sp), found=found)
        call judge(1, 3, "no vl, and vu of another kind")
        call eigmux_eigh(a, b, w, vectors=x, vl=0, found=found)
        call check(found == size(pack(full, full > 0)), "the positive ones")
        call judge(n - found + 1, n, "no vu, and an integer vl")
        call eigmux_eigh(a, w, vl=100, found=found)
        call check(found == 0 .and. all(w == guard), "none, without b")
    end subroutine

    subroutine in_a_batch()
        real(dp) :: as(n, n, count), bs(n, n, count), ws(n, count), xs(n, n, count)
        integer :: found(count), k

        do k = 1, count
            as(:, :, k) = a + (k/3)*(after(4) - after(2))*b
            bs(:, :, k) = b
        end do
        as(:, :, 2) = a + 100*b
        ws = guard
        xs = guard
        call eigmux_eigh(as, bs, ws, vectors=xs, vu=after(4), found=found)
        call check(all(found == [4, 0, 2]), "each member's count")
        w = ws(:, 1)
        x = xs(:, :, 1)
        call judge(1, 4, "a member by value")

        as = spread(a, 3, count)
        ws = guard
        xs = guard
        call eigmux_eigh(as, bs, ws, vectors=xs, il=5, iu=6)
        do k = 1, count
            w = ws(:, k)
            x = xs(:, :, k)
            call judge(5, 6, "a member by index, in larger arrays")
        end do
    end subroutine

    subroutine on_buffers()
        type(eigmux_buffer) :: da, db, dw, dx

        call eigmux_buffer_alloc(da, mold=a)
        call eigmux_buffer_alloc(db, mold=b)
        call eigmux_buffer_alloc(dw, mold=w(:2))
        call eigmux_buffer_alloc(dx, mold=x(:, :2))
        call eigmux_buffer_upload(da, a)
        call eigmux_buffer_upload(db, b)
        call eigmux_eigh(da, db, dw, vectors=dx, il=n - 1)
        call eigmux_buffer_download(dw, w(:2))
        call eigmux_buffer_download(dx, x(:, :2))
        call judge(n - 1, n, "device buffers")
        call eigmux_buffer_free(da)
        call eigmux_buffer_free(db)
        call eigmux_buffer_free(dw)
        call eigmux_buffer_free(dx)
    end subroutine

    subroutine refused()
        integer :: found, two(2)

        call eigmux_eigh(a, b, w(:2), iu=3, found=found, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "shape [2], but must be real(real64) with shape [3]")
        call check(found == 0, "a refused call finds nothing")
        call eigmux_eigh(a, b, w, vectors=x(:, :2), iu=3, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "must be real(real64) with shape [9, 3]")
        call eigmux_eigh(a, b, w(:2), vu=0, found=found, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "must be real(real64) with shape [9]")
        call eigmux_eigh(a, b, w, vu=0, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "needs found")
        call eigmux_eigh(a, b, w, vu=0, found=two, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "found is integer(int32) with shape [2]")
        call eigmux_eigh(a, b, w, iu=2, vu=0, found=found, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "but not both")
        call eigmux_eigh(a, b, w, iu=n + 1, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "iu")
        call eigmux_eigh(a, b, w, vl=1, vu=1, found=found, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "vl")
        call eigmux_eigh(a, b, w, vl="0", found=found, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "vl")
        call check(all(w == guard) .and. all(x == guard), "failures write nothing")
    end subroutine
end program
