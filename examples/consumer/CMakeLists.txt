# A project of its own that uses polydom, either installed or fetched:
#
#   cmake -B build -DCMAKE_PREFIX_PATH=<where polydom is installed>
#   cmake -B build -DPOLYDOM_GIT=<a git URL of polydom>
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

set(POLYDOM_GIT "" CACHE STRING "Fetch polydom from this git URL, instead of finding it installed")
set(POLYDOM_GIT_TAG origin/HEAD CACHE STRING "The commit, tag or branch to fetch")
if(POLYDOM_GIT)
  include(FetchContent)
  FetchContent_Declare(polydom GIT_REPOSITORY ${POLYDOM_GIT} GIT_TAG ${POLYDOM_GIT_TAG})
  FetchContent_MakeAvailable(polydom)
else()
  find_package(polydom 0.1 REQUIRED)
endif()

add_executable(consumer Consumer.cpp)
target_link_libraries(consumer PRIVATE polydom::polydom)
