# libeigmux-lapack, the drop-in LAPACK symbols.
