mcemm_tablegen(McemmMSLPassesIncGen Passes.td
  "Passes.h.inc -gen-pass-decls -name MSL")
