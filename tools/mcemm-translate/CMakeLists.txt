mcemm_add_tool(mcemm-translate
  SOURCES mcemm-translate.cpp
  LINK McemmDriver McemmPipelines McemmTargetMSL McemmTargetManifest
       MLIRTranslateLib)
