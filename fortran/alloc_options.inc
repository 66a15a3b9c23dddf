! The arguments that every form of eigmux_alloc shares. shape holds integers of either kind.
type(*), intent(in), target :: shape(..)
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
