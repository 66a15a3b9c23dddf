# Programs that call the drop-in.
