mcemm_add_library(GemmTransforms
  SOURCES
    AdvancePointers.cpp BuildKernel.cpp DeclareBuffers.cpp DeclareParams.cpp
    EpilogueExpander.cpp HoistAddresses.cpp InsertCopies.cpp OutlineKernels.cpp
    KernelBuilder.cpp CooperativeCopy.cpp DotUnit.cpp Epilogue.cpp FuseEpilogue.cpp
    MatrixUnit.cpp MultiBuffer.cpp Partition.cpp PartitionWarps.cpp
    PeelEdges.cpp PrefetchTiles.cpp RecordReference.cpp SelectSchedule.cpp
    SetTarget.cpp Storage.cpp SwizzleGrid.cpp Tensors.cpp TileGemm.cpp
  LINK McemmGemmDialect McemmSupport MLIRBufferizationDialect MLIRFuncDialect
       MLIRGPUDialect MLIRMemRefDialect MLIRPass MLIRSCFDialect
       MLIRTensorDialect MLIRTransformUtils MLIRVectorDialect
  DEPENDS McemmGemmPassesIncGen)
