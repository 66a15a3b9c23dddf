!> Views of host arrays and of device buffers, which let one call take either.
module eigmux_arrays
    use, intrinsic :: iso_c_binding
    use eigmux_connections, only: eigmux_connection, handle_of
    use eigmux_outcomes, only: report
    implicit none
    private
    public :: eigmux_array, eigmux_host_array, eigmux_buffer_array, order_of, view_of
    public :: eigmux_buffer, eigmux_buffer_alloc, eigmux_buffer_free, eigmux_buffer_size
    public :: eigmux_buffer_upload, eigmux_buffer_download

    integer, parameter :: VIEW_MAX_RANK = 15, VIEW_ABSENT = 0, VIEW_DEVICE = 2

    !> The `view` of view.h. It owns nothing, and is absent by default.
    type, bind(C) :: eigmux_array
        private
        integer(c_int) :: place = VIEW_ABSENT, type = 0, rank = 0
        type(c_ptr) :: host = c_null_ptr, buffer = c_null_ptr
        integer(c_int64_t) :: offset = 0
        integer(c_int64_t) :: extent(VIEW_MAX_RANK) = 0, step(VIEW_MAX_RANK) = 0
    end type

    !> An array in a device's memory. Assignment copies the handle, not the contents.
    type :: eigmux_buffer
        private
        type(eigmux_array) :: whole = eigmux_array(place=VIEW_DEVICE)
    end type

    abstract interface
        integer(c_int) function transfer_call(mux, buffer, host, offset) bind(C)
            import
            type(c_ptr), value :: mux
            type(eigmux_array), intent(in) :: buffer, host
            integer(c_int64_t), intent(in), optional :: offset
        end function
    end interface
    procedure(transfer_call), bind(C) :: buffer_upload, buffer_download

    interface
        subroutine descriptor_view(array, size, view) bind(C)
            import
            type(*), target :: array(..)
            integer(c_int64_t), value :: size
            type(eigmux_array), intent(inout) :: view
        end subroutine

        integer(c_int) function buffer_alloc(mux, type, shape, mold, buffer) bind(C)
            import
            type(c_ptr), value :: mux
            integer(c_int), intent(in), optional :: type
            type(eigmux_array), intent(in) :: shape, mold
            type(eigmux_array), intent(inout) :: buffer
        end function

        subroutine buffer_narrow(buffer, shape, offset, ld, stride) bind(C)
            import
            type(eigmux_array), intent(inout) :: buffer
            type(eigmux_array), intent(in) :: shape
            integer(c_int64_t), intent(in), optional :: offset, ld, stride
        end subroutine

        integer(c_size_t) function c_buffer_size(buffer) bind(C, name="eigmux_buffer_size")
            import
            type(c_ptr), value :: buffer
        end function

        subroutine c_buffer_free(buffer) bind(C, name="eigmux_buffer_free")
            import
            type(c_ptr), value :: buffer
        end subroutine
    end interface

contains

    integer(c_int64_t) function order_of(matrix)
        type(eigmux_array), intent(in) :: matrix

        order_of = matrix%extent(1)
    end function

    !> `array` has no intent, since a solve or an add may write to it through the view.
    type(eigmux_array) function eigmux_host_array(array) result(view)
        type(*), optional, target :: array(..)

        view = eigmux_array()
        if (present(array)) view = view_of(array)
    end function

    !> For an argument that is required. gfortran takes an optional one for absent if it has no
    !> address, as an empty array may not.
    type(eigmux_array) function view_of(array) result(view)
        type(*), target :: array(..)

        call descriptor_view(array, size(array, kind=c_int64_t), view)
    end function

    type(eigmux_array) function eigmux_buffer_array(buffer, shape, offset, ld, stride) result(view)
        type(eigmux_buffer), intent(in), optional :: buffer
        type(*), intent(in), optional, target :: shape(..)
        integer(c_int64_t), intent(in), optional :: offset, ld, stride

        view = eigmux_array()
        if (.not. present(buffer)) return
        view = buffer%whole
        call buffer_narrow(view, eigmux_host_array(shape), offset, ld, stride)
    end function

    subroutine eigmux_buffer_alloc(buffer, type, shape, mold, mux, stat, errmsg)
        type(eigmux_buffer), intent(inout) :: buffer
        integer, intent(in), optional :: type
        type(*), intent(in), optional, target :: shape(..), mold(..)
        include "call_options.inc"

        call report(buffer_alloc(handle_of(mux), type, eigmux_host_array(shape), &
                                 eigmux_host_array(mold), buffer%whole), stat, errmsg)
    end subroutine

    subroutine eigmux_buffer_upload(buffer, host, offset, mux, stat, errmsg)
        type(eigmux_buffer), intent(in) :: buffer
        type(*), intent(in), target :: host(..)
        integer(c_int64_t), intent(in), optional :: offset
        include "call_options.inc"

        call report(buffer_upload(handle_of(mux), buffer%whole, view_of(host), offset), &
                    stat, errmsg)
    end subroutine

    subroutine eigmux_buffer_download(buffer, host, offset, mux, stat, errmsg)
        type(eigmux_buffer), intent(in) :: buffer
        type(*), intent(inout), target :: host(..)
        integer(c_int64_t), intent(in), optional :: offset
        include "call_options.inc"

        call report(buffer_download(handle_of(mux), buffer%whole, view_of(host), offset), &
                    stat, errmsg)
    end subroutine

    !> In bytes, and 0 for a buffer that is not allocated.
    integer(c_int64_t) function eigmux_buffer_size(buffer) result(bytes)
        type(eigmux_buffer), intent(in) :: buffer

        bytes = 0
        if (c_associated(buffer%whole%buffer)) bytes = c_buffer_size(buffer%whole%buffer)
    end function

    impure elemental subroutine eigmux_buffer_free(buffer)
        type(eigmux_buffer), intent(inout) :: buffer

        if (c_associated(buffer%whole%buffer)) call c_buffer_free(buffer%whole%buffer)
        buffer = eigmux_buffer()
    end subroutine
end module
