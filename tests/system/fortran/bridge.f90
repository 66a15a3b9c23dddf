!> Lets C programs call the module as a Fortran user would. bridge.h declares these functions.
module bridge
    use, intrinsic :: iso_c_binding
    use eigmux
    implicit none
    private

contains

    integer(c_int) function fortran_sygvd(type, itype, jobz, uplo, n, a, lda, b, ldb, w) &
        bind(C) result(info)
        integer(c_int), value :: type, itype, n, lda, ldb
        character(kind=c_char), value :: jobz, uplo
        type(c_ptr), value :: a, b, w
        real(c_float), pointer, contiguous :: sa(:), sb(:), sw(:)
        real(c_double), pointer, contiguous :: da(:), db(:), dw(:)
        complex(c_float), pointer, contiguous :: ca(:), cb(:)
        complex(c_double), pointer, contiguous :: za(:), zb(:)

        ! The routines take assumed-size arrays, for which the first element's address is enough.
        call c_f_pointer(w, sw, [1])
        call c_f_pointer(w, dw, [1])
        select case (type)
        case (EIGMUX_FLOAT32)
            call c_f_pointer(a, sa, [1])
            call c_f_pointer(b, sb, [1])
            call eigmux_ssygvd(itype, jobz, uplo, n, sa, lda, sb, ldb, sw, info)
        case (EIGMUX_FLOAT64)
            call c_f_pointer(a, da, [1])
            call c_f_pointer(b, db, [1])
            call eigmux_dsygvd(itype, jobz, uplo, n, da, lda, db, ldb, dw, info)
        case (EIGMUX_COMPLEX64)
            call c_f_pointer(a, ca, [1])
            call c_f_pointer(b, cb, [1])
            call eigmux_chegvd(itype, jobz, uplo, n, ca, lda, cb, ldb, sw, info)
        case (EIGMUX_COMPLEX128)
            call c_f_pointer(a, za, [1])
            call c_f_pointer(b, zb, [1])
            call eigmux_zhegvd(itype, jobz, uplo, n, za, lda, zb, ldb, dw, info)
        case default
            error stop "fortran_sygvd: no such type"
        end select
    end function

    !> A pointer that is not associated is an absent argument, which is how NULL is passed on.
    integer(c_int) function fortran_eigh(type, itype, uplo, n, a, lda, b, ldb, w, vectors, ldv, &
                                         range, il, iu, vl, vu, found) bind(C) result(stat)
        integer(c_int), value :: type, itype, n, lda, ldb, ldv, il, iu
        character(kind=c_char), value :: uplo, range
        real(c_double), value :: vl, vu
        integer(c_int64_t), intent(out), optional :: found
        type(c_ptr), value :: a, b, w, vectors
        real(c_float), pointer :: sw(:)
        real(c_double), pointer :: dw(:)
        integer :: m, count

        m = merge(iu - il + 1, n, range == "I")
        call c_f_pointer(w, sw, [m])
        call c_f_pointer(w, dw, [m])
        if (range == "I") then
            call eigh(first=il, last=iu)
        else if (range == "V") then
            call eigh(low=vl, high=vu)
        else
            call eigh()
        end if
        if (present(found)) found = count

    contains

        subroutine eigh(first, last, low, high)
            integer, intent(in), optional :: first, last
            class(*), intent(in), optional :: low, high

            select case (type)
            case (EIGMUX_FLOAT32)
                call eigmux_eigh(s(a, lda, n), s(b, ldb, n), sw, s(vectors, ldv, m), itype, uplo, &
                                 il=first, iu=last, vl=low, vu=high, found=count, stat=stat)
            case (EIGMUX_FLOAT64)
                call eigmux_eigh(d(a, lda, n), d(b, ldb, n), dw, d(vectors, ldv, m), itype, uplo, &
                                 il=first, iu=last, vl=low, vu=high, found=count, stat=stat)
            case (EIGMUX_COMPLEX64)
                call eigmux_eigh(c(a, lda, n), c(b, ldb, n), sw, c(vectors, ldv, m), itype, uplo, &
                                 il=first, iu=last, vl=low, vu=high, found=count, stat=stat)
            case (EIGMUX_COMPLEX128)
                call eigmux_eigh(z(a, lda, n), z(b, ldb, n), dw, z(vectors, ldv, m), itype, uplo, &
                                 il=first, iu=last, vl=low, vu=high, found=count, stat=stat)
            case default
                error stop "fortran_eigh: no such type"
            end select
        end subroutine

        function s(address, ld, columns) result(section)
            type(c_ptr), intent(in) :: address
            integer, intent(in) :: ld, columns
            real(c_float), pointer :: section(:, :)

            section => null()
            if (.not. c_associated(address)) return
            call c_f_pointer(address, section, [ld, columns])
            section => section(1:n, :)
        end function

        function d(address, ld, columns) result(section)
            type(c_ptr), intent(in) :: address
            integer, intent(in) :: ld, columns
            real(c_double), pointer :: section(:, :)

            section => null()
            if (.not. c_associated(address)) return
            call c_f_pointer(address, section, [ld, columns])
            section => section(1:n, :)
        end function

        function c(address, ld, columns) result(section)
            type(c_ptr), intent(in) :: address
            integer, intent(in) :: ld, columns
            complex(c_float), pointer :: section(:, :)

            section => null()
            if (.not. c_associated(address)) return
            call c_f_pointer(address, section, [ld, columns])
            section => section(1:n, :)
        end function

        function z(address, ld, columns) result(section)
            type(c_ptr), intent(in) :: address
            integer, intent(in) :: ld, columns
            complex(c_double), pointer :: section(:, :)

            section => null()
            if (.not. c_associated(address)) return
            call c_f_pointer(address, section, [ld, columns])
            section => section(1:n, :)
        end function
    end function
end module
