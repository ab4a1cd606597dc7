mcemm_tablegen(McemmGemmToMSLIncGen GemmToMSL.td
  "GemmToMSL.h.inc -gen-pass-decls -name GemmToMSL")
