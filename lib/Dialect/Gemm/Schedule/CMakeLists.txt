mcemm_add_library(GemmSchedule
  SOURCES Choose.cpp CostModel.cpp Layout.cpp Schedule.cpp Target.cpp
  LINK MLIRSupport)
