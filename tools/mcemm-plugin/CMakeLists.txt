# A plugin must use the MLIR that mlir-opt has loaded. Linking our libraries
# would bring MLIR's archives too, so it takes their object files instead.
if(NOT TARGET MLIR)
  return()
endif()
mcemm_get_closure(libraries McemmPipelines)
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_OBJECTS:\\0>"
     OUTPUT_VARIABLE objects)

add_library(McemmPlugin MODULE Plugin.cpp ${objects})
add_library(mcemm::Plugin ALIAS McemmPlugin)
mcemm_set_compile_options(McemmPlugin)
set_target_properties(McemmPlugin PROPERTIES
  PREFIX "" OUTPUT_NAME mcemm-plugin EXPORT_NAME Plugin DEFINE_SYMBOL ""
  LIBRARY_OUTPUT_DIRECTORY ${mcemm_BINARY_DIR}/lib
  INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_definitions(McemmPlugin PRIVATE MCEMM_VERSION="${mcemm_VERSION}")
target_link_libraries(McemmPlugin PRIVATE MLIR LLVM)
set_property(GLOBAL APPEND PROPERTY MCEMM_TEST_TOOLS McemmPlugin)
