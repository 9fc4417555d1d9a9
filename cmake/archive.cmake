# The CMakeLists.txt of an archive. With it, FetchContent and add_subdirectory give the targets, and build nothing.
cmake_minimum_required(VERSION 3.18...4.0)

set(_medvox_scope GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/lib/cmake/medvox/medvoxConfig.cmake")
if(medvox_NOT_FOUND_MESSAGE)
  message(FATAL_ERROR "${medvox_NOT_FOUND_MESSAGE}")
endif()
