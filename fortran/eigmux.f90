!> Symmetric eigenproblems and vector adds, served by eigmuxd. See docs/fortran.md.
module eigmux
    use eigmux_adds
    use eigmux_arrays
    use eigmux_connections
    use eigmux_constants
    use eigmux_eigensolvers
    use eigmux_lapack_shaped
    use eigmux_outcomes
    use eigmux_pointers
    use eigmux_problems
    use eigmux_reports
    use eigmux_watchers, only: eigmux_on_progress
    implicit none
    public
    private :: handle_of, order_of, report, view_of
end module
