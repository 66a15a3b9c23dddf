!> The module's calls that tests/system/fortran/bridge.f90 lacks. fortran.c declares these.
module fortran_calls
    use, intrinsic :: iso_c_binding
    use eigmux
    implicit none
    private

    enum, bind(C)
        enumerator :: STEP_BATCHED, STEP_EIGH, STEP_SUBMIT
        enumerator :: STEP_ALLOCATE, STEP_UPLOAD, STEP_EIGH_ON_BUFFERS, STEP_DOWNLOAD
    end enum

    type, bind(C) :: fortran_job
        type(c_ptr) :: a, b, w
        integer(c_int) :: type, n, count, itype
        character(kind=c_char) :: uplo
    end type

    type(eigmux_buffer) :: device_a, device_b, device_w

contains

    integer(c_int) function fortran_step(step, job) bind(C) result(stat)
        integer(c_int), value :: step
        type(fortran_job), intent(in) :: job
        integer :: info(job%count)

        select case (job%type)
        case (EIGMUX_FLOAT32)
            call step_float32()
        case (EIGMUX_FLOAT64)
            call step_float64()
        case (EIGMUX_COMPLEX64)
            call step_complex64()
        case (EIGMUX_COMPLEX128)
            call step_complex128()
        case default
            error stop "fortran_step: no such type"
        end select

    contains

        subroutine step_float32()
            use eigmux, only: batched => eigmux_ssygvd_batched
            real(c_float), pointer, contiguous :: a(:, :, :), b(:, :, :)
            real(c_float), pointer, contiguous :: w(:, :)
            include "fortran_calls.inc"
        end subroutine

        subroutine step_float64()
            use eigmux, only: batched => eigmux_dsygvd_batched
            real(c_double), pointer, contiguous :: a(:, :, :), b(:, :, :)
            real(c_double), pointer, contiguous :: w(:, :)
            include "fortran_calls.inc"
        end subroutine

        subroutine step_complex64()
            use eigmux, only: batched => eigmux_chegvd_batched
            complex(c_float), pointer, contiguous :: a(:, :, :), b(:, :, :)
            real(c_float), pointer, contiguous :: w(:, :)
            include "fortran_calls.inc"
        end subroutine

        subroutine step_complex128()
            use eigmux, only: batched => eigmux_zhegvd_batched
            complex(c_double), pointer, contiguous :: a(:, :, :), b(:, :, :)
            real(c_double), pointer, contiguous :: w(:, :)
            include "fortran_calls.inc"
        end subroutine

        subroutine submit_and_wait(a, b, w)
            type(eigmux_array), intent(in) :: a, b, w
            type(eigmux_job) :: submitted

            call eigmux_submit(eigmux_problem(a=a, b=b, w=w, vectors=a, itype=job%itype, &
                                              uplo=job%uplo), submitted, stat=stat)
            if (stat == 0) call eigmux_wait(submitted, stat=stat)
        end subroutine
    end function

    subroutine fortran_free_buffers() bind(C)
        call eigmux_buffer_free(device_a)
        call eigmux_buffer_free(device_b)
        call eigmux_buffer_free(device_w)
    end subroutine

    integer(c_int) function fortran_add(n, a, b, c) bind(C) result(stat)
        integer(c_size_t), value :: n
        real(c_double), intent(in) :: a(n), b(n)
        real(c_double), intent(inout) :: c(n)

        call eigmux_add(a, b, c, stat=stat)
    end function
end module
