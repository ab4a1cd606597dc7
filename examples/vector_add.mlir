// A kernel written by hand in the msl dialect: c = a + b.
//
//   mcemm-translate --to-msl examples/vector_add.mlir -o add.metal
//   mcemm-translate --to-manifest examples/vector_add.mlir -o add.manifest.json
//   mcemm-run add.manifest.json --param n=4 --set a=i0 --set b=10 --print c

!input = !msl.ptr<const device f32>
!output = !msl.ptr<device f32>
!params = !msl.params<"AddParams", n: index>

msl.kernel @vector_add(%a: !input {mcemm.name = "a"},
                       %b: !input {mcemm.name = "b"},
                       %c: !output {mcemm.name = "c"}, %params: !params)
    attributes {threads = 256, mcemm.comment = "c = a + b, one element to a thread."} {
  %i = msl.id thread_position_in_grid x
  %n = msl.param %params["n"] : !params -> index
  %inside = arith.cmpi ult, %i, %n : index
  scf.if %inside {
    %x = msl.load %a[%i : index] : !input -> f32
    %y = msl.load %b[%i : index] : !input -> f32
    %sum = arith.addf %x, %y : f32
    msl.store %sum, %c[%i : index] : f32, !output
  }
  msl.return
}

msl.program "vector_add" params !params {
  msl.buffer "a" read "f32" shape ["n"] strides ["1"] bytes "n * 4"
  msl.buffer "b" read "f32" shape ["n"] strides ["1"] bytes "n * 4"
  msl.buffer "c" write "f32" shape ["n"] strides ["1"] bytes "n * 4"
  msl.dispatch @vector_add ["a", "b", "c", "params"]
      threadgroups ["(n + 255) / 256", "1", "1"]
}
