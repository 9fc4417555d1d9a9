# Runs cargo on every build; it decides what is out of date. NVCC reaches it through the environment.
find_program(MEDVOX_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH
  DOC "Rust's build tool")
if(NOT MEDVOX_CARGO)
  message(FATAL_ERROR "Building medvox from source needs Rust's cargo: https://rustup.rs installs it. "
    "An archive of medvox needs none.")
endif()
set(MEDVOX_CARGO_PROFILE release CACHE STRING "The cargo profile: release or checked")
set(MEDVOX_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(MEDVOX_CUDA "" CACHE STRING "ON, OFF or AUTO: whether to build the CUDA kernels. By default the environment says")
set(MEDVOX_RUST_TARGET "" CACHE STRING "Rust's name of the target. By default it follows the toolchain file")

include(cmake/medvoxTarget.cmake)

set(medvox_environment --unset=MAKEFLAGS --unset=MFLAGS)
string(TOLOWER "${MEDVOX_CUDA}" medvox_cuda)
if(medvox_cuda STREQUAL auto)
  list(APPEND medvox_environment MEDVOX_CUDA=auto)
elseif(medvox_cuda MATCHES "^(on|true|yes|y|1)$")
  list(APPEND medvox_environment MEDVOX_CUDA=on)
elseif(medvox_cuda MATCHES "^(off|false|no|n|0)$")
  list(APPEND medvox_environment MEDVOX_CUDA=off)
elseif(NOT medvox_cuda STREQUAL "")
  message(FATAL_ERROR "MEDVOX_CUDA is '${MEDVOX_CUDA}', but must be ON, OFF or AUTO")
endif()

set(medvox_target "${MEDVOX_RUST_TARGET}")
if(NOT medvox_target AND (CMAKE_CROSSCOMPILING OR CMAKE_OSX_ARCHITECTURES))
  medvox_processor(medvox_target)
  if(APPLE)
    string(APPEND medvox_target -apple-darwin)
  elseif(WIN32 AND MSVC)
    string(APPEND medvox_target -pc-windows-msvc)
  elseif(WIN32)
    string(APPEND medvox_target -pc-windows-gnu)
  elseif(CMAKE_SYSTEM_NAME STREQUAL Linux)
    string(APPEND medvox_target -unknown-linux-gnu)
  endif()
  if(NOT medvox_target MATCHES "^[^-]+-")
    message(FATAL_ERROR "The toolchain file does not tell Rust's target: name it in MEDVOX_RUST_TARGET")
  endif()
endif()

set(medvox_command build --locked --lib --profile "${MEDVOX_CARGO_PROFILE}" --target-dir "${MEDVOX_CARGO_TARGET_DIR}")
if(medvox_target)
  list(APPEND medvox_command --target ${medvox_target})
  # Rust links with the toolchain's compiler.
  foreach(language C CXX)
    if(CMAKE_${language}_COMPILER AND NOT MSVC)
      set(medvox_linking "-Clinker=${CMAKE_${language}_COMPILER}")
      if(CMAKE_${language}_COMPILER_TARGET)
        list(APPEND medvox_linking "-Clink-arg=--target=${CMAKE_${language}_COMPILER_TARGET}")
      endif()
      if(CMAKE_SYSROOT)
        list(APPEND medvox_linking "-Clink-arg=--sysroot=${CMAKE_SYSROOT}")
      endif()
      list(JOIN medvox_linking "','" medvox_linking)
      list(APPEND medvox_command --config "target.${medvox_target}.rustflags=['${medvox_linking}']")
      break()
    endif()
  endforeach()
endif()

set(medvox_built "${MEDVOX_CARGO_TARGET_DIR}/${medvox_target}/${MEDVOX_CARGO_PROFILE}")
set(medvox_library "${PROJECT_BINARY_DIR}/${medvox_library_file}")
get_filename_component(medvox_name "${medvox_library_file}" NAME)
string(REGEX REPLACE "\\.1$" "" medvox_name "${medvox_name}")
set(medvox_products "${medvox_library}")
set(medvox_copying COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${medvox_built}/${medvox_name}" "${medvox_library}")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
if(WIN32)
  set(medvox_imports medvox.dll.lib)
  if(medvox_target MATCHES "-gnu")
    set(medvox_imports libmedvox.dll.a)
  endif()
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  list(APPEND medvox_products "${PROJECT_BINARY_DIR}/lib/medvox.lib")
  list(APPEND medvox_copying COMMAND "${CMAKE_COMMAND}" -E copy_if_different
    "${medvox_built}/${medvox_imports}" "${PROJECT_BINARY_DIR}/lib/medvox.lib")
endif()

add_custom_target(medvox_cargo ALL
  COMMAND "${CMAKE_COMMAND}" -E env ${medvox_environment} "${MEDVOX_CARGO}" ${medvox_command}
  ${medvox_copying}
  BYPRODUCTS ${medvox_products}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL
  VERBATIM)

medvox_import("${PROJECT_BINARY_DIR}" "${PROJECT_SOURCE_DIR}/include" GLOBAL)
add_dependencies(medvox::c medvox_cargo)
add_dependencies(medvox::medvox medvox_cargo)
