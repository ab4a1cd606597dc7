mcemm_add_tool(mcemm-pack
  SOURCES mcemm-pack.cpp
  LINK McemmDriver McemmRunner)
target_compile_definitions(mcemm-pack PRIVATE MCEMM_VERSION="${mcemm_VERSION}")
