!> The constants of eigmux.h.
module eigmux_constants
    implicit none
    public

    character(*), parameter :: EIGMUX_VERSION = "0.1.0"

    integer, parameter :: EIGMUX_ENODAEMON = -1000
    integer, parameter :: EIGMUX_EINVAL = -1001
    integer, parameter :: EIGMUX_ENONFINITE = -1002
    integer, parameter :: EIGMUX_ENOMEM = -1003
    integer, parameter :: EIGMUX_ELIMIT = -1004
    integer, parameter :: EIGMUX_ELOST = -1005
    integer, parameter :: EIGMUX_EDEVICE = -1006
    integer, parameter :: EIGMUX_EPROTOCOL = -1007
    integer, parameter :: EIGMUX_EUNSUPPORTED = -1008
    integer, parameter :: EIGMUX_ECANCELED = -1009
    integer, parameter :: EIGMUX_EDEADLINE = -1010
    integer, parameter :: EIGMUX_EACCESS = -1011

    integer, parameter :: EIGMUX_FLOAT64 = 0
    integer, parameter :: EIGMUX_FLOAT32 = 1
    integer, parameter :: EIGMUX_COMPLEX128 = 2
    integer, parameter :: EIGMUX_COMPLEX64 = 3
    integer, parameter :: EIGMUX_INT32 = 4

    integer, parameter :: EIGMUX_ANY_DEVICE = -1
    integer, parameter :: EIGMUX_NAME_BYTES = 32
    integer, parameter :: EIGMUX_MAX_ROUTES = 16
end module
