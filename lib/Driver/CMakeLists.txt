mcemm_add_library(Driver
  SOURCES ConfigInput.cpp Driver.cpp Files.cpp MLIRInput.cpp Session.cpp
  LINK McemmConfig McemmLinalgToGemm McemmPipelines McemmTargetManifest
       McemmTargetMSL MLIRParser MLIRPass)
set_property(SOURCE Driver.cpp APPEND
             PROPERTY COMPILE_DEFINITIONS MCEMM_VERSION="${mcemm_VERSION}")
