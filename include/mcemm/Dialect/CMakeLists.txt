add_subdirectory(MSL)
add_subdirectory(Gemm/IR)
add_subdirectory(Gemm/Transforms)
