!> The daemon's status and clients, and the list and choice of its devices.
module eigmux_reports
    use, intrinsic :: iso_c_binding
    use eigmux_connections, only: eigmux_connection, handle_of
    use eigmux_constants, only: EIGMUX_MAX_ROUTES, EIGMUX_NAME_BYTES
    use eigmux_outcomes, only: report
    implicit none
    private
    public :: eigmux_client_info, eigmux_device_info, eigmux_route_count, eigmux_status_info
    public :: eigmux_status, eigmux_clients, eigmux_device_count, eigmux_device, eigmux_set_device

    ! These are laid out like their namesakes in eigmux_types.h. They are sequence types because
    ! bind(C) would turn each name into an array of single letters.

    type :: eigmux_device_info
        sequence
        integer(c_size_t) :: size = 0
        character(256) :: name = ""
        integer(c_int64_t) :: compute_major = 0, compute_minor = 0
        integer(c_int64_t) :: multiprocessors = 0
        integer(c_int64_t) :: threads_per_multiprocessor = 0, threads_per_block = 0
        integer(c_int64_t) :: total_bytes = 0, free_bytes = 0
        integer(c_int64_t) :: max_grid(3) = 0, max_block(3) = 0
        integer(c_int64_t) :: busy_ns = 0, jobs_done = 0, jobs_running = 0, jobs_queued = 0
    end type

    type :: eigmux_route_count
        sequence
        character(EIGMUX_NAME_BYTES) :: name = ""
        integer(c_int64_t) :: jobs = 0
    end type

    type :: eigmux_status_info
        sequence
        integer(c_size_t) :: size = 0
        character(EIGMUX_NAME_BYTES) :: version = "", backend = ""
        integer(c_int64_t) :: pid = 0, epoch = 0, uptime_seconds = 0
        integer(c_int64_t) :: devices = 0, connections = 0
        integer(c_int64_t) :: jobs_done = 0, jobs_failed = 0, jobs_running = 0, jobs_queued = 0
        integer(c_int64_t) :: region_bytes = 0, buffer_bytes = 0
        integer(c_int64_t) :: workspace_bytes = 0, latency_ns = 0, restarts = 0
        integer(c_int64_t) :: route_count = 0
        type(eigmux_route_count) :: routes(EIGMUX_MAX_ROUTES)
    end type

    type, bind(C) :: eigmux_client_info
        integer(c_size_t) :: size = 0
        integer(c_int64_t) :: id = 0, pid = 0, uid = 0, connections = 0
        integer(c_int64_t) :: jobs_done = 0, jobs_failed = 0, jobs_running = 0, jobs_queued = 0
        integer(c_int64_t) :: latency_ns = 0, region_bytes = 0, buffer_bytes = 0
    end type

    interface
        integer(c_int) function c_status(mux, status) bind(C, name="eigmux_status")
            import
            type(c_ptr), value :: mux, status
        end function

        integer(c_int) function c_clients(mux, clients, room, count) bind(C, name="eigmux_clients")
            import
            type(c_ptr), value :: mux
            type(eigmux_client_info), intent(inout) :: clients(*)
            integer(c_size_t), value :: room
            integer(c_size_t), intent(inout) :: count
        end function

        integer(c_int) function c_device_count(mux, count) bind(C, name="eigmux_device_count")
            import
            type(c_ptr), value :: mux
            integer(c_int), intent(inout) :: count
        end function

        integer(c_int) function c_device(mux, device, info) bind(C, name="eigmux_device")
            import
            type(c_ptr), value :: mux, info
            integer(c_int), value :: device
        end function

        integer(c_int) function c_set_device(mux, device) bind(C, name="eigmux_set_device")
            import
            type(c_ptr), value :: mux
            integer(c_int), value :: device
        end function
    end interface

contains

    subroutine eigmux_status(status, mux, stat, errmsg)
        type(eigmux_status_info), intent(out), target :: status
        include "call_options.inc"

        status%size = storage_size(status)/8
        call report(c_status(handle_of(mux), c_loc(status)), stat, errmsg)
        call pad_with_blanks(status%version)
        call pad_with_blanks(status%backend)
        call pad_with_blanks(status%routes%name)
    end subroutine

    !> Asks again while more clients have come than there was room for.
    subroutine eigmux_clients(clients, mux, stat, errmsg)
        type(eigmux_client_info), allocatable, intent(out) :: clients(:)
        include "call_options.inc"
        type(eigmux_client_info) :: blank
        integer(c_size_t) :: room, count
        integer :: status

        blank%size = storage_size(blank)/8
        count = 0
        do
            room = 2*count + 1
            clients = spread(blank, 1, room)
            status = c_clients(handle_of(mux), clients, room, count)
            if (status /= 0) count = 0
            if (count <= room) exit
        end do
        clients = clients(:count)
        call report(status, stat, errmsg)
    end subroutine

    subroutine eigmux_device_count(count, mux, stat, errmsg)
        integer, intent(out) :: count
        include "call_options.inc"

        count = 0
        call report(c_device_count(handle_of(mux), count), stat, errmsg)
    end subroutine

    subroutine eigmux_device(device, info, mux, stat, errmsg)
        integer, intent(in) :: device
        type(eigmux_device_info), intent(out), target :: info
        include "call_options.inc"

        info%size = storage_size(info)/8
        call report(c_device(handle_of(mux), device, c_loc(info)), stat, errmsg)
        call pad_with_blanks(info%name)
    end subroutine

    subroutine eigmux_set_device(device, mux, stat, errmsg)
        integer, intent(in) :: device
        include "call_options.inc"

        call report(c_set_device(handle_of(mux), device), stat, errmsg)
    end subroutine

    elemental subroutine pad_with_blanks(text)
        character(*), intent(inout) :: text
        integer :: terminator

        terminator = index(text, c_null_char)
        if (terminator > 0) text(terminator:) = ""
    end subroutine
end module
