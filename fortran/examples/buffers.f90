!> Chains an add and a solve on device buffers: the matrices go up once, and only the
!> eigenvalues of (T + V) x = λ S x come back.
program buffers
    use eigmux
    implicit none
    integer, parameter :: n = 100
    real, parameter :: pi = acos(-1.0)
    real :: t(n, n), v(n, n), s(n, n), w(n), exact(n)
    type(eigmux_buffer) :: h_device, v_device, s_device, w_device
    integer :: i, j

    do concurrent(i=1:n, j=1:n)
        t(i, j) = merge(-1, 0, abs(i - j) == 1)
        v(i, j) = merge(3, 0, i == j)
        s(i, j) = merge(2, 0, i == j)
    end do

    call eigmux_buffer_alloc(h_device, mold=t)
    call eigmux_buffer_alloc(v_device, mold=v)
    call eigmux_buffer_alloc(s_device, mold=s)
    call eigmux_buffer_alloc(w_device, EIGMUX_FLOAT32, n)
    call eigmux_buffer_upload(h_device, t)
    call eigmux_buffer_upload(v_device, v)
    call eigmux_buffer_upload(s_device, s)

    call eigmux_add(h_device, v_device, h_device)
    print "(2a)", "add: ", eigmux_last_route()
    call eigmux_eigh(h_device, s_device, w_device)
    print "(2a)", "solve: ", eigmux_last_route()

    call eigmux_buffer_download(w_device, w)
    call eigmux_buffer_free(h_device)
    call eigmux_buffer_free(v_device)
    call eigmux_buffer_free(s_device)
    call eigmux_buffer_free(w_device)

    exact = [(1.5 - cos(i*pi/(n + 1)), i=1, n)]
    print "(a, f6.4, a, f6.4)", "eigenvalues from ", w(1), " to ", w(n)
    if (.not. all(abs(w - exact) < 2e-5)) error stop "wrong"
end program
