mcemm_add_library(Pipelines
  SOURCES Pipelines.cpp Registration.cpp SplitKernels.cpp
  LINK McemmGemmToLinalg McemmGemmToMSL McemmGemmTransforms McemmLinalgToGemm
       McemmMSLTransforms MLIRAffineDialect MLIRControlFlowDialect
       MLIRLinalgDialect)
