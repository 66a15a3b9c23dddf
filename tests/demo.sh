#!/bin/sh
# Solves the beam from Fortran on a daemon of its own. The argument is the build folder.
set -eu
backend=auto
if [ ! -e "$1/lib/eigmux/cuda.so" ]; then
    echo "This build has no CUDA back end, so the demo runs on the CPU." >&2
    backend=cpu
fi
folder=$(mktemp -d)
export EIGMUX_SOCKET="$folder/socket"
"$1/bin/eigmuxd" --backend $backend &
daemon=$!
trap 'kill $daemon 2>/dev/null && wait $daemon; rm -r "$folder"' EXIT
trap 'exit 130' INT TERM
while [ ! -S "$EIGMUX_SOCKET" ] && kill -0 $daemon 2>/dev/null; do
    sleep 0.05
done
"$1/examples/beam"
