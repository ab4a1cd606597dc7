mcemm_add_library(GemmTransforms
  SOURCES
    Decoders/Fp8.cpp Decoders/Gguf.cpp Decoders/Mlx.cpp Decoders/Sparse.cpp
    Decoder.cpp Runs.cpp TensorUnit.cpp ThreadUnit.cpp TileGroups.cpp
    AdvancePointers.cpp BuildKernel.cpp DeclareBuffers.cpp DeclareParams.cpp
    EpilogueExpander.cpp HoistAddresses.cpp InsertCopies.cpp OutlineKernels.cpp
    KernelBuilder.cpp CooperativeCopy.cpp DotUnit.cpp Epilogue.cpp FuseEpilogue.cpp
    MatrixUnit.cpp MultiBuffer.cpp Partition.cpp PartitionWarps.cpp
    PeelEdges.cpp PrefetchTiles.cpp RecordReference.cpp SelectSchedule.cpp
    SetTarget.cpp Storage.cpp SwizzleGrid.cpp Tensors.cpp TileGemm.cpp
    VectorUnit.cpp
  LINK McemmGemmDialect McemmSupport MLIRBufferizationDialect MLIRComplexDialect MLIRFuncDialect
       MLIRGPUDialect MLIRMemRefDialect MLIRPass MLIRSCFDialect
       MLIRTensorDialect MLIRTransformUtils MLIRVectorDialect
  DEPENDS McemmGemmPassesIncGen)
