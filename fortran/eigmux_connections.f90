!> Explicit connections to a daemon.
module eigmux_connections
    use, intrinsic :: iso_c_binding
    use eigmux_outcomes, only: report
    implicit none
    private
    public :: eigmux_connection, eigmux_connect, eigmux_close, handle_of

    !> One that is not open stands for the calling thread's own connection.
    type :: eigmux_connection
        private
        type(c_ptr) :: handle = c_null_ptr
    end type

    interface
        type(c_ptr) function c_connect(socket) bind(C, name="eigmux_connect")
            import
            character(kind=c_char), intent(in), optional :: socket(*)
        end function

        subroutine c_close(mux) bind(C, name="eigmux_close")
            import
            type(c_ptr), value :: mux
        end subroutine

        integer(c_int) function c_last_status() bind(C, name="eigmux_last_status")
            import
        end function
    end interface

contains

    subroutine eigmux_connect(mux, socket, stat, errmsg)
        type(eigmux_connection), intent(out) :: mux
        character(*), intent(in), optional :: socket
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg

        if (present(socket)) then
            mux%handle = c_connect(trim(socket)//c_null_char)
        else
            mux%handle = c_connect()
        end if
        call report(merge(0, c_last_status(), c_associated(mux%handle)), stat, errmsg)
    end subroutine

    subroutine eigmux_close(mux)
        type(eigmux_connection), intent(inout), optional :: mux

        if (.not. present(mux)) then
            call c_close(c_null_ptr)
        else if (c_associated(mux%handle)) then
            call c_close(mux%handle)
            mux%handle = c_null_ptr
        end if
    end subroutine

    type(c_ptr) function handle_of(mux)
        type(eigmux_connection), intent(in), optional :: mux

        handle_of = c_null_ptr
        if (present(mux)) handle_of = mux%handle
    end function
end module
