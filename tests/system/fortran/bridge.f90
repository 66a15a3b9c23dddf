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
    integer(c_int) function fortran_eigh(type, itype, uplo, n, a, lda, b, ldb, w, vectors, ldv) &
        bind(C) result(stat)
        integer(c_int), value :: type, itype, n, lda, ldb, ldv
        character(kind=c_char), value :: uplo
        type(c_ptr), value :: a, b, w, vectors
        real(c_float), pointer :: sw(:)
        real(c_double), pointer :: dw(:)

        call c_f_pointer(w, sw, [n])
        call c_f_pointer(w, dw, [n])
        select case (type)
        case (EIGMUX_FLOAT32)
            call eigmux_eigh(s(a, lda), s(b, ldb), sw, s(vectors, ldv), itype, uplo, stat=stat)
        case (EIGMUX_FLOAT64)
            call eigmux_eigh(d(a, lda), d(b, ldb), dw, d(vectors, ldv), itype, uplo, stat=stat)
        case (EIGMUX_COMPLEX64)
            call eigmux_eigh(c(a, lda), c(b, ldb), sw, c(vectors, ldv), itype, uplo, stat=stat)
        case (EIGMUX_COMPLEX128)
            call eigmux_eigh(z(a, lda), z(b, ldb), dw, z(vectors, ldv), itype, uplo, stat=stat)
        case default
            error stop "fortran_eigh: no such type"
        end select

    contains

        function s(address, ld) result(section)
            type(c_ptr), intent(in) :: address
            integer, intent(in) :: ld
            real(c_float), pointer :: section(:, :)

            section => null()
            if (.not. c_associated(address)) return
            call c_f_pointer(address, section, [ld, n])
            section => section(1:n, 1:n)
        end function

        function d(address, ld) result(section)
            type(c_ptr), intent(in) :: address
            integer, intent(in) :: ld
            real(c_double), pointer :: section(:, :)

            section => null()
            if (.not. c_associated(address)) return
            call c_f_pointer(address, section, [ld, n])
            section => section(1:n, 1:n)
        end function

        function c(address, ld) result(section)
            type(c_ptr), intent(in) :: address
            integer, intent(in) :: ld
            complex(c_float), pointer :: section(:, :)

            section => null()
            if (.not. c_associated(address)) return
            call c_f_pointer(address, section, [ld, n])
            section => section(1:n, 1:n)
        end function

        function z(address, ld) result(section)
            type(c_ptr), intent(in) :: address
            integer, intent(in) :: ld
            complex(c_double), pointer :: section(:, :)

            section => null()
            if (.not. c_associated(address)) return
            call c_f_pointer(address, section, [ld, n])
            section => section(1:n, 1:n)
        end function
    end function
end module
