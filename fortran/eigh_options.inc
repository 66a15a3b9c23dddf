! The arguments that every form of eigmux_eigh shares.
character, intent(in), optional :: uplo
integer, intent(in), optional :: device
integer, intent(out), optional, target :: info(..)
integer, intent(in), optional :: il, iu
class(*), intent(in), optional :: vl, vu
integer, intent(out), optional, target :: found(..)
include "call_options.inc"
