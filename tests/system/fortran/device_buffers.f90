!> Device buffers: transfers, solves and adds on them and on parts of them, and misuse.
program device_buffers
    use checks
    implicit none
    integer, parameter :: n = 9

    call transfer_pieces()
    call solve_on_buffers()
    call solve_on_parts()
    call misuse()
    call finish()

contains

    subroutine transfer_pieces()
        type(eigmux_buffer) :: x, empty
        integer(int32), target :: host(6), sums(3)

        call eigmux_buffer_alloc(x, EIGMUX_INT32, 6)
        call check(eigmux_buffer_size(x) == 24, "the size in bytes")
        host = 1
        call eigmux_buffer_download(x, host)
        call check(all(host == 0), "a fresh buffer is zero")
        host = [1, 2, 3, 4, 5, 6]
        call eigmux_buffer_upload(x, host(5:1:-2), offset=2_int64)
        call eigmux_add(x, x, x)
        call eigmux_buffer_download(x, host(::2), offset=3_int64)
        call check(all(host == [6, 2, 2, 4, 0, 6]), "sections, offsets and an add")
        call eigmux_add(eigmux_buffer_array(x, 3, offset=2_int64), eigmux_host_array(host(:3)), &
                        eigmux_host_array(sums))
        call check(all(sums == [16, 8, 4]), "an add of a part and a host array")
        call eigmux_buffer_free(x)
        call check(eigmux_buffer_size(x) == 0, "a freed buffer")
        call eigmux_buffer_free(x)

        call eigmux_buffer_alloc(empty, mold=host(:0))
        call eigmux_buffer_upload(empty, host(:0))
        call eigmux_add(empty, empty, empty)
        call eigmux_buffer_free(empty)
    end subroutine

    subroutine solve_on_buffers()
        type(eigmux_buffer) :: held(4)
        complex(dp) :: x(n, n)
        real(dp) :: w(n)

        associate (a => held(1), b => held(2), values => held(3), vectors => held(4))
            call eigmux_buffer_alloc(a, EIGMUX_COMPLEX128, [n, n])
            call eigmux_buffer_alloc(b, mold=x)
            call eigmux_buffer_alloc(values, mold=w)
            call eigmux_buffer_alloc(vectors, mold=x)
            call eigmux_buffer_upload(a, hermitian(n, 1))
            call eigmux_buffer_upload(b, definite(n, 1))

            call eigmux_eigh(a, b, values, vectors=vectors)
            call eigmux_buffer_download(values, w)
            call eigmux_buffer_download(vectors, x)
            call check_solution(hermitian(n, 1), definite(n, 1), w, x, epsilon(w), "buffers")

            call eigmux_eigh(a, values, vectors=a)
            call eigmux_buffer_download(values, w)
            call eigmux_buffer_download(a, x)
            call check_solution(hermitian(n, 1), identity(n), w, x, epsilon(w), "no b, in place")
        end associate
        call eigmux_buffer_free(held)
    end subroutine

    !> Members 2 and 4 of a buffer, less their last row and column, with results on the host.
    subroutine solve_on_parts()
        integer, parameter :: m = n - 1
        integer(int64), parameter :: ld = n
        type(eigmux_buffer) :: buffer
        type(eigmux_problem) :: problem
        real(dp), target :: a(n, n, 4), w(m, 2), x(m, m, 2)
        integer :: k

        a = reshape([(real(hermitian(n, k)), k=1, 4)], shape(a))
        call eigmux_buffer_alloc(buffer, mold=a)
        call eigmux_buffer_upload(buffer, a)
        problem%a = eigmux_buffer_array(buffer, [m, m, 2], offset=ld*n, ld=ld, stride=2*ld*n)
        problem%w = eigmux_host_array(w)
        problem%vectors = eigmux_host_array(x)
        call eigmux_solve(problem)
        do k = 1, 2
            call check_real_solution(a(:m, :m, 2*k), real(identity(m)), w(:, k), x(:, :, k), "part")
        end do

        problem%a = eigmux_buffer_array(buffer, [m, m, 2], ld=2_int64)
        call eigmux_solve(problem, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "a has an ld or a stride")
        problem%a = eigmux_buffer_array(buffer, [m, m, 2], offset=-1_int64)
        call eigmux_solve(problem, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "impossible shape, offset")
        problem%a = eigmux_buffer_array(buffer, [m, m, 2], offset=3*ld*n)
        call eigmux_solve(problem, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "buffer")
        call eigmux_buffer_free(buffer)
    end subroutine

    subroutine misuse()
        type(eigmux_buffer) :: x, never
        real(dp) :: host(4)

        host = 0
        call eigmux_buffer_alloc(x, EIGMUX_FLOAT64, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "either a type and a shape, or a mold")
        call eigmux_buffer_alloc(x, mold=[.true.], stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "the type must be")
        call eigmux_buffer_alloc(x, EIGMUX_FLOAT64, 2_int64**45, stat=stat)
        call check(stat == EIGMUX_ENOMEM .or. stat == EIGMUX_ELIMIT, "too big for the device")

        call eigmux_buffer_alloc(x, mold=host)
        call eigmux_buffer_alloc(x, mold=host, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "already allocated")
        call eigmux_buffer_upload(x, real(host, sp), stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "host is real(real32) with shape [4], but the buffer is")
        call eigmux_buffer_download(x, host(:3), stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "host is real(real64) with shape [3]")
        call eigmux_buffer_upload(x, host(:3), offset=2_int64, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "3 elements at offset 2 do not lie within a buffer of 4")
        call eigmux_add(x, never, x, stat=stat, errmsg=errmsg)
        call check_refused(EIGMUX_EINVAL, "b is a device buffer that is not allocated")
        call eigmux_buffer_free(x)
    end subroutine
end program
