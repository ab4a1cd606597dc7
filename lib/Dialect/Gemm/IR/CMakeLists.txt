mcemm_add_library(GemmDialect
  SOURCES GemmAttrsAndTypes.cpp GemmDialect.cpp LoweredOps.cpp ProblemOps.cpp
          CooperativeOps.cpp Syntax.cpp
  LINK McemmGemmSchedule MLIRArithDialect MLIRFunctionInterfaces MLIRIR
       MLIRInferTypeOpInterface MLIRSideEffectInterfaces
  DEPENDS McemmGemmIncGen McemmGemmInterfacesIncGen)
