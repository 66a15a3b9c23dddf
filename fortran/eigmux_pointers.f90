!> eigmux_alloc arrays as Fortran pointers. descriptor.c does the work for every type and rank.
module eigmux_pointers
    use, intrinsic :: iso_c_binding
    use eigmux_arrays, only: eigmux_array, host => eigmux_host_array
    use eigmux_outcomes, only: report
    implicit none
    private
    public :: eigmux_alloc, eigmux_free

    interface eigmux_alloc
        module procedure alloc_real32, alloc_real64, alloc_complex32, alloc_complex64, alloc_int32
    end interface

    interface eigmux_free
        subroutine eigmux_free_real32(array) bind(C)
            import
            real(c_float), pointer, intent(inout) :: array(..)
        end subroutine

        subroutine eigmux_free_real64(array) bind(C)
            import
            real(c_double), pointer, intent(inout) :: array(..)
        end subroutine

        subroutine eigmux_free_complex32(array) bind(C)
            import
            complex(c_float), pointer, intent(inout) :: array(..)
        end subroutine

        subroutine eigmux_free_complex64(array) bind(C)
            import
            complex(c_double), pointer, intent(inout) :: array(..)
        end subroutine

        subroutine eigmux_free_int32(array) bind(C)
            import
            integer(c_int32_t), pointer, intent(inout) :: array(..)
        end subroutine
    end interface

    interface
        integer(c_int) function pointer_alloc_real32(array, shape) bind(C)
            import
            real(c_float), pointer, intent(out) :: array(..)
            type(eigmux_array), intent(in) :: shape
        end function

        integer(c_int) function pointer_alloc_real64(array, shape) bind(C)
            import
            real(c_double), pointer, intent(out) :: array(..)
            type(eigmux_array), intent(in) :: shape
        end function

        integer(c_int) function pointer_alloc_complex32(array, shape) bind(C)
            import
            complex(c_float), pointer, intent(out) :: array(..)
            type(eigmux_array), intent(in) :: shape
        end function

        integer(c_int) function pointer_alloc_complex64(array, shape) bind(C)
            import
            complex(c_double), pointer, intent(out) :: array(..)
            type(eigmux_array), intent(in) :: shape
        end function

        integer(c_int) function pointer_alloc_int32(array, shape) bind(C)
            import
            integer(c_int32_t), pointer, intent(out) :: array(..)
            type(eigmux_array), intent(in) :: shape
        end function
    end interface

contains

    subroutine alloc_real32(array, shape, stat, errmsg)
        real(c_float), pointer, intent(out) :: array(..)
        include "alloc_options.inc"

        call report(pointer_alloc_real32(array, host(shape)), stat, errmsg)
    end subroutine

    subroutine alloc_real64(array, shape, stat, errmsg)
        real(c_double), pointer, intent(out) :: array(..)
        include "alloc_options.inc"

        call report(pointer_alloc_real64(array, host(shape)), stat, errmsg)
    end subroutine

    subroutine alloc_complex32(array, shape, stat, errmsg)
        complex(c_float), pointer, intent(out) :: array(..)
        include "alloc_options.inc"

        call report(pointer_alloc_complex32(array, host(shape)), stat, errmsg)
    end subroutine

    subroutine alloc_complex64(array, shape, stat, errmsg)
        complex(c_double), pointer, intent(out) :: array(..)
        include "alloc_options.inc"

        call report(pointer_alloc_complex64(array, host(shape)), stat, errmsg)
    end subroutine

    subroutine alloc_int32(array, shape, stat, errmsg)
        integer(c_int32_t), pointer, intent(out) :: array(..)
        include "alloc_options.inc"

        call report(pointer_alloc_int32(array, host(shape)), stat, errmsg)
    end subroutine
end module
