!> The argument is the file that holds up the daemon's solves. Hearing of one releases it.
module progress_listener
    implicit none
    character(200) :: hold
    integer :: releases = 0

contains

    subroutine listen(stage, percent)
        character(*), intent(in) :: stage
        integer, intent(in) :: percent
        logical :: is_held

        inquire (file=hold, exist=is_held)
        if (.not. (is_held .and. stage == "held" .and. len(stage) == 4 .and. percent == 40)) return
        call leave_hold("delete")
        releases = releases + 1
    end subroutine

    subroutine leave_hold(status)
        character(*), intent(in) :: status
        integer :: unit

        open (newunit=unit, file=hold)
        close (unit, status=status)
    end subroutine
end module

program progress
    use checks
    use progress_listener
    implicit none
    real(dp), target, asynchronous :: a(1, 1) = 3, w(1)
    type(eigmux_problem) :: problem
    type(eigmux_job) :: job

    call get_command_argument(1, hold)
    problem = eigmux_problem(a=eigmux_host_array(a), w=eigmux_host_array(w))
    call leave_hold("keep")
    call eigmux_solve(problem, on_progress=listen)
    call check(releases == 1 .and. w(1) == 3, "a solve's progress")
    call leave_hold("keep")
    call eigmux_submit(problem, job, on_progress=listen)
    call eigmux_wait(job)
    call check(releases == 2, "a submitted job's progress")
    call finish()
end program
