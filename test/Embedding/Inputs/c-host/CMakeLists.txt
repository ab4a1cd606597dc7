cmake_minimum_required(VERSION 3.21)
project(c-host LANGUAGES C CXX)

find_package(mcemm 0.1 REQUIRED)
add_executable(c-host c-host.c)
target_link_libraries(c-host PRIVATE mcemm::CAPI)

# The test copies the example here, so that CMake looks for MLIR only once.
add_subdirectory(../compiler compiler)
