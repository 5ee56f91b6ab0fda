# bench/NameBench.cpp becomes bin/bench-Name, with the other files here as its support. The target
# polydom-bench builds them all; the default target builds none.
find_package(benchmark)
if(NOT benchmark_FOUND)
  return()
endif()

file(GLOB benchmarks CONFIGURE_DEPENDS *Bench.cpp)
file(GLOB support CONFIGURE_DEPENDS *.cpp)
list(FILTER support EXCLUDE REGEX "Bench.cpp$")

add_custom_target(polydom-bench)
foreach(source IN LISTS benchmarks)
  string(REGEX REPLACE ".*/(.*)Bench.cpp" "bench-\\1" target ${source})
  polydom_add_program(${target} SOURCES ${source} ${support} LIBRARIES polydom::llvm benchmark::benchmark_main)
  polydom_define_paths(${target})
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(polydom-bench ${target})
endforeach()
