# How polydom builds as a project of its own. A project that includes it keeps its own choices.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # What ccache asks for, to cache code that uses precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

include(CheckLinkerFlag)
foreach(linker lld gold)
  check_linker_flag(CXX -fuse-ld=${linker} POLYDOM_HAS_${linker})
  if(POLYDOM_HAS_${linker})
    add_link_options(-fuse-ld=${linker})
    break()
  endif()
endforeach()
# LLVM's archives name libraries that polydom never calls, such as Z3. Loading them would slow every start.
add_link_options(LINKER:--as-needed LINKER:--gc-sections)

if(POLYDOM_SANITIZE)
  add_compile_options(-fsanitize=${POLYDOM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(POLYDOM_SANITIZED)
  add_link_options(-fsanitize=${POLYDOM_SANITIZE})
endif()
if(POLYDOM_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
# LLVM's archives bring some debug information, in a form that stops Valgrind 3.19. Symbols stay.
add_link_options($<$<CONFIG:Release>:LINKER:--strip-debug>)
