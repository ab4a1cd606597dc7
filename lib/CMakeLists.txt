add_subdirectory(Support)
add_subdirectory(Manifest)
add_subdirectory(Runner)
