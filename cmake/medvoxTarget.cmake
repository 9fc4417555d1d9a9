# The library's file below a prefix, on the system that is being built for.
if(WIN32)
  set(medvox_library_file bin/medvox.dll)
elseif(APPLE)
  set(medvox_library_file lib/libmedvox.dylib)
else()
  set(medvox_library_file lib/libmedvox.so.1)
endif()

# Defines the targets for a built or an installed library. Further arguments go to add_library.
function(medvox_import prefix headers)
  # medvox::c is for medvox.h alone, and asks for no language standard.
  foreach(target medvox::c medvox::medvox)
    add_library(${target} SHARED IMPORTED ${ARGN})
    set_target_properties(${target} PROPERTIES
      IMPORTED_LOCATION "${prefix}/${medvox_library_file}"
      INTERFACE_INCLUDE_DIRECTORIES "${headers}")
    if(WIN32)
      set_target_properties(${target} PROPERTIES IMPORTED_IMPLIB "${prefix}/lib/medvox.lib")
    elseif(APPLE)
      set_target_properties(${target} PROPERTIES IMPORTED_SONAME @rpath/libmedvox.dylib)
    else()
      set_target_properties(${target} PROPERTIES IMPORTED_SONAME libmedvox.so.1)
    endif()
  endforeach()
  # For medvox.hpp. A project in C alone has no C++ compiler to ask this of.
  if(CMAKE_CXX_COMPILER_LOADED)
    set_target_properties(medvox::medvox PROPERTIES INTERFACE_COMPILE_FEATURES cxx_std_17)
  endif()
endfunction()

# The processor that is being built for, as Rust names it.
function(medvox_processor result)
  set(processor "${CMAKE_SYSTEM_PROCESSOR}")
  if(APPLE AND CMAKE_OSX_ARCHITECTURES)
    list(GET CMAKE_OSX_ARCHITECTURES 0 processor)
  endif()
  string(TOLOWER "${processor}" processor)
  string(REGEX REPLACE "^(amd64|x64)$" x86_64 processor "${processor}")
  string(REGEX REPLACE "^arm64$" aarch64 processor "${processor}")
  set(${result} "${processor}" PARENT_SCOPE)
endfunction()
