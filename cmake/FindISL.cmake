# Finds isl and GMP, and defines the target polydom::isl.
#
# That target links the shared libraries, so that a caller's own isl_ctx and ours belong to one isl. A program
# or plugin with the property POLYDOM_STATIC_ISL gets the archive instead: libLLVM.so exports Polly's isl under
# the same names, and would otherwise take the place of ours.
find_path(ISL_INCLUDE_DIR isl/set.h)
find_library(ISL_LIBRARY isl)
find_library(ISL_ARCHIVE libisl.a)
find_path(GMP_INCLUDE_DIR gmpxx.h)
find_library(GMP_LIBRARY gmp)
find_library(GMP_ARCHIVE libgmp.a)
find_library(GMPXX_LIBRARY gmpxx)
find_library(GMPXX_ARCHIVE libgmpxx.a)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(ISL
  REQUIRED_VARS ISL_LIBRARY ISL_INCLUDE_DIR GMP_LIBRARY GMPXX_LIBRARY GMP_INCLUDE_DIR)

if(ISL_FOUND AND NOT TARGET polydom::isl)
  block()
    foreach(name ISL GMP GMPXX)
      if(NOT ${name}_ARCHIVE)
        set(${name}_ARCHIVE ${${name}_LIBRARY})
      endif()
    endforeach()
    set(static "$<BOOL:$<TARGET_PROPERTY:POLYDOM_STATIC_ISL>>")
    set(program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
    add_library(polydom::isl INTERFACE IMPORTED GLOBAL)
    target_include_directories(polydom::isl INTERFACE ${ISL_INCLUDE_DIR} ${GMP_INCLUDE_DIR})
    # GMP's archive is not position-independent, so a plugin keeps the shared one.
    target_link_libraries(polydom::isl INTERFACE
      "$<IF:${static},${ISL_ARCHIVE},${ISL_LIBRARY}>"
      "$<IF:$<AND:${static},${program}>,${GMPXX_ARCHIVE},${GMPXX_LIBRARY}>"
      "$<IF:$<AND:${static},${program}>,${GMP_ARCHIVE},${GMP_LIBRARY}>")
  endblock()
endif()
