# bench/NameBench.cpp becomes bin/bench-Name. The target polydom-bench builds them all; the default target
# builds none.
find_package(benchmark)
if(NOT benchmark_FOUND)
  return()
endif()

file(GLOB benchmarks CONFIGURE_DEPENDS *Bench.cpp)
file(GLOB support CONFIGURE_DEPENDS *.cpp)
list(FILTER support EXCLUDE REGEX "(Bench|/Compare).cpp$")

add_library(bench-support STATIC EXCLUDE_FROM_ALL ${support})
polydom_configure(bench-support)
polydom_define_paths(bench-support)
target_link_libraries(bench-support PUBLIC polydom-process benchmark::benchmark)

add_custom_target(polydom-bench)
function(polydom_add_benchmark target source)
  polydom_add_program(${target} SOURCES ${source} LIBRARIES bench-support ${ARGN})
  polydom_define_paths(${target})
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(polydom-bench ${target})
endfunction()

foreach(source IN LISTS benchmarks)
  string(REGEX REPLACE ".*/(.*)Bench.cpp" "bench-\\1" target ${source})
  polydom_add_benchmark(${target} ${source} polydom::llvm benchmark::benchmark_main)
endforeach()
polydom_add_benchmark(bench-compare Compare.cpp)
add_dependencies(bench-compare polydom-command)
add_dependencies(bench-Command polydom-command)
