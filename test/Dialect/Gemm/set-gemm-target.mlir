// RUN: mcemm-opt %s --set-gemm-target=target=apple9 | FileCheck %s
// RUN: not mcemm-opt %s --set-gemm-target=target=apple1 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// CHECK:     module attributes {gemm.target = #gemm.target<apple9>}
// CHECK-NOT: gemm.target
// UNKNOWN:   error: unknown target 'apple1'
func.func private @own_target() attributes {gemm.target = #gemm.target<apple7>}
