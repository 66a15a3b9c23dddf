! The last three arguments of every call that reaches the daemon.
type(eigmux_connection), intent(in), optional :: mux
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
