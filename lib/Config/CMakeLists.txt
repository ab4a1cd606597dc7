mcemm_add_library(Config
  SOURCES Activations.cpp BuildIR.cpp Config.cpp Domain.cpp Json.cpp Keys.cpp
          Layers.cpp Message.cpp Reference.cpp Settings.cpp
  LINK McemmGemmDialect McemmGemmSchedule McemmManifest McemmMSLDialect
       McemmSupport MLIRFuncDialect MLIRMathDialect)
target_include_directories(McemmConfig SYSTEM PRIVATE ${MCEMM_RAPIDJSON_DIR})
