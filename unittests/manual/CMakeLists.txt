# Holds the manual against the product. The C++ examples of all pages and public headers become one source file.
add_library(manual-pages STATIC Page.cpp)
polydom_configure(manual-pages)
polydom_define_paths(manual-pages)
polydom_add_program(manual-extract SOURCES Extract.cpp LIBRARIES manual-pages)

file(GLOB_RECURSE texts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/include/*.h)
# Most edits of a page leave the examples as they are, and then nothing is compiled again.
add_custom_command(OUTPUT Examples.txt BYPRODUCTS Examples.cpp
  COMMAND manual-extract Examples.txt
  COMMAND ${CMAKE_COMMAND} -E copy_if_different Examples.txt Examples.cpp
  DEPENDS manual-extract ${texts} ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md)
# Examples leave results unused, which is no fault in them.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/Examples.cpp PROPERTIES COMPILE_OPTIONS -w)

polydom_add_program(test-manual
  SOURCES ManualTest.cpp ${CMAKE_CURRENT_BINARY_DIR}/Examples.cpp ${CMAKE_CURRENT_BINARY_DIR}/Examples.txt
  LIBRARIES manual-pages polydom::testing polydom-process GTest::gmock_main)
polydom_define_paths(test-manual)
target_include_directories(test-manual PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
add_dependencies(test-manual polydom-command)
foreach(target manual-pages manual-extract test-manual)
  target_compile_options(${target} PRIVATE -O0)
endforeach()
add_test(NAME manual COMMAND test-manual --gtest_brief=1)
set_tests_properties(manual PROPERTIES LABELS unit)
