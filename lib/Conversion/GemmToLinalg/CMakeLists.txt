mcemm_add_library(GemmToLinalg
  SOURCES GemmToLinalg.cpp
  LINK McemmGemmDialect MLIRArithUtils MLIRLinalgDialect MLIRPass
       MLIRTensorDialect
  DEPENDS McemmLinalgConversionIncGen)
