! eigmux_alloc, for whatever type and rank `array` has. shape holds integers of either kind.
type(*), intent(in), target :: shape(..)
integer, intent(out), optional :: stat
character(*), intent(inout), optional :: errmsg
integer(c_int64_t) :: extent(rank(array))
type(c_ptr) :: memory

array => null()
call report(pointer_alloc(storage_size(array)/8, rank(array), view_of(shape), extent, memory), &
            stat, errmsg)
if (c_associated(memory)) call c_f_pointer(memory, array, extent)
