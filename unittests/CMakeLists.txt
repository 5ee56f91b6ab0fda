# One program for each folder: unittests/sets/*.cpp becomes bin/test-sets.
set(plain layout sets presburger notation simplify program threads) # need only polydom::polydom
set(matched domains queries verify claims report) # also use the matchers; all other folders need LLVM

file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *Test.cpp)
list(TRANSFORM tests REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders manual layout)
list(PREPEND folders layout) # The others share its precompiled headers.
if(POLYDOM_LLVM)
  add_subdirectory(manual) # It builds itself.
endif()

foreach(folder IN LISTS folders)
  if(folder IN_LIST plain)
    set(library polydom::polydom)
  elseif(POLYDOM_LLVM)
    set(library polydom::testing polydom-process)
  elseif(folder IN_LIST matched)
    set(library polydom::testing)
  else()
    continue()
  endif()
  polydom_sources(sources ${folder})
  polydom_add_program(test-${folder} SOURCES ${sources} LIBRARIES ${library} GTest::gmock_main)
  polydom_define_paths(test-${folder})
  target_include_directories(test-${folder} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(test-${folder} PRIVATE -O0)
  if(folder STREQUAL layout)
    polydom_precompile(test-layout fstream gmock/gmock.h)
  else()
    target_precompile_headers(test-${folder} REUSE_FROM test-layout)
  endif()
  add_test(NAME ${folder} COMMAND test-${folder} --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES LABELS unit)
endforeach()

if(TARGET test-command)
  add_dependencies(test-command polydom-command)
endif()
if(TARGET test-plugin AND TARGET PolydomPlugin)
  add_dependencies(test-plugin PolydomPlugin)
  if(POLYDOM_SANITIZE) # opt and clang lack the sanitizers' run-time library.
    set_tests_properties(plugin PROPERTIES DISABLED ON)
  endif()
endif()
