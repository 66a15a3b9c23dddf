!> The band energy of a tight-binding chain, with its k-points spread over the ranks. Each solves
!> H(k) c = E S(k) c on its node's daemon. Usage: kpoints [ATOMS IN THE CELL [K-POINTS]]
program kpoints
    use, intrinsic :: iso_fortran_env, only: dp => real64, int64
    use mpi_f08
    use eigmux
    implicit none
    real(dp), parameter :: pi = acos(-1.0_dp)
    real(dp), parameter :: hopping = -2.7_dp, overlap = 0.1_dp ! of neighbours; eV and 1

    complex(dp), allocatable :: h(:, :), s(:, :), orbitals(:, :)
    real(dp), allocatable :: levels(:)
    integer(int64), allocatable :: epochs(:)
    type(eigmux_status_info) :: daemon
    real(dp) :: k, own, total, exact, seconds
    integer :: n, points, rank, ranks, point, i

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    n = argument(1, default=256)
    points = argument(2, default=256)
    allocate (h(n, n), s(n, n), orbitals(n, n), levels(n), epochs(ranks))

    ! This waits until the daemon is warm. Its epoch tells it from those of other nodes.
    call eigmux_status(daemon)
    call MPI_Allgather(daemon%epoch, 1, MPI_INTEGER8, epochs, 1, MPI_INTEGER8, MPI_COMM_WORLD)

    seconds = MPI_Wtime()
    own = 0
    do point = rank, points - 1, ranks
        k = 2*pi*(point + 0.5_dp)/points
        call fill(h, 0.0_dp, hopping, k)
        call fill(s, 1.0_dp, overlap, k)
        call eigmux_eigh(h, s, levels, vectors=orbitals)
        own = own + 2*sum(levels, mask=levels < 0)/n/points
    end do
    call MPI_Allreduce(own, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD)
    seconds = MPI_Wtime() - seconds

    if (rank == 0) then
        exact = primitive_cell_energy(int(n, int64)*points)
        print "(4(a, i0), 2a)", "atoms ", n, ", k-points ", points, ", ranks ", ranks, &
            ", daemons ", count([(all(epochs(:i - 1) /= epochs(i)), i=1, ranks)]), &
            ", route ", eigmux_last_route()
        print "(a, f16.12, a, f16.12)", "band energy (eV an atom)", total, ", exact", exact
        print "(a, f10.1)", "solves a second", points/seconds
        if (.not. abs(total - exact) < 1e-10_dp) error stop "the energy is wrong"
    end if
    call MPI_Finalize()

contains

    !> The bond that leaves the cell carries the Bloch phase.
    subroutine fill(matrix, onsite, bond, phase)
        complex(dp), intent(out) :: matrix(:, :)
        real(dp), intent(in) :: onsite, bond, phase
        integer :: j

        matrix = 0
        do j = 1, n
            matrix(j, j) = onsite
            if (j < n) matrix(j + 1, j) = bond
        end do
        matrix(n, 1) = bond*exp(cmplx(0, phase, dp))
    end subroutine

    !> The same chain with one atom in the cell, whose one band has a closed form.
    real(dp) function primitive_cell_energy(samples) result(energy)
        integer(int64), intent(in) :: samples
        integer(int64) :: j
        real(dp) :: c

        energy = 0
        do j = 1, samples
            c = 2*cos(2*pi*(j - 0.5_dp)/samples)
            energy = energy + 2*min(hopping*c/(1 + overlap*c), 0.0_dp)/samples
        end do
    end function

    integer function argument(position, default) result(number)
        integer, intent(in) :: position, default
        character(32) :: text
        integer :: stat

        number = default
        if (command_argument_count() < position) return
        call get_command_argument(position, text)
        read (text, "(i32)", iostat=stat) number
        if (stat /= 0 .or. number < 3) error stop "usage: kpoints [ATOMS [K-POINTS]], each from 3"
    end function
end program
