mcemm_add_tool(mcemm-translate
  SOURCES mcemm-translate.cpp
  LINK McemmConfig McemmDriver McemmPipelines McemmTargetMSL
       McemmTargetManifest MLIRTranslateLib)
