mcemm_add_tool(mcemm-pack
  SOURCES mcemm-pack.cpp
  LINK McemmDriver McemmRunner)
