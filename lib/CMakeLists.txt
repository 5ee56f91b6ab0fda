polydom_add_library(polydom polydom
                    support sets presburger notation simplify program domains queries verify claims report)
target_link_libraries(polydom PUBLIC polydom::isl Threads::Threads)
polydom_precompile(polydom)

if(POLYDOM_LLVM)
  polydom_add_library(polydom-llvm llvm llvm)
  target_link_libraries(polydom-llvm PUBLIC polydom)
  polydom_precompile(polydom-llvm llvm/Analysis/AliasAnalysis.h llvm/Analysis/LoopInfo.h
                     llvm/Analysis/TargetLibraryInfo.h llvm/IR/Dominators.h llvm/IR/IntrinsicInst.h llvm/IR/Module.h)
  target_include_directories(polydom-llvm SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
  target_compile_definitions(polydom-llvm PUBLIC POLYDOM_HAS_LLVM)
  target_compile_definitions(polydom-llvm PUBLIC $<BUILD_INTERFACE:POLYDOM_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}">)
  # A plugin finds LLVM in the program that loads it. Everything else links the archives.
  llvm_map_components_to_libnames(archives core irreader analysis transformutils passes support)
  foreach(archive IN LISTS archives)
    target_link_libraries(polydom-llvm INTERFACE
      "$<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>>:${archive}>")
  endforeach()
endif()

if(POLYDOM_TESTING OR POLYDOM_TESTS)
  polydom_add_library(polydom-testing testing testing)
  target_link_libraries(polydom-testing PUBLIC polydom GTest::gmock)
  if(POLYDOM_LLVM)
    target_link_libraries(polydom-testing PUBLIC polydom-llvm)
  endif()
  target_compile_options(polydom-testing PRIVATE -O0)
endif()

if(POLYDOM_SANITIZE)
  # A replay runs millions of steps, which takes minutes under the sanitizers without optimization.
  polydom_sources(replaying program/interpret)
  set_source_files_properties(${replaying} verify/prove/ClaimMonitor.cpp verify/witness/Replay.cpp
                              PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
endif()
