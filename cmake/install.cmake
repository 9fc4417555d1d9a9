# Runs the installer of `make install`, so that a parent project's install brings the library along.
find_program(MEDVOX_SH sh HINTS "$ENV{ProgramFiles}/Git/bin" NO_CMAKE_FIND_ROOT_PATH DOC "The shell that installs")
string(CONFIGURE [==[
  message(STATUS "Installing: medvox into $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
  get_filename_component(medvox_prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  execute_process(
    COMMAND [=[@MEDVOX_SH@]=] [=[@PROJECT_SOURCE_DIR@/cmake/install.sh]=] [=[@medvox_library@]=] @PROJECT_VERSION@
      "$ENV{DESTDIR}${medvox_prefix}"
    RESULT_VARIABLE medvox_failure
    OUTPUT_VARIABLE medvox_files
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(medvox_failure)
    message(FATAL_ERROR "medvox could not be installed: ${medvox_failure}")
  endif()
  string(REPLACE "\n" ";" medvox_files "${medvox_files}")
  list(TRANSFORM medvox_files PREPEND "${CMAKE_INSTALL_PREFIX}/")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES ${medvox_files})
]==] medvox_install @ONLY)
install(CODE "${medvox_install}")
