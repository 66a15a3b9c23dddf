!> Connections, status, devices, and jobs in the background. The arguments are the daemon's socket,
!> its back end, and the route that solves should take.
program service
    use checks
    implicit none
    integer, parameter :: n = 12
    character(200) :: socket, backend, route
    type(eigmux_connection) :: mux
    real(dp), target :: a(n, n), b(n, n)

    call get_command_argument(1, socket)
    call get_command_argument(2, backend)
    call get_command_argument(3, route)
    a = real(hermitian(n, 1))
    b = real(definite(n, 1))
    call check(eigmux_last_route() == "", "no route yet")
    call check(eigmux_last_status() == 0, "no failure yet")

    ! The default socket leads nowhere, so a call that dropped its `mux` would fail.
    call eigmux_connect(mux, stat=stat, errmsg=errmsg)
    call check_refused(EIGMUX_ENODAEMON, "eigmuxd")
    call eigmux_connect(mux, socket)
    call count_jobs()
    call list_clients()
    call choose_devices()
    call use_buffers()
    call solve_in_the_background()
    call eigmux_close(mux)
    call eigmux_close(mux)
    call eigmux_close()
    call finish()

contains

    subroutine count_jobs()
        type(eigmux_status_info) :: before, after
        real(dp) :: w(n)

        call eigmux_status(before, mux)
        call eigmux_eigh(a, b, w, mux=mux)
        call check(eigmux_last_route() == route, "the route")
        call eigmux_status(after, mux)
        call check(after%backend == backend .and. after%version == EIGMUX_VERSION, "the names")
        call check(after%jobs_done == before%jobs_done + 1 .and. after%pid > 0, "the counts")
        call check(sum(after%routes%jobs, after%routes%name == route) == &
                   sum(before%routes%jobs, before%routes%name == route) + 1, "the route's count")
    end subroutine

    !> The test keeps two more clients connected, which have sent no job.
    subroutine list_clients()
        type(eigmux_client_info), allocatable :: clients(:)

        call eigmux_clients(clients, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_ENODAEMON, "eigmuxd")
        call check(size(clients) == 0, "no clients after a failure")
        call eigmux_clients(clients, mux)
        call check(size(clients) >= 3 .and. all(clients%pid > 0), "the clients")
        associate (last => clients(size(clients) - 2:))
            call check(all(last%jobs_done == [0, 0, 1]) .and. all(last%connections == 1), "counts")
        end associate
    end subroutine

    subroutine choose_devices()
        type(eigmux_device_info) :: info
        real(dp) :: w(n), x(n, n)
        integer :: devices

        call eigmux_device_count(devices, mux)
        call eigmux_device(devices - 1, info, mux)
        call check(info%name /= "" .and. index(info%name, achar(0)) == 0, "the device's name")
        call check(info%multiprocessors > 0, "its multiprocessors")
        call check(info%compute_major > 0 .eqv. backend == "cuda", "its compute capability")
        call eigmux_set_device(devices - 1, mux)
        call eigmux_set_device(EIGMUX_ANY_DEVICE, mux)
        call eigmux_eigh(a, b, w, vectors=x, device=devices - 1, mux=mux)
        call check_real_solution(a, b, w, x, "on a chosen device")

        call eigmux_device(devices, info, mux, stat, errmsg)
        call check_refused(EIGMUX_EINVAL, "device")
        call eigmux_set_device(devices, mux, stat, errmsg)
        call check_refused(EIGMUX_EINVAL, "device")
        call eigmux_eigh(a, w, device=devices, mux=mux, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "device")
    end subroutine

    subroutine use_buffers()
        type(eigmux_buffer) :: buffer
        real(dp) :: twice(n, n)

        call eigmux_buffer_alloc(buffer, mold=a, mux=mux)
        call eigmux_buffer_upload(buffer, a, mux=mux)
        call eigmux_add(buffer, buffer, buffer, mux)
        call eigmux_buffer_download(buffer, twice, mux=mux)
        call eigmux_add(twice, a, twice, mux)
        call check(all(twice == 3*a), "adds on an explicit connection")
        call eigmux_buffer_free(buffer)
    end subroutine

    !> The rows of w have gaps, so each job has a packed copy to keep until its wait.
    subroutine solve_in_the_background()
        real(dp), target, asynchronous :: w(3, n), x(n, n, 3), factor(n, n)
        integer(int64), target, asynchronous :: found(1)
        type(eigmux_problem) :: problem
        type(eigmux_job) :: jobs(3)
        integer :: k

        factor = 0
        do k = 1, 3
            problem = eigmux_problem(a=eigmux_host_array(a), b=eigmux_host_array(b), uplo="U", &
                                     w=eigmux_host_array(w(k, :)), deadline=100, &
                                     vectors=eigmux_host_array(x(:, :, k)))
            if (k == 1) problem%factor = eigmux_host_array(factor)
            if (k == 1) problem%found = eigmux_host_array(found)
            call eigmux_submit(problem, jobs(k), mux)
        end do
        do k = 3, 1, -1
            call eigmux_wait(jobs(k))
            call check_real_solution(a, b, w(k, :), x(:, :, k), "a job")
        end do
        call check(all(abs(matmul(transpose(factor), factor) - b) < 30*epsilon(b)*maxval(b)), &
                   "B's factor")
        call check(found(1) == n, "found")

        call eigmux_wait(jobs(1), stat, errmsg)
        call check_refused(EIGMUX_EINVAL, "already waited for")
        b(2, 2) = -1
        call eigmux_submit(problem, jobs(1), mux)
        call eigmux_wait(jobs(1), stat, errmsg)
        call check_refused(n + 2, "positive definite")
        problem%deadline = -1
        call eigmux_submit(problem, jobs(1), mux, stat, errmsg)
        call check_refused(EIGMUX_EINVAL, "deadline")
        problem%range = "X"
        call eigmux_solve(problem, mux, stat, errmsg)
        call check_refused(EIGMUX_EINVAL, "range")
    end subroutine
end program
