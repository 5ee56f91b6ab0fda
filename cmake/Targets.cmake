# The functions that the folders' CMakeLists.txt files share.

# Sets `result` to the .cpp files in the given folders.
function(polydom_sources result)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Gives a target the project's language and warnings.
function(polydom_configure target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  # Only the library, its unit tests and its benchmarks see the private headers.
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  if(folder MATCHES "^(lib|unittests|bench)(/|$)")
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  endif()
  # GCC 12 reports -Wrestrict and -Wmaybe-uninitialized in correct uses of std::string and std::optional, and
  # clang finds a deprecated call inside that release's std::stable_sort.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
    $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations> $<$<BOOL:${POLYDOM_WERROR}>:-Werror>)
  target_link_libraries(${target} PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
endfunction()

# Precompiles the usual headers of the standard library and fmt for a target, and the given ones.
function(polydom_precompile target)
  set(usual algorithm array bit chrono filesystem functional map memory memory_resource mutex numeric optional
            ostream random ranges set span sstream string unordered_map unordered_set variant vector
            fmt/format.h gmpxx.h ${ARGN})
  list(TRANSFORM usual REPLACE "(.+)" "<\\1>")
  target_precompile_headers(${target} PRIVATE ${usual})
endfunction()

# Adds the static library polydom::<name> from folders of lib/.
function(polydom_add_library target name)
  polydom_sources(sources ${ARGN})
  add_library(${target} STATIC ${sources})
  add_library(polydom::${name} ALIAS ${target})
  polydom_configure(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON
                                             VISIBILITY_INLINES_HIDDEN ON)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -ffunction-sections)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()

# Adds a program: polydom_add_program(name SOURCES ... LIBRARIES ...).
function(polydom_add_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${target} ${arg_SOURCES})
  polydom_configure(${target})
  target_link_libraries(${target} PRIVATE ${arg_LIBRARIES})
  set_target_properties(${target} PROPERTIES POLYDOM_STATIC_ISL ON)
endfunction()

# Tells a test or benchmark where its inputs and the programs that it runs are.
function(polydom_define_paths target)
  target_compile_definitions(${target} PRIVATE POLYDOM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    POLYDOM_BINARY_DIR="${PROJECT_BINARY_DIR}")
endfunction()
