# Outside this project, start with: find_package(polydom REQUIRED COMPONENTS llvm)
polydom_add_plugin(DeadBlocksPlugin DeadBlocks.cpp)

if(NOT POLYDOM_SANITIZE)
  add_test(NAME example-pass COMMAND ${LLVM_TOOLS_BINARY_DIR}/opt -load-pass-plugin $<TARGET_FILE:DeadBlocksPlugin>
           -passes=dead-blocks -disable-output ${CMAKE_CURRENT_SOURCE_DIR}/parity.ll)
  set_tests_properties(example-pass PROPERTIES PASS_REGULAR_EXPRESSION "^%never never runs in the loop at %loop\n$")
endif()
