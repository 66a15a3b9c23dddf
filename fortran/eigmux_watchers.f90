!> Passes a job's progress to a user's subroutine.
module eigmux_watchers
    use, intrinsic :: iso_c_binding
    use eigmux_constants, only: EIGMUX_NAME_BYTES
    implicit none
    private
    public :: eigmux_on_progress, watcher, watcher_of

    abstract interface
        subroutine eigmux_on_progress(stage, percent)
            character(*), intent(in) :: stage
            integer, intent(in) :: percent
        end subroutine
    end interface

    !> The `watcher` of calls.h. The user's subroutine is the context, so a job keeps nothing else.
    type, bind(C) :: watcher
        type(c_funptr) :: on_progress = c_null_funptr, context = c_null_funptr
    end type

contains

    type(watcher) function watcher_of(listener)
        procedure(eigmux_on_progress), optional :: listener

        watcher_of = watcher()
        if (.not. present(listener)) return
        watcher_of%on_progress = c_funloc(relay)
        watcher_of%context = c_funloc(listener)
    end function

    subroutine relay(context, stage, percent) bind(C, name="")
        type(c_funptr), value :: context
        character(kind=c_char), intent(in) :: stage(*)
        integer(c_int), value :: percent
        procedure(eigmux_on_progress), pointer :: listener
        character(EIGMUX_NAME_BYTES) :: name
        integer :: k

        do k = 1, len(name)
            if (stage(k) == c_null_char) exit
            name(k:k) = stage(k)
        end do
        call c_f_procpointer(context, listener)
        call listener(name(:k - 1), percent)
    end subroutine
end module
