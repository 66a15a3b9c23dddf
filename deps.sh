#!/bin/sh
# Installs the Debian or Ubuntu packages that are missing. Arguments name further packages.
# With CUDA=wanted it also installs a CUDA toolkit, if the machine has an NVIDIA driver.
set -eu
if ! command -v apt-get >/dev/null; then
    echo "make deps knows Debian and Ubuntu only; README.md lists what to install." >&2
    exit 1
fi

installed() {
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}
available() {
    apt-cache policy "$1" | grep -q '^ *Candidate: [0-9]'
}
apt() {
    if [ "$(id -u)" = 0 ]; then set -- env DEBIAN_FRONTEND=noninteractive apt-get "$@"
    else set -- sudo DEBIAN_FRONTEND=noninteractive apt-get "$@"; fi
    "$@"
}
export LC_ALL=C

missing=
for package in gcc g++ gfortran libc6-dev binutils pkg-config libuv1-dev libsystemd-dev lowdown \
    libopenblas-dev liblapacke-dev libtmglib-dev liblapack-test libcmocka-dev \
    python3-pytest python3-pytest-xdist python3-msgpack python3-numpy python3-scipy \
    python3-prometheus-client "$@"; do
    installed "$package" || missing="$missing $package"
done
needs_msgpack=$(pkg-config --exists msgpack-c 2>/dev/null || pkg-config --exists msgpack \
    2>/dev/null || echo yes)
needs_cuda=$([ "${CUDA-}" = wanted ] && [ -e /dev/nvidiactl ] && echo yes || true)
[ -n "$missing$needs_msgpack$needs_cuda" ] || exit 0

apt update -qq
if [ -n "$needs_msgpack" ]; then
    missing="$missing $(available libmsgpack-c-dev && echo libmsgpack-c-dev || echo libmsgpack-dev)"
fi
if [ -n "$needs_cuda" ] && available nvidia-cuda-toolkit; then
    missing="$missing nvidia-cuda-toolkit"
elif [ -n "$needs_cuda" ]; then
    echo "This machine has a GPU but no CUDA toolkit, and apt offers none. Enable non-free" \
        "(Debian) or multiverse (Ubuntu), or install NVIDIA's; until then only the CPU is used." >&2
fi
# shellcheck disable=SC2086 # a list of words
apt install -y -qq --no-install-recommends $missing
