# For add_subdirectory and FetchContent: builds the library with cargo, and defines medvox::medvox and medvox::c.
cmake_minimum_required(VERSION 3.18...4.0)

file(STRINGS Cargo.toml medvox_version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" medvox_version "${medvox_version}")
project(medvox VERSION ${medvox_version} LANGUAGES NONE)

include(cmake/cargo.cmake)
include(cmake/install.cmake)
