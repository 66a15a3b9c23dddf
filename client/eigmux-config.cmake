# Defines eigmux::eigmux, eigmux::fortran and eigmux::lapack.

if(TARGET eigmux::eigmux)
  return()
endif()

# CMake may have come here through /lib, a link to /usr/lib.
get_filename_component(_eigmux_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_eigmux_prefix "${_eigmux_prefix}/../../.." ABSOLUTE)

add_library(eigmux::eigmux SHARED IMPORTED)
set_target_properties(eigmux::eigmux PROPERTIES
  IMPORTED_LOCATION "${_eigmux_prefix}/lib/libeigmux.so"
  INTERFACE_INCLUDE_DIRECTORIES "${_eigmux_prefix}/include")

add_library(eigmux::fortran SHARED IMPORTED)
set_target_properties(eigmux::fortran PROPERTIES
  IMPORTED_LOCATION "${_eigmux_prefix}/lib/libeigmux-fortran.so"
  INTERFACE_INCLUDE_DIRECTORIES "${_eigmux_prefix}/include/eigmux"
  INTERFACE_LINK_LIBRARIES eigmux::eigmux)

# List it before the real LAPACK.
add_library(eigmux::lapack SHARED IMPORTED)
set_target_properties(eigmux::lapack PROPERTIES
  IMPORTED_LOCATION "${_eigmux_prefix}/lib/libeigmux-lapack.so")

unset(_eigmux_prefix)
