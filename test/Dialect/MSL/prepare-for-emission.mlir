// RUN: mcemm-opt %s --msl-prepare-for-emission | FileCheck %s

// Preparing changes nothing that is printed.
// RUN: mcemm-translate --to-msl %s -o %t
// RUN: mcemm-opt %s --msl-prepare-for-emission | mcemm-translate --to-msl | diff %t -

!ptr = !msl.ptr<device f32>

// CHECK-LABEL: @only_variables_have_names
// CHECK-SAME:    {mcemm.name = "device_"}
// CHECK-SAME:    {mcemm.name = "buffer1"}
msl.kernel @only_variables_have_names(%p: !ptr {mcemm.name = "device"}, %q: !ptr)
    attributes {threads = 1} {
  // CHECK-NEXT: msl.load {{.*}} {mcemm.name = "value"}
  %x = msl.load %p : !ptr -> f32
  // CHECK-NEXT: arith.mulf %{{[a-z0-9]+}}, %{{[a-z0-9]+}} : f32
  %a = arith.mulf %x, %x : f32
  // CHECK-NEXT: arith.addf {{.*}} {mcemm.name = "bias_"}
  %b = arith.addf %a, %x {mcemm.name = "bias"} : f32
  // CHECK-NEXT: arith.mulf {{.*}} {mcemm.name = "product"}
  %c = arith.mulf %b, %b : f32
  // CHECK-NEXT: arith.addf %{{[a-z0-9]+}}, %{{[a-z0-9]+}} : f32
  %d = arith.addf %c, %c : f32
  // CHECK-NEXT: arith.negf %{{[a-z0-9]+}} : f32
  %unused = arith.negf %c {mcemm.name = "unused"} : f32
  msl.store %d, %q : f32, !ptr
  msl.return
}

// CHECK-LABEL: @loop_takes_over_its_first_value
msl.kernel @loop_takes_over_its_first_value(%p: !ptr) attributes {threads = 1} {
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  // CHECK: msl.ptr_add {{.*}} {mcemm.name = "cursor"}
  %start = msl.ptr_add %p, %c1 {mcemm.name = "cursor"} : !ptr, index
  %end = scf.for %i = %c1 to %c9 step %c1 iter_args(%at = %start) -> !ptr {
    %next = msl.ptr_add %at, %i : !ptr, index
    scf.yield %next : !ptr
  // CHECK: } {mcemm.name = "i", mcemm.variables = ["cursor"]}
  }
  msl.return
}
