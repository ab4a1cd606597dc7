mcemm_tablegen(McemmMSLIncGen MSLOps.td
  "MSLDialect.h.inc -gen-dialect-decls -dialect=msl"
  "MSLDialect.cpp.inc -gen-dialect-defs -dialect=msl"
  "MSLEnums.h.inc -gen-enum-decls"
  "MSLEnums.cpp.inc -gen-enum-defs"
  "MSLTypes.h.inc -gen-typedef-decls -typedefs-dialect=msl"
  "MSLTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=msl"
  "MSLOps.h.inc -gen-op-decls"
  "MSLOps.cpp.inc -gen-op-defs")
