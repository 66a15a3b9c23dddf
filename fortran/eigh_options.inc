! The arguments that every form of eigmux_eigh shares.
character, intent(in), optional :: uplo
integer, intent(in), optional :: device
integer, intent(out), optional, target :: info(..)
include "call_options.inc"
