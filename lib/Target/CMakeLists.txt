add_subdirectory(MSL)
add_subdirectory(Manifest)
