mcemm_add_library(Support
  SOURCES Hints.cpp Nesting.cpp
  LINK MLIRFunctionInterfaces MLIRIR)
