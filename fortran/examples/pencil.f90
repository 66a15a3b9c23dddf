!> Solves A x = λ B x for a 3×3 pencil, first with eigmux_eigh and then in LAPACK's way.
program pencil
    use, intrinsic :: iso_fortran_env, only: real64
    use eigmux
    implicit none
    real(real64) :: a(3, 3), b(3, 3), x(3, 3), w(3), again(3)
    integer :: info

    a = reshape([2, -1, 0, -1, 2, -1, 0, -1, 2], [3, 3])
    b = reshape([4, 1, 0, 1, 4, 1, 0, 1, 4], [3, 3])

    call eigmux_eigh(a, b, w, vectors=x)
    print "(a, 3f10.6)", "eigenvalues:", w
    print "(a, 3(/, 12x, 3f10.6))", "eigenvectors, one a column:", transpose(x)
    if (any(abs(matmul(a, x) - matmul(b, x)*spread(w, 1, 3)) > 1e-14_real64)) error stop "wrong"

    ! This leaves the vectors in a and the Cholesky factor in b.
    call eigmux_dsygvd(1, "V", "L", 3, a, 3, b, 3, again, info)
    if (info /= 0) error stop "eigmux_dsygvd failed"
    if (any(abs(again - w) > 1e-14_real64)) error stop "the two calls disagree"
    print "(2a)", "route: ", eigmux_last_route()
end program
