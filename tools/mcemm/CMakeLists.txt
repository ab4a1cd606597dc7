mcemm_add_tool(mcemm SOURCES mcemm.cpp Table.cpp LINK McemmDriver)
