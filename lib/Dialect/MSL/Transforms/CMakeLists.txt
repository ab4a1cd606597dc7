mcemm_add_library(MSLTransforms
  SOURCES Inlining.cpp ModulePlan.cpp Naming.cpp PrepareForEmission.cpp
          Printable.cpp Variables.cpp
  DEPENDS McemmMSLPassesIncGen
  LINK McemmMSLDialect McemmSupport MLIRArithDialect MLIRFuncDialect
       MLIRMathDialect MLIRPass MLIRSCFDialect MLIRUBDialect MLIRVectorDialect)
