!> The generic eigmux_eigh. Its specific procedures only give the arguments their types.
module eigmux_eigensolvers
    use, intrinsic :: iso_fortran_env, only: int64, real32, real64
    use eigmux_arrays, only: eigmux_array, eigmux_buffer, if_present => eigmux_host_array, &
                             on_device => eigmux_buffer_array, order_of, view_of
    use eigmux_connections, only: eigmux_connection
    use eigmux_problems, only: eigmux_problem, eigmux_solve
    implicit none
    private
    public :: eigmux_eigh

    ! Using ieee_arithmetic would make each user's procedure save and restore the IEEE state.
    real(real64), parameter :: infinity = transfer(shiftl(2047_int64, 52), 1.0_real64)

    ! Fortran tells eigmux_eigh(a, w) from eigmux_eigh(a, b, w) only if its second argument has
    ! another name than w, and its third is no array.
    interface eigmux_eigh
        module procedure eigh_real32, eigh_real64, eigh_complex32, eigh_complex64, eigh_buffers
        module procedure standard_real32, standard_real64, standard_complex32, standard_complex64, &
            standard_buffers
    end interface

contains

    subroutine eigh(a, b, w, vectors, itype, uplo, device, info, il, iu, vl, vu, &
                    found, mux, stat, errmsg)
        type(eigmux_array), intent(in) :: a, b, w, vectors
        integer, intent(in), optional :: itype
        include "eigh_options.inc"
        type(eigmux_problem) :: problem

        problem = eigmux_problem(a=a, b=b, w=w, vectors=vectors, info=if_present(info), &
                                 found=if_present(found))
        if (present(itype)) problem%itype = itype
        if (present(uplo)) problem%uplo = uplo
        if (present(device)) problem%device = device
        if (present(il) .or. present(iu)) then
            problem%range = "I"
            problem%il = 1
            problem%iu = order_of(a)
            if (present(il)) problem%il = il
            if (present(iu)) problem%iu = iu
        end if
        if (present(vl) .or. present(vu)) then
            problem%range = "V"
            problem%vl = bound_or(-infinity, vl)
            problem%vu = bound_or(infinity, vu)
        end if
        call eigmux_solve(problem, mux, stat, errmsg)
    end subroutine

    !> What is no number becomes NaN, and is refused as that.
    real(real64) function bound_or(default, bound) result(number)
        real(real64), intent(in) :: default
        class(*), intent(in), optional :: bound

        number = default
        if (.not. present(bound)) return
        select type (bound)
        type is (real(real64))
            number = bound
        type is (real(real32))
            number = bound
        type is (integer)
            number = bound
        class default
            number = transfer(-1_int64, number)
        end select
    end function

    subroutine eigh_real32(a, b, w, vectors, itype, uplo, device, info, il, iu, vl, vu, &
                           found, mux, stat, errmsg)
        real(real32), intent(in), target :: a(..), b(..)
        real(real32), intent(inout), target :: w(..)
        real(real32), intent(inout), target :: vectors(..)
        integer, intent(in) :: itype
        optional :: b, vectors, itype
        include "eigh_options.inc"

        call eigh(view_of(a), if_present(b), view_of(w), if_present(vectors), itype, &
                  uplo, device, info, il, iu, vl, vu, found, mux, stat, errmsg)
    end subroutine

    subroutine standard_real32(a, values, uplo, vectors, device, info, il, iu, vl, vu, &
                               found, mux, stat, errmsg)
        real(real32), intent(in), target :: a(..)
        real(real32), intent(inout), target :: values(..)
        real(real32), intent(inout), optional, target :: vectors(..)
        include "eigh_options.inc"

        call eigh(view_of(a), eigmux_array(), view_of(values), if_present(vectors), 1, &
                  uplo, device, info, il, iu, vl, vu, found, mux, stat, errmsg)
    end subroutine

    subroutine eigh_real64(a, b, w, vectors, itype, uplo, device, info, il, iu, vl, vu, &
                           found, mux, stat, errmsg)
        real(real64), intent(in), target :: a(..), b(..)
        real(real64), intent(inout), target :: w(..)
        real(real64), intent(inout), target :: vectors(..)
        integer, intent(in) :: itype
        optional :: b, vectors, itype
        include "eigh_options.inc"

        call eigh(view_of(a), if_present(b), view_of(w), if_present(vectors), itype, &
                  uplo, device, info, il, iu, vl, vu, found, mux, stat, errmsg)
    end subroutine

    subroutine standard_real64(a, values, uplo, vectors, device, info, il, iu, vl, vu, &
                               found, mux, stat, errmsg)
        real(real64), intent(in), target :: a(..)
        real(real64), intent(inout), target :: values(..)
        real(real64), intent(inout), optional, target :: vectors(..)
        include "eigh_options.inc"

        call eigh(view_of(a), eigmux_array(), view_of(values), if_present(vectors), 1, &
                  uplo, device, info, il, iu, vl, vu, found, mux, stat, errmsg)
    end subroutine

    subroutine eigh_complex32(a, b, w, vectors, itype, uplo, device, info, il, iu, vl, vu, &
                              found, mux, stat, errmsg)
        complex(real32), intent(in), target :: a(..), b(..)
        real(real32), intent(inout), target :: w(..)
        complex(real32), intent(inout), target :: vectors(..)
        integer, intent(in) :: itype
        optional :: b, vectors, itype
        include "eigh_options.inc"

        call eigh(view_of(a), if_present(b), view_of(w), if_present(vectors), itype, &
                  uplo, device, info, il, iu, vl, vu, found, mux, stat, errmsg)
    end subroutine

    subroutine standard_complex32(a, values, uplo, vectors, device, info, il, iu, vl, vu, &
                                  found, mux, stat, errmsg)
        complex(real32), intent(in), target :: a(..)
        real(real32), intent(inout), target :: values(..)
        complex(real32), intent(inout), optional, target :: vectors(..)
        include "eigh_options.inc"

        call eigh(view_of(a), eigmux_array(), view_of(values), if_present(vectors), 1, &
                  uplo, device, info, il, iu, vl, vu, found, mux, stat, errmsg)
    end subroutine

    subroutine eigh_complex64(a, b, w, vectors, itype, uplo, device, info, il, iu, vl, vu, &
                              found, mux, stat, errmsg)
        complex(real64), intent(in), target :: a(..), b(..)
        real(real64), intent(inout), target :: w(..)
        complex(real64), intent(inout), target :: vectors(..)
        integer, intent(in) :: itype
        optional :: b, vectors, itype
        include "eigh_options.inc"

        call eigh(view_of(a), if_present(b), view_of(w), if_present(vectors), itype, &
                  uplo, device, info, il, iu, vl, vu, found, mux, stat, errmsg)
    end subroutine

    subroutine standard_complex64(a, values, uplo, vectors, device, info, il, iu, vl, vu, &
                                  found, mux, stat, errmsg)
        complex(real64), intent(in), target :: a(..)
        real(real64), intent(inout), target :: values(..)
        complex(real64), intent(inout), optional, target :: vectors(..)
        include "eigh_options.inc"

        call eigh(view_of(a), eigmux_array(), view_of(values), if_present(vectors), 1, &
                  uplo, device, info, il, iu, vl, vu, found, mux, stat, errmsg)
    end subroutine

    subroutine eigh_buffers(a, b, w, vectors, itype, uplo, device, info, il, iu, vl, vu, &
                            found, mux, stat, errmsg)
        type(eigmux_buffer), intent(in) :: a, b
        type(eigmux_buffer), intent(in) :: w
        type(eigmux_buffer), intent(in) :: vectors
        integer, intent(in) :: itype
        optional :: b, vectors, itype
        include "eigh_options.inc"

        call eigh(on_device(a), on_device(b), on_device(w), on_device(vectors), itype, &
                  uplo, device, info, il, iu, vl, vu, found, mux, stat, errmsg)
    end subroutine

    subroutine standard_buffers(a, values, uplo, vectors, device, info, il, iu, vl, vu, &
                                found, mux, stat, errmsg)
        type(eigmux_buffer), intent(in) :: a
        type(eigmux_buffer), intent(in) :: values
        type(eigmux_buffer), intent(in), optional :: vectors
        include "eigh_options.inc"

        call eigh(on_device(a), eigmux_array(), on_device(values), on_device(vectors), 1, &
                  uplo, device, info, il, iu, vl, vu, found, mux, stat, errmsg)
    end subroutine
end module
