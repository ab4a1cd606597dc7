# What a device is written against.
mcemm_add_library(RunnerDevice
  SOURCES Device.cpp Toolchain.cpp
  LINK McemmManifest)
target_compile_definitions(McemmRunnerDevice PRIVATE
  MCEMM_LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")

