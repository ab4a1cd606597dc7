# Makes `mCemm` a second name for the mcemm in `folder`. On a case-insensitive
# disk it is one already, and a link would replace the program.

if(NOT EXISTS "${folder}/mCemm")
  file(CREATE_LINK mcemm "${folder}/mCemm" SYMBOLIC)
endif()
