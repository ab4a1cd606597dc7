# The functions that declare mcemm's libraries, tools and generated files.

# Every target is compiled alike, so that all can share one precompiled header.
function(mcemm_set_compile_options target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE OFF) # It would mean -fPIE for tools.
  target_compile_options(${target} PRIVATE
    -fPIC -fno-exceptions -ffunction-sections -fdata-sections
    -fvisibility-inlines-hidden -Wall -Wextra -Wno-unused-parameter
    -Wno-missing-field-initializers)
  target_include_directories(${target} SYSTEM PUBLIC
    "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>"
    $<BUILD_INTERFACE:${mcemm_BINARY_DIR}/include>)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${mcemm_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  if(TARGET mcemm-pch AND NOT target STREQUAL mcemm-pch)
    target_precompile_headers(${target} REUSE_FROM mcemm-pch)
  endif()
endfunction()

if(MCEMM_USE_PCH)
  file(CONFIGURE OUTPUT ${mcemm_BINARY_DIR}/pch.cpp CONTENT "")
  add_library(mcemm-pch OBJECT ${mcemm_BINARY_DIR}/pch.cpp)
  mcemm_set_compile_options(mcemm-pch)
  target_precompile_headers(mcemm-pch PRIVATE
    ${mcemm_SOURCE_DIR}/cmake/Precompiled.h)
endif()

# Replaces LLVM's archives in a list of libraries with libLLVM wherever MLIR's
# archives name that, since a process cannot hold two LLVMs. An installed
# package meets MLIR as it was built, whatever MCEMM_STATIC_LLVM says.
function(mcemm_share_llvm list)
  if(LLVM_LINK_LLVM_DYLIB AND MCEMM_STATIC_LLVM)
    list(TRANSFORM ${list} REPLACE "^LLVM[A-Z].*"
         "$<BUILD_INTERFACE:\\0>$<INSTALL_INTERFACE:LLVM>")
  elseif(LLVM_LINK_LLVM_DYLIB)
    list(TRANSFORM ${list} REPLACE "^LLVM[A-Z].*" LLVM)
  endif()
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

# Sets `result` to one of mcemm's libraries and all the others that it needs.
function(mcemm_get_closure result library)
  set(found)
  set(pending ${library})
  while(pending)
    list(POP_FRONT pending library)
    string(REPLACE "mcemm::" "Mcemm" library ${library})
    if(library MATCHES "^Mcemm" AND NOT library IN_LIST found)
      list(APPEND found ${library})
      get_property(needs TARGET ${library} PROPERTY LINK_LIBRARIES)
      list(APPEND pending ${needs})
    endif()
  endwhile()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# mcemm_add_library(Name SOURCES ... [LINK ...] [DEPENDS ...])
# Adds the static library McemmName, also known as mcemm::Name.
function(mcemm_add_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK;DEPENDS" ${ARGN})
  add_library(Mcemm${name} STATIC ${ARG_SOURCES})
  add_library(mcemm::${name} ALIAS Mcemm${name})
  set_target_properties(Mcemm${name} PROPERTIES EXPORT_NAME ${name}
    ARCHIVE_OUTPUT_DIRECTORY ${mcemm_BINARY_DIR}/lib)
  mcemm_set_compile_options(Mcemm${name})
  mcemm_share_llvm(ARG_LINK)
  target_link_libraries(Mcemm${name} PUBLIC ${ARG_LINK})
  if(ARG_DEPENDS)
    add_dependencies(Mcemm${name} ${ARG_DEPENDS})
  endif()
  set_property(GLOBAL APPEND PROPERTY MCEMM_LIBRARIES Mcemm${name})
endfunction()

# mcemm_add_tool(name SOURCES ... [LINK ...] [FOR_TESTS])
# Adds an executable in bin/. Those FOR_TESTS are not installed.
function(mcemm_add_tool name)
  cmake_parse_arguments(ARG "FOR_TESTS" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${mcemm_BINARY_DIR}/bin)
  mcemm_set_compile_options(${name})
  mcemm_share_llvm(ARG_LINK)
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  if(APPLE)
    target_link_options(${name} PRIVATE LINKER:-dead_strip,-dead_strip_dylibs)
  else()
    target_link_options(${name} PRIVATE LINKER:--gc-sections,--as-needed)
  endif()
  if(ARG_FOR_TESTS)
    set_property(GLOBAL APPEND PROPERTY MCEMM_TEST_TOOLS ${name})
  else()
    set_property(GLOBAL APPEND PROPERTY MCEMM_TOOLS ${name})
  endif()
endfunction()

# mcemm_embed(target Name.inc FILES ... [HASH])
# Lets the target include Name.inc, which Embed.cmake makes from the files.
function(mcemm_embed target output)
  cmake_parse_arguments(ARG "HASH" "" "FILES" ${ARGN})
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Embed.cmake)
  list(TRANSFORM ARG_FILES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_custom_command(OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DHASH=${ARG_HASH}
            "-DFILES=${ARG_FILES}" -P ${script}
    DEPENDS ${ARG_FILES} ${script} VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${output})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# mcemm_tablegen(target File.td "Output.inc -gen-flag ..." ...)
# Adds a target that runs mlir-tblgen on the file once for each quoted job.
function(mcemm_tablegen target definitions)
  set(LLVM_TARGET_DEFINITIONS ${definitions})
  foreach(job IN LISTS ARGN)
    separate_arguments(job)
    tablegen(MLIR ${job}
      EXTRA_INCLUDES ${MLIR_INCLUDE_DIRS} ${mcemm_SOURCE_DIR}/include)
  endforeach()
  add_custom_target(${target} DEPENDS ${TABLEGEN_OUTPUT})
endfunction()
