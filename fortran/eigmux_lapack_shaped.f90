!> Interfaces to the LAPACK-shaped routines, which are external procedures in lapack.c.
module eigmux_lapack_shaped
    use, intrinsic :: iso_fortran_env, only: real32, real64
    implicit none
    private :: real32, real64

    interface
        subroutine eigmux_ssygvd(itype, jobz, uplo, n, a, lda, b, ldb, w, info)
            import
            integer, intent(in) :: itype, n, lda, ldb
            character, intent(in) :: jobz, uplo
            integer, intent(out) :: info
            real(real32), intent(inout) :: a(lda, *), b(ldb, *)
            real(real32), intent(inout) :: w(*)
        end subroutine

        subroutine eigmux_dsygvd(itype, jobz, uplo, n, a, lda, b, ldb, w, info)
            import
            integer, intent(in) :: itype, n, lda, ldb
            character, intent(in) :: jobz, uplo
            integer, intent(out) :: info
            real(real64), intent(inout) :: a(lda, *), b(ldb, *)
            real(real64), intent(inout) :: w(*)
        end subroutine

        subroutine eigmux_chegvd(itype, jobz, uplo, n, a, lda, b, ldb, w, info)
            import
            integer, intent(in) :: itype, n, lda, ldb
            character, intent(in) :: jobz, uplo
            integer, intent(out) :: info
            complex(real32), intent(inout) :: a(lda, *), b(ldb, *)
            real(real32), intent(inout) :: w(*)
        end subroutine

        subroutine eigmux_zhegvd(itype, jobz, uplo, n, a, lda, b, ldb, w, info)
            import
            integer, intent(in) :: itype, n, lda, ldb
            character, intent(in) :: jobz, uplo
            integer, intent(out) :: info
            complex(real64), intent(inout) :: a(lda, *), b(ldb, *)
            real(real64), intent(inout) :: w(*)
        end subroutine

        subroutine eigmux_ssygvd_batched(itype, jobz, uplo, n, a, b, w, count, info)
            import
            integer, intent(in) :: itype, n, count
            character, intent(in) :: jobz, uplo
            integer, intent(out) :: info(*)
            real(real32), intent(inout) :: a(n, n, *), b(n, n, *)
            real(real32), intent(inout) :: w(n, *)
        end subroutine

        subroutine eigmux_dsygvd_batched(itype, jobz, uplo, n, a, b, w, count, info)
            import
            integer, intent(in) :: itype, n, count
            character, intent(in) :: jobz, uplo
            integer, intent(out) :: info(*)
            real(real64), intent(inout) :: a(n, n, *), b(n, n, *)
            real(real64), intent(inout) :: w(n, *)
        end subroutine

        subroutine eigmux_chegvd_batched(itype, jobz, uplo, n, a, b, w, count, info)
            import
            integer, intent(in) :: itype, n, count
            character, intent(in) :: jobz, uplo
            integer, intent(out) :: info(*)
            complex(real32), intent(inout) :: a(n, n, *), b(n, n, *)
            real(real32), intent(inout) :: w(n, *)
        end subroutine

        subroutine eigmux_zhegvd_batched(itype, jobz, uplo, n, a, b, w, count, info)
            import
            integer, intent(in) :: itype, n, count
            character, intent(in) :: jobz, uplo
            integer, intent(out) :: info(*)
            complex(real64), intent(inout) :: a(n, n, *), b(n, n, *)
            real(real64), intent(inout) :: w(n, *)
        end subroutine
    end interface
end module
