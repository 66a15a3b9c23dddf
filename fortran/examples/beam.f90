!> The bending modes of a steel cantilever: K x = ω² M x from cubic finite elements, against the
!> analytic frequencies of an Euler–Bernoulli beam.
program beam
    use, intrinsic :: iso_fortran_env, only: dp => real64
    use eigmux
    implicit none
    integer, parameter :: elements = 64, n = 2*elements, modes = 6
    real(dp), parameter :: pi = acos(-1.0_dp)
    real(dp), parameter :: length = 1, side = 0.01_dp, h = length/elements     ! m
    real(dp), parameter :: stiffness = 210e9_dp*side**4/12, mass = 7850*side**2 ! N m², kg/m

    ! Each end of an element has a deflection and a slope times h.
    real(dp), parameter :: element_k(4, 4) = stiffness/h**3*reshape( &
        [12, 6, -12, 6, 6, 4, -6, 2, -12, -6, 12, -6, 6, 2, -6, 4], [4, 4])
    real(dp), parameter :: element_m(4, 4) = mass*h/420*reshape( &
        [156, 22, 54, -13, 22, 4, 13, -3, 54, 13, 156, -22, -13, -3, -22, 4], [4, 4])

    real(dp), allocatable :: k(:, :), m(:, :), shapes(:, :), omega_squared(:)
    real(dp) :: computed, error
    integer :: i, nodes

    allocate (k(-1:n, -1:n), m(-1:n, -1:n), shapes(n, n), omega_squared(n), source=0.0_dp)
    do i = -1, n - 3, 2
        k(i:i + 3, i:i + 3) = k(i:i + 3, i:i + 3) + element_k
        m(i:i + 3, i:i + 3) = m(i:i + 3, i:i + 3) + element_m
    end do

    ! Clamping the first end takes away its two unknowns.
    call eigmux_eigh(k(1:, 1:), m(1:, 1:), omega_squared, vectors=shapes)

    print "(a, i0, a, i0, 2a, /)", "A steel cantilever, 1 m by 10 mm by 10 mm: ", elements, &
        " elements, n = ", n, ", route ", eigmux_last_route()
    print "(a)", "mode   computed (Hz)   analytic (Hz)   relative error   nodes"
    do i = 1, modes
        computed = sqrt(omega_squared(i))/(2*pi)
        error = abs(computed/analytic(i) - 1)
        nodes = count(shapes(1:n - 2:2, i) > 0 .neqv. shapes(3:n:2, i) > 0)
        print "(i4, 2f16.4, es17.1, i8)", i, computed, analytic(i), error, nodes
        if (.not. error < 1e-5_dp .or. nodes /= i - 1) error stop "this mode is wrong"
    end do

contains

    !> In Hz, from the root of cos(x) cosh(x) = -1 that lies near (mode - 1/2) π.
    real(dp) function analytic(mode)
        integer, intent(in) :: mode
        real(dp) :: x
        integer :: step

        x = (mode - 0.5_dp)*pi
        do step = 1, 8
            x = x + (cos(x) + 1/cosh(x))/(sin(x) + tanh(x)/cosh(x))
        end do
        analytic = (x/length)**2*sqrt(stiffness/mass)/(2*pi)
    end function
end program
