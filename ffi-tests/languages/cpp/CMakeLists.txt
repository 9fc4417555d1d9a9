# A caller's project. FROM says how it gets medvox: an install, or the checkout CHECKOUT in one of two ways.
cmake_minimum_required(VERSION 3.18...4.0)
project(caller C CXX)

if(FROM STREQUAL add_subdirectory)
  add_subdirectory("${CHECKOUT}" medvox)
elseif(FROM STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(medvox SOURCE_DIR "${CHECKOUT}")
  FetchContent_MakeAvailable(medvox)
else()
  find_package(medvox 1.0 CONFIG REQUIRED)
endif()

# The target has to raise this.
set(CMAKE_CXX_STANDARD 11)
add_compile_options(-Wall -Wextra -pedantic -Werror)
link_libraries(medvox::medvox)

add_executable(example ../../../examples/compare.c)
add_executable(three_jobs three_jobs.cpp)
add_executable(wrapper wrapper.cpp)
