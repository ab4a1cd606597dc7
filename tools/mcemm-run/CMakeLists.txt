mcemm_add_tool(mcemm-run
  SOURCES mcemm-run.cpp Candidates.cpp Console.cpp Options.cpp Report.cpp
          Run.cpp Session.cpp Tune.cpp
  LINK McemmDriver McemmRunner)

foreach(device CPU CUDA Metal OpenCL)
  if(TARGET McemmRunner${device})
    string(TOUPPER ${device} name)
    target_link_libraries(mcemm-run PRIVATE McemmRunner${device})
    set_property(SOURCE Session.cpp APPEND
                 PROPERTY COMPILE_DEFINITIONS MCEMM_HAS_${name})
  endif()
endforeach()
