!> eigmux_add in each type, on arrays of any rank and layout.
program adds
    use, intrinsic :: ieee_arithmetic, only: ieee_is_nan, ieee_positive_inf, ieee_value
    use checks
    implicit none
    integer, parameter :: lengths(*) = [0, 1, 1001, 300001]
    integer :: k

    do k = 1, size(lengths)
        call add_each_type(lengths(k))
    end do
    call add_sections()
    call add_extremes()
    call finish()

contains

    subroutine add_each_type(n)
        integer, intent(in) :: n
        integer(int32), allocatable, target :: i(:), j(:)
        real(sp), allocatable, target :: s(:)
        real(dp), allocatable, target :: d(:)
        integer :: at

        allocate (i(n), j(n), s(n), d(n))
        i = [(at, at=1, n)]
        call eigmux_add(i, 2*i, j)
        call check(all(j == 3*i), "int32")
        call eigmux_add(i, j, j)
        call check(all(j == 4*i), "in place over b")
        s = real(i, sp)
        call eigmux_add(s, s/2, s)
        call check(all(s == 1.5_sp*real(i, sp)), "real32, in place over a")
        d = i/3.0_dp
        call eigmux_add(d, d, d)
        call check(all(d == 2*(i/3.0_dp)), "real64, all three the same")
    end subroutine

    subroutine add_sections()
        integer(int32), target :: cube(4, 5, 6, 2), before(4, 5, 6, 2), total
        integer :: at

        cube = reshape([(at, at=1, size(cube))], shape(cube))
        before = cube
        call eigmux_add(cube(1:3:2, :, 6:1:-2, :), cube(3:4, :, 1:3, :), cube(1:3:2, :, 6:1:-2, :))
        before(1:3:2, :, 6:1:-2, :) = before(1:3:2, :, 6:1:-2, :) + before(3:4, :, 1:3, :)
        call check(all(cube == before), "sections of rank 4")
        call eigmux_add(20, 22, total)
        call check(total == 42, "scalars")
        call eigmux_add([integer ::], cube(:0, 1, 1, 1), before(:0, 1, 1, 1), stat=stat)
        call check(stat == 0, "an empty array with no address")
    end subroutine

    subroutine add_extremes()
        integer(int32) :: wrapped(1)
        real(dp) :: inf, sums(2)

        call eigmux_add([huge(1)], [2], wrapped)
        call check(wrapped(1) == -huge(1), "integers wrap")
        inf = ieee_value(inf, ieee_positive_inf)
        call eigmux_add([inf, inf], [1.0_dp, -inf], sums)
        call check(sums(1) == inf .and. ieee_is_nan(sums(2)), "Inf and NaN")
    end subroutine
end program
