!> The general solve, at once or in the background.
module eigmux_problems
    use, intrinsic :: iso_c_binding
    use eigmux_arrays, only: eigmux_array
    use eigmux_connections, only: eigmux_connection, handle_of
    use eigmux_constants, only: EIGMUX_ANY_DEVICE
    use eigmux_outcomes, only: report
    use eigmux_watchers, only: eigmux_on_progress, watcher, watcher_of
    implicit none
    private
    public :: eigmux_problem, eigmux_job, eigmux_solve, eigmux_submit, eigmux_wait

    !> The `solve_request` of calls.h. The type, order and count are those of `a`.
    type, bind(C) :: eigmux_problem
        type(eigmux_array) :: a = eigmux_array(), b = eigmux_array(), w = eigmux_array()
        type(eigmux_array) :: vectors = eigmux_array(), factor = eigmux_array()
        type(eigmux_array) :: info = eigmux_array(), found = eigmux_array()
        integer(c_int) :: itype = 1
        character(kind=c_char) :: uplo = "L", range = "A"
        integer(c_int) :: device = EIGMUX_ANY_DEVICE
        integer(c_int64_t) :: il = 0, iu = 0
        real(c_double) :: vl = 0, vu = 0
        real(c_double) :: deadline = 0
    end type

    type :: eigmux_job
        private
        type(c_ptr) :: handle = c_null_ptr
    end type

    interface
        integer(c_int) function solve_now(mux, problem, watching) bind(C)
            import
            type(c_ptr), value :: mux
            type(eigmux_problem), intent(in) :: problem
            type(watcher), intent(in) :: watching
        end function

        integer(c_int) function solve_submit(mux, problem, watching, job) bind(C)
            import
            type(c_ptr), value :: mux
            type(eigmux_problem), intent(in) :: problem
            type(watcher), intent(in) :: watching
            type(c_ptr), intent(out) :: job
        end function

        integer(c_int) function solve_wait(job) bind(C)
            import
            type(c_ptr), value :: job
        end function
    end interface

contains

    subroutine eigmux_solve(problem, mux, stat, errmsg, on_progress)
        type(eigmux_problem), intent(in) :: problem
        include "call_options.inc"
        procedure(eigmux_on_progress), optional :: on_progress

        call report(solve_now(handle_of(mux), problem, watcher_of(on_progress)), stat, errmsg)
    end subroutine

    subroutine eigmux_submit(problem, job, mux, stat, errmsg, on_progress)
        type(eigmux_problem), intent(in) :: problem
        type(eigmux_job), intent(out) :: job
        include "call_options.inc"
        procedure(eigmux_on_progress), optional :: on_progress

        call report(solve_submit(handle_of(mux), problem, watcher_of(on_progress), job%handle), &
                    stat, errmsg)
    end subroutine

    subroutine eigmux_wait(job, stat, errmsg)
        type(eigmux_job), intent(inout) :: job
        integer, intent(out), optional :: stat
        character(*), intent(inout), optional :: errmsg

        call report(solve_wait(job%handle), stat, errmsg)
        job%handle = c_null_ptr
    end subroutine
end module
