!> Lists the daemon's devices, and chooses the one with the most free memory.
program devices
    use, intrinsic :: iso_fortran_env, only: int64
    use eigmux
    implicit none
    character(*), parameter :: row = "(2x, a, t32, *(i0, :, ' x '))"
    type(eigmux_device_info) :: info
    integer(int64), allocatable :: free_bytes(:)
    integer :: count, device, total(1)

    call eigmux_device_count(count)
    allocate (free_bytes(0:count - 1))
    do device = 0, count - 1
        call eigmux_device(device, info)
        free_bytes(device) = info%free_bytes
        print "(a, i0, 2a)", "device ", device, ": ", trim(info%name)
        print "(2x, a, t32, i0, '.', i0)", "compute capability", info%compute_major, &
            info%compute_minor
        print row, "multiprocessors", info%multiprocessors
        print row, "threads per multiprocessor", info%threads_per_multiprocessor
        print row, "threads per block", info%threads_per_block
        print row, "total memory (MiB)", info%total_bytes/2**20
        print row, "free memory (MiB)", info%free_bytes/2**20
        print row, "largest grid", info%max_grid
        print row, "largest block", info%max_block
    end do

    device = maxloc(free_bytes, 1) - 1
    call eigmux_set_device(device)
    call eigmux_add([20], [22], total)
    if (total(1) /= 42) error stop "wrong"
    print "(a, i0, a, i0)", "on device ", device, ", 20 + 22 = ", total
end program
