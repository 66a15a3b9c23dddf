!> Knows only LAPACK. The eigenvalues of a matrix of ones are 0 and n.
program unmodified
    implicit none
    integer, parameter :: n = 300
    double precision, allocatable :: a(:, :), w(:), work(:)
    integer :: iwork(3 + 5*n), info
    external :: dsyevd

    allocate (a(n, n), w(n), work(1 + 6*n + 2*n**2), source=1d0)
    call dsyevd("V", "L", n, a, n, w, work, size(work), iwork, size(iwork), info)
    print "(a, i0, a, f0.6)", "info ", info, ", largest ", w(n)
end program
