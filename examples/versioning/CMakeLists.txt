polydom_add_program(example-VersionLoops SOURCES VersionLoops.cpp LIBRARIES polydom::llvm)
target_compile_options(example-VersionLoops PRIVATE -O0)
add_test(NAME example-VersionLoops
  COMMAND bash -o pipefail -c [["$0" "$1" | "$2"]]
          $<TARGET_FILE:example-VersionLoops> ${CMAKE_CURRENT_SOURCE_DIR}/ring.ll ${LLVM_TOOLS_BINARY_DIR}/lli)
