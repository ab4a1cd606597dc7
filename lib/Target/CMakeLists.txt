add_subdirectory(MSL)
add_subdirectory(Manifest)
add_subdirectory(Host)
