!> The module's types are laid out like the C structs that they stand for.
program layouts
    use, intrinsic :: iso_c_binding
    use checks
    implicit none
    interface
        integer(c_size_t) function next_c_offset() bind(C)
            import
        end function
    end interface
    type(eigmux_device_info), target :: device
    type(eigmux_route_count), target :: route
    type(eigmux_status_info), target :: status
    type(eigmux_client_info), target :: client
    type(eigmux_problem), target :: problem

    call compare([at(device%size), at(device%name), at(device%compute_major), &
                  at(device%compute_minor), at(device%multiprocessors), &
                  at(device%threads_per_multiprocessor), at(device%threads_per_block), &
                  at(device%total_bytes), at(device%free_bytes), at(device%max_grid), &
                  at(device%max_block), at(device%busy_ns), at(device%jobs_done), &
                  at(device%jobs_running), at(device%jobs_queued), &
                  at(device) + storage_size(device)/8], "eigmux_device_info")
    call compare([at(route%name), at(route%jobs), at(route) + storage_size(route)/8], &
                  "eigmux_route_count")
    call compare([at(status%size), at(status%version), at(status%backend), at(status%pid), &
                  at(status%epoch), at(status%uptime_seconds), at(status%devices), &
                  at(status%connections), at(status%jobs_done), at(status%jobs_failed), &
                  at(status%jobs_running), at(status%jobs_queued), at(status%region_bytes), &
                  at(status%buffer_bytes), at(status%workspace_bytes), at(status%latency_ns), &
                  at(status%restarts), at(status%route_count), at(status%routes), &
                  at(status) + storage_size(status)/8], "eigmux_status_info")
    call compare([at(client%size), at(client%id), at(client%pid), at(client%uid), &
                  at(client%connections), at(client%jobs_done), at(client%jobs_failed), &
                  at(client%jobs_running), at(client%jobs_queued), at(client%latency_ns), &
                  at(client%region_bytes), at(client%buffer_bytes), &
                  at(client) + storage_size(client)/8], "eigmux_client_info")
    call compare([at(problem%a), at(problem%b), at(problem%w), at(problem%vectors), &
                  at(problem%factor), at(problem%info), at(problem%found), at(problem%itype), &
                  at(problem%uplo), at(problem%range), at(problem%device), at(problem%il), &
                  at(problem%iu), at(problem%vl), at(problem%vu), at(problem%deadline), &
                  at(problem) + storage_size(problem)/8], "eigmux_problem")
    call check(next_c_offset() == -1, "C has no more fields")
    call finish()

contains

    integer(c_intptr_t) function at(field)
        type(*), intent(in), target :: field(..)

        at = transfer(c_loc(field), at)
    end function

    subroutine compare(addresses, what)
        integer(c_intptr_t), intent(in) :: addresses(:)
        character(*), intent(in) :: what
        integer :: k

        do k = 1, size(addresses)
            call check(addresses(k) - addresses(1) == next_c_offset(), what)
        end do
    end subroutine
end program
