add_subdirectory(mcemm-run)
add_subdirectory(mcemm-translate)
add_subdirectory(mcemm)
add_subdirectory(mcemm-opt)
