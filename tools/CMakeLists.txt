# Running other programs, which the command shares with its tests, the benchmarks and the campaigns.
add_library(polydom-process STATIC polydom/Process.cpp polydom/Interrupts.cpp)
polydom_configure(polydom-process)
target_include_directories(polydom-process PUBLIC polydom)
target_link_libraries(polydom-process PUBLIC polydom::polydom)
target_compile_definitions(polydom-process PRIVATE POLYDOM_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")

find_package(CLI11 2.1 REQUIRED)
# The table of the options of clang's driver, which needs no other part of clang.
find_library(POLYDOM_CLANG_OPTIONS clangOptions HINTS ${LLVM_LIBRARY_DIRS} REQUIRED)
polydom_sources(sources polydom)
list(FILTER sources EXCLUDE REGEX "/(Process|Interrupts).cpp$")
polydom_add_program(polydom-command SOURCES ${sources} LIBRARIES polydom::llvm polydom-process CLI11::CLI11
                    ${POLYDOM_CLANG_OPTIONS} LLVMOption)
polydom_precompile(polydom-command)
set_target_properties(polydom-command PROPERTIES OUTPUT_NAME polydom)
target_compile_definitions(polydom-command PRIVATE POLYDOM_VERSION="${PROJECT_VERSION}")
# A position-independent program would relocate all of LLVM's tables at every start.
target_link_options(polydom-command PRIVATE -no-pie LINKER:-z,now)
if(NOT POLYDOM_SANITIZE)
  # The shared C++ library binds its own calls at their first use, which a short run notices.
  target_link_options(polydom-command PRIVATE -static-libstdc++)
  # LLVM, isl and GMP all allocate small objects at a high rate.
  find_package(mimalloc CONFIG QUIET)
  target_link_libraries(polydom-command PRIVATE $<TARGET_NAME_IF_EXISTS:mimalloc>)
endif()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
