mcemm_tablegen(McemmGemmPassesIncGen Passes.td
  "Passes.h.inc -gen-pass-decls -name Gemm")
