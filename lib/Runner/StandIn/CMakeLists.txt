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

set(headers
  mcemm_builtins.h mcemm_layer.h mcemm_overloads.h mcemm_prelude.h
  mcemm_product.h mcemm_vector.h MetalPerformancePrimitives.h metal_tensor
  metal_array metal_atomic metal_common metal_compute
  metal_integer metal_limits metal_logging metal_math metal_simdgroup
  metal_simdgroup_matrix metal_stdlib metal_type_traits)
list(TRANSFORM headers PREPEND Headers/)
list(APPEND headers ../CPU/Hooks.h)

set(compiler_sources
  Compiler/Entry.cpp Compiler/Frontend.cpp Compiler/Kernels.cpp
  Compiler/Main.cpp Compiler/Rules.cpp Compiler/Tokens.cpp Protocol.cpp
  ../CPU/Instrument.cpp ../CPU/Object.cpp)

# The shared libraries that clang itself runs on, whatever the other tools link.
find_library(MCEMM_CLANG_LIBRARY REQUIRED
  NAMES clang-cpp libclang-cpp.so.${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR}
  PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
mcemm_add_tool(mcemm-metal
  SOURCES ${compiler_sources}
  LINK ${MCEMM_CLANG_LIBRARY} LLVM)
set_target_properties(mcemm-metal PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
  DISABLE_PRECOMPILE_HEADERS ON) # That header needs MLIR's libraries.
mcemm_embed(mcemm-metal Headers.inc FILES ${headers})

mcemm_add_library(RunnerStandIn
  SOURCES Protocol.cpp StandIn.cpp
  LINK McemmRunnerDevice
  DEPENDS mcemm-metal)
mcemm_embed(McemmRunnerStandIn Version.inc HASH
  FILES ${headers} ${compiler_sources})
