!> How a call ended: stat, errmsg or error stop, and the thread's last failure and route.
module eigmux_outcomes
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: report, eigmux_last_error, eigmux_last_status, eigmux_last_route

    abstract interface
        pure type(c_ptr) function text_getter() bind(C)
            import
        end function
    end interface
    procedure(text_getter), bind(C, name="failure_sentence") :: failure_sentence
    procedure(text_getter), bind(C, name="eigmux_last_route") :: c_last_route

    interface
        integer(c_int) function failure_settle(status) bind(C)
            import
            integer(c_int), value :: status
        end function

        integer(c_int) function failure_status() bind(C)
            import
        end function

        pure integer(c_size_t) function strlen(text) bind(C)
            import
            type(c_ptr), value :: text
        end function
    end interface

contains

    !> Ends every call that can fail, in the manner of ALLOCATE.
    subroutine report(status, stat, errmsg)
        integer, intent(in) :: status
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg

        if (present(stat)) stat = status
        if (failure_settle(status) == 0) return
        if (.not. present(stat)) call stop_with("eigmux: "//eigmux_last_error())
        if (present(errmsg)) errmsg = eigmux_last_error()
    end subroutine

    subroutine stop_with(message)
        character(*), intent(in) :: message

        error stop message
    end subroutine

    ! The results below have explicit lengths because gfortran keeps a deferred one in static
    ! storage, which threads would share.

    pure integer function error_length()
        error_length = int(strlen(failure_sentence()))
    end function

    pure integer function route_length()
        route_length = int(strlen(c_last_route()))
    end function

    function eigmux_last_error() result(sentence)
        character(error_length()) :: sentence

        call copy_text(failure_sentence(), sentence)
    end function

    function eigmux_last_route() result(route)
        character(route_length()) :: route

        call copy_text(c_last_route(), route)
    end function

    integer function eigmux_last_status()
        eigmux_last_status = failure_status()
    end function

    subroutine copy_text(address, text)
        type(c_ptr), intent(in) :: address
        character(*), intent(out) :: text
        character(len(text)), pointer :: original

        call c_f_pointer(address, original)
        text = original
    end subroutine
end module
