//===- Passes.td - Passes on the msl dialect ------------------------------===//

#ifndef MCEMM_DIALECT_MSL_TRANSFORMS_PASSES_TD
#define MCEMM_DIALECT_MSL_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

def PrepareForEmission : Pass<"msl-prepare-for-emission", "::mlir::ModuleOp"> {
  let summary = "Settle the names and the inlining of printed source";
  let description = [{
    Refuses, with one located error, a module that cannot be printed. Otherwise
    decides which values get a variable, which share one, and what each is
    called. `mcemm-translate --to-msl` takes the same decisions itself; this pass
    writes them into the IR, where they can be read and tested.

    Afterwards an op other than a constant has a `mcemm.name` exactly if its
    result has a variable, and that name is legal and hides no other. The
    variables of an `scf.for`'s or an `scf.if`'s results are listed in
    `mcemm.variables`.

    - A value with a name hint gets a variable. Constants, ids and fields of the
      parameter struct never do.
    - An unnamed value is written where it is used, if it is used once or is as
      cheap as `i * 8`. A load never moves past a write that could change it.
    - An update reuses the variable or array element of its operand once nothing
      needs the old value. So does a loop for the values that it carries.

    ```mlir
    %a = arith.mulf %x, %y : f32
    %b = arith.addf %a, %x {mcemm.name = "bias"} : f32
    %c = arith.mulf %b, %b : f32
    %d = arith.addf %c, %c : f32
    ```

    becomes

    ```mlir
    %a = arith.mulf %x, %y : f32
    %b = arith.addf %a, %x {mcemm.name = "bias_"} : f32
    %c = arith.mulf %b, %b {mcemm.name = "product"} : f32
    %d = arith.addf %c, %c : f32
    ```
  }];
}

#endif // MCEMM_DIALECT_MSL_TRANSFORMS_PASSES_TD
