# What completes the component `tools`, and the archive that `cpack` makes of it.

install(CODE "
  set(folder \"${CMAKE_INSTALL_BINDIR}\")
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY \"\${prefix}\")
  string(PREPEND folder \"\$ENV{DESTDIR}\")
  include(\"${mcemm_SOURCE_DIR}/cmake/SecondName.cmake\")"
  COMPONENT tools)
install(FILES cmake/McemmAddKernels.cmake cmake/McemmMetallib.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/mcemm COMPONENT tools)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR}
  COMPONENT tools)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_INSTALL_CMAKE_PROJECTS "${mcemm_BINARY_DIR};mcemm;tools;/")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
