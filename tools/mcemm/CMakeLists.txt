mcemm_add_tool(mcemm SOURCES mcemm.cpp Emit.cpp Table.cpp Update.cpp
  LINK McemmDriver McemmTargetHost)

# Where `mcemm -update` looks. A copy of the source inside another project's
# repository has no remote of its own.
set(MCEMM_REMOTE "" CACHE STRING "The git URL for -update (default: origin)")
set(remote "${MCEMM_REMOTE}")
find_package(Git QUIET)
if(NOT remote AND Git_FOUND AND EXISTS ${mcemm_SOURCE_DIR}/.git)
  execute_process(COMMAND ${GIT_EXECUTABLE} config --get remote.origin.url
    WORKING_DIRECTORY ${mcemm_SOURCE_DIR} OUTPUT_VARIABLE remote
    OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
# A token in the URL must not end up in a binary that is passed on.
string(REGEX REPLACE "^(https?://)[^/]*@" "\\1" remote "${remote}")
string(HEX "${remote}" remote)
set_property(SOURCE Update.cpp APPEND
             PROPERTY COMPILE_DEFINITIONS MCEMM_REMOTE_HEX="${remote}")

add_custom_command(TARGET mcemm POST_BUILD VERBATIM
  COMMAND ${CMAKE_COMMAND} -Dfolder=$<TARGET_FILE_DIR:mcemm>
          -P ${mcemm_SOURCE_DIR}/cmake/SecondName.cmake)
