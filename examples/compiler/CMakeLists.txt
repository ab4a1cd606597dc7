cmake_minimum_required(VERSION 3.21)
project(host-compiler LANGUAGES C CXX)

set(MCEMM_SOURCE_DIR "" CACHE PATH "A checkout to build, instead of an install")
find_package(MLIR 22.1 REQUIRED CONFIG)
if(MCEMM_SOURCE_DIR)
  add_subdirectory(${MCEMM_SOURCE_DIR} mcemm EXCLUDE_FROM_ALL)
else()
  find_package(mcemm REQUIRED COMPONENTS libraries)
endif()

add_executable(host-compiler host-compiler.cpp)
target_compile_features(host-compiler PRIVATE cxx_std_17)
target_link_libraries(host-compiler PRIVATE
  mcemm::Pipelines mcemm::LinalgToGemm mcemm::TargetMSL mcemm::TargetManifest
  MLIRParser)
