mcemm_add_library(SimtToMSL
  SOURCES CooperativePatterns.cpp CUDAPatterns.cpp Helpers.cpp LowerKernel.cpp LowerProgram.cpp
          LowerScalarTypes.cpp SimtToMSL.cpp Tables.cpp ThreadPatterns.cpp
  LINK McemmManifest McemmMSLDialect McemmSimtTransforms MLIRSCFTransforms
       MLIRTransformUtils
  DEPENDS McemmSimtToMSLIncGen)
