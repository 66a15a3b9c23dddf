!> The generic eigmux_add. Its specific procedures only give the arguments their types.
module eigmux_adds
    use, intrinsic :: iso_c_binding, only: c_int, c_ptr
    use, intrinsic :: iso_fortran_env, only: int32, real32, real64
    use eigmux_arrays, only: eigmux_array, eigmux_buffer, on_device => eigmux_buffer_array, view_of
    use eigmux_connections, only: eigmux_connection, handle_of
    use eigmux_outcomes, only: report
    implicit none
    private
    public :: eigmux_add

    interface eigmux_add
        module procedure add, add_int32, add_real32, add_real64, add_buffers
    end interface

    interface
        integer(c_int) function add_views(mux, a, b, c) bind(C)
            import
            type(c_ptr), value :: mux
            type(eigmux_array), intent(in) :: a, b, c
        end function
    end interface

contains

    subroutine add(a, b, c, mux, stat, errmsg)
        type(eigmux_array), intent(in) :: a, b, c
        include "call_options.inc"

        call report(add_views(handle_of(mux), a, b, c), stat, errmsg)
    end subroutine

    subroutine add_int32(a, b, c, mux, stat, errmsg)
        integer(int32), intent(in), target :: a(..), b(..)
        integer(int32), intent(inout), target :: c(..)
        include "call_options.inc"

        call add(view_of(a), view_of(b), view_of(c), mux, stat, errmsg)
    end subroutine

    subroutine add_real32(a, b, c, mux, stat, errmsg)
        real(real32), intent(in), target :: a(..), b(..)
        real(real32), intent(inout), target :: c(..)
        include "call_options.inc"

        call add(view_of(a), view_of(b), view_of(c), mux, stat, errmsg)
    end subroutine

    subroutine add_real64(a, b, c, mux, stat, errmsg)
        real(real64), intent(in), target :: a(..), b(..)
        real(real64), intent(inout), target :: c(..)
        include "call_options.inc"

        call add(view_of(a), view_of(b), view_of(c), mux, stat, errmsg)
    end subroutine

    subroutine add_buffers(a, b, c, mux, stat, errmsg)
        type(eigmux_buffer), intent(in) :: a, b, c
        include "call_options.inc"

        call add(on_device(a), on_device(b), on_device(c), mux, stat, errmsg)
    end subroutine
end module
