cmake_minimum_required(VERSION 3.21)
project(linear LANGUAGES C)

find_package(mcemm REQUIRED COMPONENTS tools)
mcemm_add_kernels(layers layers.json EMIT c EMBED_SOURCE)

if(APPLE)
  enable_language(OBJC)
  add_executable(linear main.m)
  target_compile_options(linear PRIVATE -fobjc-arc)
  target_link_libraries(linear PRIVATE layers
    "-framework CoreGraphics" "-framework Foundation" "-framework Metal")
endif()
