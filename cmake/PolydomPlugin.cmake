# polydom_add_plugin(Name SOURCES...) adds Name.so, a plugin for opt and clang that links polydom::llvm.
#
# libLLVM.so exports Polly's isl under the usual names, and it would take the place of ours. So the plugin gets
# isl's archive and exports none of its names.
function(polydom_add_plugin target)
  # That archive addresses `stderr` in a way that a shared object may use only for its own hidden variables.
  set(shim ${CMAKE_CURRENT_BINARY_DIR}/${target}Stderr.cpp)
  file(CONFIGURE OUTPUT ${shim} CONTENT [=[
#include <cstdio>
extern "C" {
extern FILE *__real_stderr;
[[gnu::visibility("hidden")]] FILE *__wrap_stderr;
}
[[gnu::constructor(101)]] static void bindStderr() { __wrap_stderr = __real_stderr; }
]=])
  add_library(${target} MODULE ${ARGN} ${shim})
  set_target_properties(${target} PROPERTIES PREFIX "" POLYDOM_STATIC_ISL ON)
  target_link_libraries(${target} PRIVATE polydom::llvm)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL LINKER:--wrap=stderr)
endfunction()
