!> Array sections of every kind give the right answer, and nothing around them is written.
program sections
    use checks
    implicit none
    integer, parameter :: n = 6
    real(dp) :: a(n, n), b(n, n)

    a = real(hermitian(n, 1))
    b = real(definite(n, 1))
    call solve_sections(2, n + 1, 1, 3, n + 2, 1, "a block")
    call solve_sections(1, n, 1, 1, 2*n, 2, "every other column")
    call solve_sections(2, 2*n, 2, 1, n, 1, "every other row")
    call solve_sections(n, 1, -1, 1, n, 1, "rows backwards")
    call solve_sections(1, n, 1, 2*n, 1, -2, "columns backwards")
    call solve_components()
    call solve_batch_sections()
    call solve_in_place_from_one_triangle()
    call solve_empty()
    call finish()

contains

    subroutine solve_sections(i0, i1, di, j0, j1, dj, what)
        integer, intent(in) :: i0, i1, di, j0, j1, dj
        character(*), intent(in) :: what
        real(dp), dimension(2*n, 2*n) :: big_a, big_b, x, a_before, b_before
        real(dp) :: w(2*n)

        x = guard
        w = guard
        big_a = guard
        big_b = guard
        big_a(i0:i1:di, j0:j1:dj) = a
        big_b(i0:i1:di, j0:j1:dj) = b
        a_before = big_a
        b_before = big_b
        call eigmux_eigh(big_a(i0:i1:di, j0:j1:dj), big_b(i0:i1:di, j0:j1:dj), w(i0:i1:di), &
                         vectors=x(i0:i1:di, j0:j1:dj))
        call check_real_solution(a, b, w(i0:i1:di), x(i0:i1:di, j0:j1:dj), what)
        call check(count(x /= guard) == n*n .and. count(w /= guard) == n, what//": guards")
        call check(all(big_a == a_before) .and. all(big_b == b_before), what//": inputs")
    end subroutine

    subroutine solve_components()
        type :: entry
            real(dp) :: a, x
            integer :: tag
        end type
        type(entry), target :: entries(n, n)
        real(dp), pointer :: a_part(:, :), x_part(:, :)
        real(dp) :: w(n)

        entries = entry(0, 0, 5)
        a_part => entries%a
        x_part => entries%x
        a_part = a
        call eigmux_eigh(a_part, transpose(b), w, vectors=x_part)
        call check_real_solution(a, b, w, x_part, "pointers to components")
        x_part = 0
        call eigmux_eigh(entries%a, b, w, vectors=entries%x)
        call check_real_solution(a, b, w, x_part, "components")
        call check(all(entries%tag == 5) .and. all(entries%a == a), "other components")
    end subroutine

    !> The middle member is indefinite, and keeps its outputs as they were.
    subroutine solve_batch_sections()
        real(dp) :: as(n + 1, n + 2, 5), bs(3, n, n), x(2*n, n, 3), w(n + 1, 3)
        integer :: info(5), k

        x = guard
        w = guard
        info = 9
        as(:n, :n, ::2) = spread(a, 3, 3)
        bs = spread(b, 1, 3)
        bs(2, 4, 4) = -1
        call eigmux_eigh(as(:n, :n, ::2), reshape(bs, [n, n, 3], order=[3, 1, 2]), w(:n, :), &
                         vectors=x(::2, :, :), info=info(::2), stat=stat, errmsg=errmsg)
        call check_refused(n + 4, "positive definite")
        call check(all(info == [0, 9, n + 4, 9, 0]), "each member's info")
        do k = 1, 3, 2
            call check_real_solution(a, b, w(:n, k), x(::2, :, k), "a member")
        end do
        call check(all(x(:, :, 2) == guard) .and. all(w(:, 2) == guard), "the failed member")
        call check(all(x(2::2, :, :) == guard) .and. all(w(n + 1, :) == guard), "batch guards")
    end subroutine

    subroutine solve_in_place_from_one_triangle()
        real(dp), target :: x(n, n)
        real(dp) :: w(n)
        integer :: j

        x = a
        do j = 1, n
            x(j + 1:, j) = guard
        end do
        call eigmux_eigh(x, w, uplo="U", vectors=x)
        call check_real_solution(a, real(identity(n)), w, x, "in place")
    end subroutine

    subroutine solve_empty()
        real(dp) :: none(n, n, 0), w(n, 0), no_values(0), empties(0, 0, 2), no_rows(0, 2)
        real(dp), allocatable :: backwards(:, :)
        integer :: info(2)

        call eigmux_eigh(a(:0, :0), b(:0, :0), no_values, stat=stat)
        call check(stat == 0, "n = 0")
        allocate (backwards(5:3, 5:1))
        call eigmux_eigh(backwards, a(n:2, n:n - 2), no_values, stat=stat)
        call check(stat == 0, "n = 0, with bounds that cross")
        call eigmux_eigh(none, none, w, info=info(:0), stat=stat)
        call check(stat == 0, "a batch with no members")
        info = 1
        call eigmux_eigh(empties, no_rows, info=info)
        call check(all(info == 0), "a batch of n = 0")
    end subroutine
end program
