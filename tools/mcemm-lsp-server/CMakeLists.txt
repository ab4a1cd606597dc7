mcemm_add_tool(mcemm-lsp-server
  SOURCES mcemm-lsp-server.cpp
  LINK McemmPipelines MLIRLspServerLib LLVMSupportLSP)
