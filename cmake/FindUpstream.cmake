# Finds MLIR 22 and RapidJSON, and makes MLIR's CMake functions available.

find_package(MLIR 22.1 REQUIRED CONFIG
  PATHS /usr/lib/llvm-22 /opt/homebrew/opt/llvm@22 /usr/local/opt/llvm@22)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

find_path(MCEMM_RAPIDJSON_DIR rapidjson/reader.h REQUIRED)

# Packaged MLIR archives name libLLVM, whose relocations cost every run some
# 20 ms. Point them at LLVM's archives instead.
if(MCEMM_STATIC_LLVM)
  llvm_map_components_to_libnames(llvm_archives support core frontendopenmp
                                  remarks)
  get_directory_property(mlir_libraries IMPORTED_TARGETS)
  list(FILTER mlir_libraries INCLUDE REGEX "^MLIR.")
  foreach(library IN LISTS mlir_libraries)
    get_property(needs TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM needs REPLACE "^LLVM$" "${llvm_archives}")
    set_property(TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES ${needs})
  endforeach()
endif()
