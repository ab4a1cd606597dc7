mcemm_add_library(GemmToLinalg
  SOURCES GemmToLinalg.cpp
  LINK McemmGemmDialect MLIRArithUtils MLIRComplexDialect MLIRLinalgDialect
       MLIRPass MLIRSCFDialect MLIRTensorDialect
  DEPENDS McemmLinalgConversionIncGen)
