# A new project that takes an archive of medvox: from ARCHIVE by FetchContent, or else by find_package.
cmake_minimum_required(VERSION 3.24...4.0)
project(caller C CXX)

if(ARCHIVE)
  include(FetchContent)
  FetchContent_Declare(medvox URL "${ARCHIVE}")
  FetchContent_MakeAvailable(medvox)
else()
  find_package(medvox 1.0 CONFIG REQUIRED)
endif()

set(CMAKE_CXX_STANDARD 14)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")

add_executable(three_jobs three_jobs.cpp)
target_link_libraries(three_jobs medvox::medvox)

file(WRITE "${PROJECT_BINARY_DIR}/old.cpp" [[
#include <medvox.h>
static_assert(__cplusplus < 201703, "medvox::c must leave the standard alone");
int main() { return medvox_abi_version() < MEDVOX_ABI_VERSION; }
]])
add_executable(old "${PROJECT_BINARY_DIR}/old.cpp")
target_link_libraries(old medvox::c)

if(WIN32)
  add_custom_command(TARGET three_jobs POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_FILE:medvox::medvox>" "${PROJECT_BINARY_DIR}")
endif()
