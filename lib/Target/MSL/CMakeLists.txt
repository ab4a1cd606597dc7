mcemm_add_library(TargetMSL
  SOURCES Bounds.cpp Expr.cpp ExprPrinter.cpp FloatExprs.cpp IntegerExprs.cpp
          MetalPrinter.cpp SourceWriter.cpp StatementPrinter.cpp
          TranslateToMSL.cpp
  LINK McemmMSLTransforms)
