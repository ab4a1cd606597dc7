mcemm_add_library(TileTransforms
  SOURCES MultiBuffer.cpp PeelEdges.cpp PersistGrid.cpp PrefetchTiles.cpp Steps.cpp
          SwizzleGrid.cpp
  LINK McemmTileToSimt
  DEPENDS McemmTileTransformsIncGen)
