mcemm_add_library(TargetManifest
  SOURCES TranslateToManifest.cpp
  LINK McemmMSLTransforms McemmManifest)
