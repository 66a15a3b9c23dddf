!> eigmux_alloc arrays as Fortran pointers.
module eigmux_pointers
    use, intrinsic :: iso_c_binding
    use eigmux_arrays, only: eigmux_array, view_of
    use eigmux_outcomes, only: report
    implicit none
    private
    public :: eigmux_alloc, eigmux_free

    ! Each rank has its own procedure, since gfortran reads the descriptor of a pointer that it
    ! passes as assumed-rank, and this one may be undefined.
    interface eigmux_alloc
        module procedure alloc_real32_1, alloc_real32_2, alloc_real32_3
        module procedure alloc_real64_1, alloc_real64_2, alloc_real64_3
        module procedure alloc_complex32_1, alloc_complex32_2, alloc_complex32_3
        module procedure alloc_complex64_1, alloc_complex64_2, alloc_complex64_3
        module procedure alloc_int32_1, alloc_int32_2, alloc_int32_3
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
        integer(c_int) function pointer_alloc(element_bytes, rank, shape, extent, memory) bind(C)
            import
            integer(c_int), value :: element_bytes, rank
            type(eigmux_array), intent(in) :: shape
            integer(c_int64_t), intent(out) :: extent(rank)
            type(c_ptr), intent(out) :: memory
        end function
    end interface

contains

    subroutine alloc_real32_1(array, shape, stat, errmsg)
        real(c_float), pointer, intent(out) :: array(:)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_real32_2(array, shape, stat, errmsg)
        real(c_float), pointer, intent(out) :: array(:, :)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_real32_3(array, shape, stat, errmsg)
        real(c_float), pointer, intent(out) :: array(:, :, :)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_real64_1(array, shape, stat, errmsg)
        real(c_double), pointer, intent(out) :: array(:)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_real64_2(array, shape, stat, errmsg)
        real(c_double), pointer, intent(out) :: array(:, :)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_real64_3(array, shape, stat, errmsg)
        real(c_double), pointer, intent(out) :: array(:, :, :)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_complex32_1(array, shape, stat, errmsg)
        complex(c_float), pointer, intent(out) :: array(:)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_complex32_2(array, shape, stat, errmsg)
        complex(c_float), pointer, intent(out) :: array(:, :)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_complex32_3(array, shape, stat, errmsg)
        complex(c_float), pointer, intent(out) :: array(:, :, :)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_complex64_1(array, shape, stat, errmsg)
        complex(c_double), pointer, intent(out) :: array(:)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_complex64_2(array, shape, stat, errmsg)
        complex(c_double), pointer, intent(out) :: array(:, :)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_complex64_3(array, shape, stat, errmsg)
        complex(c_double), pointer, intent(out) :: array(:, :, :)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_int32_1(array, shape, stat, errmsg)
        integer(c_int32_t), pointer, intent(out) :: array(:)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_int32_2(array, shape, stat, errmsg)
        integer(c_int32_t), pointer, intent(out) :: array(:, :)
        include "alloc_body.inc"
    end subroutine

    subroutine alloc_int32_3(array, shape, stat, errmsg)
        integer(c_int32_t), pointer, intent(out) :: array(:, :, :)
        include "alloc_body.inc"
    end subroutine
end module
