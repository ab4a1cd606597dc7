// Every name here means something to some host. Two values are packed into each
// of `in`'s elements, so a size has to be worked out.

!input = !msl.ptr<const device i32>
!output = !msl.ptr<device i32>
!params = !msl.params<"Params", lambda: index, restrict: index, self: i32>

msl.kernel @import(%in: !input, %count: !output, %params: !params)
    attributes {threads = 32, mcemm.comment = "\"\"\"# \\#(exit(1)) \\N ??/ */ @name@ {0} end"} {
  %i = msl.id thread_position_in_grid x
  %n = msl.param %params["lambda"] : !params -> index
  %inside = arith.cmpi ult, %i, %n : index
  scf.if %inside {
    %two = arith.constant 2 : index
    %word = arith.divui %i, %two : index
    %x = msl.load %in[%word : index] : !input -> i32
    %added = msl.param %params["self"] : !params -> i32
    %sum = arith.addi %x, %added : i32
    msl.store %sum, %count[%i : index] : i32, !output
  }
  msl.return
}

msl.program "import" params !params {
  msl.buffer "in" read "i32" shape ["lambda / 2"] strides ["1"] bytes "lambda / 2 * 4"
  msl.buffer "count" write "i32" shape ["lambda"] strides ["1"] bytes "lambda * 4"
  msl.require "lambda % restrict == 0"
  msl.dispatch @import ["in", "count", "params"] threadgroups ["(lambda + 31) / 32", "1", "1"]
}
