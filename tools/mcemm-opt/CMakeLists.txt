mcemm_add_tool(mcemm-opt
  SOURCES mcemm-opt.cpp
  LINK McemmPipelines MLIROptLib MLIRTransforms)
