cmake_minimum_required(VERSION 3.21)
project(engine LANGUAGES C)

find_package(mcemm REQUIRED COMPONENTS tools)
add_executable(generate generate.c)
target_link_libraries(generate PRIVATE mcemm::C)
