mcemm_add_library(Support
  SOURCES Hints.cpp
  LINK MLIRFunctionInterfaces MLIRIR)
