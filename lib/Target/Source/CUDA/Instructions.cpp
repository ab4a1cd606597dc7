//===- Instructions.cpp - A function for each PTX instruction -------------===//

#include "CUDAPrinter.h"

#include "mcemm/Dialect/PTX/IR/PTX.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mcemm;
using namespace mcemm::ptx;
using namespace mcemm::source;
using llvm::formatv;

namespace {
/// A function whose parameters are the operands of an op, in their order.
struct Function {
  std::string name, definition;
  /// The template argument, if it takes one.
  std::optional<int64_t> count;
};
} // namespace

/// A function of one `asm` statement that has no result. Its `parameters` are
/// named in `text` as %0, %1 and so on; `map` is a tensor map and `from` an
/// address in global memory.
static Function define(const std::string &name, StringRef comment,
                       ArrayRef<StringRef> parameters, const std::string &text,
                       std::optional<int64_t> count = std::nullopt) {
  SmallVector<std::string> declarations, inputs;
  for (StringRef parameter : parameters) {
    bool isMap = parameter == "map", isWide = isMap || parameter == "from";
    StringRef type = isMap ? "const TensorMap &" : isWide ? "long " : "uint ";
    declarations.push_back((type + parameter).str());
    inputs.push_back(formatv("\"{0}\"({1}{2})", isWide ? "l" : "r",
                             isMap ? "&" : "", parameter));
  }
  if (count)
    inputs.push_back("\"n\"(Count)");
  std::string operands = llvm::join(inputs, ", ");
  std::string code =
      "\"" + llvm::join(llvm::split(text, '\n'), " \"\n               \"") +
      "\"";
  StringRef gap =
      code.size() + operands.size() > 64 ? "\n               " : " ";
  return {name,
          formatv("// {0}\n{1}DEVICE void {2}({3}) {{\n"
                  "  asm volatile({4}{5}::{6}{7} \"memory\");\n}\n",
                  comment, count ? "template <int Count>\n" : "", name,
                  llvm::join(declarations, ", "), code, gap,
                  inputs.empty() ? "" : " " + operands,
                  inputs.empty() ? ":" : " :"),
          count};
}

/// A function of one `asm` statement that makes a word of three others.
static Function defineOfWords(const std::string &name, StringRef comment,
                              const std::string &text) {
  return {name, formatv(R"(// {0}
DEVICE uint {1}(uint a, uint b, uint c) {{
  uint d;
  asm("{2}" : "=r"(d) : "r"(a), "r"(b), "r"(c));
  return d;
}
)",
                        comment, name, text)};
}

/// `count` items, with a line break and `indent` after every `perLine`.
static std::string list(int64_t count, int64_t perLine, StringRef indent,
                        function_ref<std::string(int64_t)> item) {
  std::string text;
  for (int64_t i : llvm::seq(count))
    text += (i == 0             ? ""
             : i % perLine == 0 ? "," + indent.str()
                                : ", ") +
            item(i);
  return text;
}

/// "%3, %4, ...", as part of a string literal.
static std::string listOperands(int64_t first, int64_t count) {
  return list(count, 16, " \"\n      \"",
              [&](int64_t i) { return "%" + std::to_string(first + i); });
}

//===----------------------------------------------------------------------===//
// Tensor cores
//===----------------------------------------------------------------------===//

namespace {
/// How PTX and C++ spell a type that is multiplied, and the type of its sums.
struct Factor {
  explicit Factor(Type type)
      : name(type.isF16()                  ? "f16"
             : type.isBF16()               ? "bf16"
             : type.isF32()                ? "tf32"
             : type.isInteger()            ? "s8"
             : isa<Float8E4M3FNType>(type) ? "e4m3"
                                           : "e5m2"),
        sum(type.isInteger() ? "s32" : "f32"),
        sums(type.isInteger() ? "vec<uint, 4>" : "vec<float, 4>"),
        constraint(type.isInteger() ? "r" : "f"),
        depth(256 / type.getIntOrFloatBitWidth()) {}

  StringRef name, sum, sums, constraint;
  int64_t depth;
};
} // namespace

static Function defineLoadMatrices(LoadMatricesOp op) {
  std::string name = op.getTransposed() ? "ldmatrix_x4_trans" : "ldmatrix_x4";
  return {
      name,
      formatv(
          R"(// Loads four 8x8 matrices{2}. Each lane gives the address of one row.
DEVICE vec<uint, 4> {0}(uint row) {{
  vec<uint, 4> m;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4{1}.shared.b16 {{%0, %1, %2, %3}, [%4];"
               : "=r"(m[0]), "=r"(m[1]), "=r"(m[2]), "=r"(m[3]) : "r"(row) : "memory");
  return m;
}
)",
          name, op.getTransposed() ? ".trans" : "",
          op.getTransposed() ? ", transposed" : "")};
}

static Function defineMma(MmaOp op) {
  Factor f(op.getFactor());
  std::string name = formatv("mma_m16n8k{0}_{1}", f.depth, f.name);
  return {name, formatv(
                    R"(// d + a * b, for a whole warp.
DEVICE {1} {0}(vec<uint, 4> a, uint b0, uint b1, {1} d) {{
  asm volatile("mma.sync.aligned.m16n8k{2}.row.col.{3}.{4}.{4}.{3} "
               "{{%0, %1, %2, %3}, {{%4, %5, %6, %7}, {{%8, %9}, {{%0, %1, %2, %3};"
               : "+{5}"(d[0]), "+{5}"(d[1]), "+{5}"(d[2]), "+{5}"(d[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
  return d;
}
)",
                    name, f.sums, f.depth, f.sum, f.name, f.constraint)};
}

static Function defineSparseMma(SparseMmaOp op) {
  Factor f(op.getFactor());
  std::string name = formatv("mma_sp_m16n8k32_{0}", f.name);
  return {
      name,
      formatv(
          R"(// d + a * b, for a whole warp, where a keeps two numbers of each four.
template <int Selector>
DEVICE {1} {0}(vec<uint, 4> a, vec<uint, 4> b, uint positions, {1} d) {{
  asm volatile("mma.sp::ordered_metadata.sync.aligned.m16n8k32.row.col.f32.{2}.{2}.f32 "
               "{{%0, %1, %2, %3}, {{%4, %5, %6, %7}, {{%8, %9, %10, %11}, {{%0, %1, %2, %3}, %12, %13;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]),
                 "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]), "r"(positions), "n"(Selector));
  return d;
}
)",
          name, f.sums, f.name),
      op.getSelector()};
}

static Function defineDescriptor(DescriptorOp op) {
  int64_t bytes = op.getSwizzle();
  std::string name = formatv("wgmma_descriptor_{0}", bytes);
  return {
      name,
      formatv(
          R"(// Describes swizzled panels whose rows have {1} bytes. Its fields count 16 bytes.
DEVICE ulong {0}(uint address, uint panel_bytes) {{
  const uint swizzle = {2}, eight_rows = 8 * {1};
  const uint low = address / 16 % 16384 | panel_bytes / 16 << 16;
  return (ulong)(eight_rows / 16 | swizzle << 30) << 32 | low;
}
)",
          name, bytes, 8 - llvm::Log2_64(bytes))};
}

static Function defineWgmma(WgmmaOp op) {
  Factor f(op.getFactorA()), right(op.getFactorB());
  bool isInRegisters = isa<VectorType>(op.getA().getType()),
       isSparse = bool(op.getPositions());
  int64_t count = int64_t(op.getColumns()) / 2;
  std::string shape =
      formatv("m64n{0}k{1}", op.getColumns(), f.depth * (isSparse ? 2 : 1));
  std::string name = formatv(
      "wgmma_{0}{1}_{2}_{3}{4}{5}", isSparse ? "sp_" : "", shape,
      f.name == right.name ? f.name.str() : (f.name + "_" + right.name).str(),
      isInRegisters        ? "r"
      : op.getTransposeA() ? "t"
                           : "n",
      op.getTransposeB() ? "n" : "t", op.getOverwrites() ? "_first" : "");
  // After the factors: whether to add to d, their signs, and their transposes.
  std::string flags = op.getOverwrites() ? "0" : "1";
  if (!op.getFactorA().isInteger())
    flags += ", 1, 1";
  if (f.depth == 16) {
    if (!isInRegisters)
      flags += op.getTransposeA() ? ", 1" : ", 0";
    flags += op.getTransposeB() ? ", 1" : ", 0";
  }
  int64_t others = isSparse ? 3 : 1;
  std::string factors = isInRegisters ? "{" + listOperands(count, 4) + "}, " +
                                            listOperands(count + 4, others)
                                      : listOperands(count, 1 + others);
  std::string sums =
      list(count, 4, "\n        ", [&](int64_t i) -> std::string {
        return formatv("\"+{0}\"(d[{1}][{2}])", f.constraint, i / 4, i % 4);
      });
  std::string head =
      formatv("// Starts d {0} a * b, for four warps. It needs "
              "the architecture sm_90a.\n"
              "{1}DEVICE void {2}({3} *d, {4}a, ulong b{5})",
              op.getOverwrites() ? "=" : "+=",
              isSparse ? "template <int Selector>\n" : "", name, f.sums,
              isInRegisters ? "const vec<uint, 4> &" : "ulong ",
              isSparse ? ", uint positions" : "");
  return {name,
          formatv(
              R"({0} {{
  asm volatile(
      "wgmma.mma_async{1}.sync.aligned.{2}.{3}.{4}.{5} {{"
      "{6}}, "
      "{7}, {8};"
      : {9}
      : {10}, "l"(b){11});
}
)",
              head, isSparse ? ".sp" : "", shape, f.sum, f.name, right.name,
              listOperands(0, count), factors, flags, sums,
              isInRegisters ? R"("r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]))"
                            : R"("l"(a))",
              isSparse ? R"(, "r"(positions), "n"(Selector))" : ""),
          isSparse ? std::optional<int64_t>(op.getSelector()) : std::nullopt};
}

/// The compiler sees `wgmma` give its sums at once, and could move their uses
/// to where it is still running.
static std::string defineHoldSums(Factor f) {
  return formatv(
      R"(// Keeps the compiler from moving any use of the sums past this point.
template <int Count>
DEVICE void hold_sums({0} *d) {{
#pragma unroll
  for (int j = 0; j < Count; ++j) {{
    asm volatile("" : "+{1}"(d[j][0]), "+{1}"(d[j][1]), "+{1}"(d[j][2]), "+{1}"(d[j][3]) :: "memory");
  }
}
)",
      f.sums, f.constraint);
}

//===----------------------------------------------------------------------===//
// The tensor memory accelerator
//===----------------------------------------------------------------------===//

/// Names the indices of a box, and returns them as PTX lists them: the last
/// first.
static std::string addIndices(SmallVectorImpl<StringRef> &parameters,
                              size_t rank) {
  constexpr StringLiteral kNames[] = {"h", "i", "batch", "row", "col"};
  llvm::append_range(parameters, ArrayRef(kNames).take_back(rank));
  return "{" +
         list(int64_t(rank), 8, "",
              [&](int64_t i) {
                return "%" + std::to_string(parameters.size() - 1 - i);
              }) +
         "}";
}

static Function defineLoadBox(LoadBoxOp op) {
  size_t rank = op.getIndices().size();
  SmallVector<StringRef> parameters{"to", "barrier", "map"};
  std::string operands =
      "[%0], [%2, " + addIndices(parameters, rank) + "], [%1]";
  std::string name = formatv("tma_load_{0}d", rank);
  std::string text = formatv("cp.async.bulk.tensor.{0}d.shared::cluster.global"
                             ".mbarrier::complete_tx::bytes",
                             rank);
  if (op.getBlocks() == 1)
    return define(name,
                  "Starts to load a box, whose bytes the barrier counts. "
                  "Outside the tensor it has zeros.",
                  parameters, text + "\n" + operands + ";");
  return define(formatv("{0}_multicast_{1}", name, op.getBlocks()),
                "Starts to load a box into every block of the cluster.",
                parameters,
                formatv("{0}.multicast::cluster\n{1}, {2};", text, operands,
                        (1 << op.getBlocks()) - 1));
}

static Function defineStoreBox(StoreBoxOp op) {
  size_t rank = op.getIndices().size();
  SmallVector<StringRef> parameters{"box", "map"};
  std::string indices = addIndices(parameters, rank);
  return define(
      formatv("tma_store_{0}d", rank), "Starts to store a box.", parameters,
      formatv("cp.async.bulk.tensor.{0}d.global.shared::cta.bulk_group "
              "[%1, {1}], [%0];",
              rank, indices));
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

constexpr const char *kSharedAddress =
    R"(DEVICE uint shared_address(const void *p) {
  return (uint)__cvta_generic_to_shared(p);
}
)";

constexpr const char *kWait =
    R"(// Waits until the last phase to have ended has this parity.
DEVICE void mbarrier_wait(uint barrier, uint parity) {
  uint done;
  do {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; "
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(done) : "r"(barrier), "r"(parity) : "memory");
  } while (!done);
}
)";

static Function defineInstruction(Operation *op) {
  return TypeSwitch<Operation *, Function>(op)
      .Case(defineLoadMatrices)
      .Case(defineMma)
      .Case(defineSparseMma)
      .Case(defineDescriptor)
      .Case(defineWgmma)
      .Case(defineLoadBox)
      .Case(defineStoreBox)
      .Case(
          [](AddressOp) { return Function{"shared_address", kSharedAddress}; })
      .Case([](WaitOp) { return Function{"mbarrier_wait", kWait}; })
      .Case([](AndOrOp) {
        return defineOfWords("and_or", "(a & b) | c, in one instruction.",
                             "lop3.b32 %0, %1, %2, %3, 0xEA;");
      })
      .Case([](FmaPairOp fma) {
        std::string type = Factor(fma.getElement()).name.str() + "x2";
        return defineOfWords("fma_" + type,
                             "a * b + c in each half, rounded once.",
                             "fma.rn." + type + " %0, %1, %2, %3;");
      })
      .Case([](CopyOp) {
        return define("cp_async",
                      "Starts to copy 16 bytes, of which only the first are "
                      "read. The rest become zeros.",
                      {"to", "from", "bytes"},
                      "cp.async.cg.shared.global [%0], [%1], 16, %2;");
      })
      .Case([](PrefetchMapOp) {
        return define("prefetch_map", "Fetches a map before its first use.",
                      {"map"}, "prefetch.tensormap [%0];");
      })
      .Case([](CommitCopiesOp) {
        return define("cp_async_commit", "Ends a group of copies.", {},
                      "cp.async.commit_group;");
      })
      .Case([](WaitCopiesOp wait) {
        return define("cp_async_wait",
                      "Waits for all but this thread's last few groups.", {},
                      "cp.async.wait_group %0;", wait.getCount());
      })
      .Case([](SyncFirstOp sync) {
        return define("sync_first", "A barrier for the block's first threads.",
                      {}, "bar.sync 1, %0;", sync.getCount());
      })
      .Case([](SyncClusterOp) {
        return define("sync_cluster", "A barrier for the whole cluster.", {},
                      "barrier.cluster.arrive; barrier.cluster.wait;");
      })
      .Case([](AwaitKernelsOp) {
        return define("await_kernels",
                      "Waits until the stream's earlier kernels have ended.",
                      {}, "griddepcontrol.wait;");
      })
      .Case([](StartNextOp) {
        return define("start_next_kernel",
                      "Lets the stream's next kernel start up, and wait there.",
                      {}, "griddepcontrol.launch_dependents;");
      })
      .Case([](InitOp) {
        return define("mbarrier_init",
                      "Each phase of the barrier will end after so many "
                      "arrivals.",
                      {"barrier", "arrivals"},
                      "mbarrier.init.shared::cta.b64 [%0], %1;");
      })
      .Case([](ArriveOp arrive) {
        if (!arrive.getBlock())
          return define("mbarrier_arrive", "Arrives, and does not wait.",
                        {"barrier"},
                        "mbarrier.arrive.shared::cta.b64 _, [%0];");
        return define("mbarrier_arrive_in",
                      "Arrives at the same barrier in a block of the cluster.",
                      {"barrier", "block"},
                      "{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, "
                      "%1;\nmbarrier.arrive.shared::cluster.b64 _, [there]; }");
      })
      .Case([](ExpectOp) {
        return define("mbarrier_expect",
                      "Arrives, and keeps the phase open until so many bytes "
                      "have landed.",
                      {"barrier", "bytes"},
                      "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;");
      })
      .Case([](FenceInitOp) {
        return define("fence_mbarrier_init",
                      "Shows new barriers to the cluster.", {},
                      "fence.mbarrier_init.release.cluster;");
      })
      .Case([](FenceProxyOp) {
        return define("fence_proxy_async",
                      "Shows this thread's writes to shared memory to TMA and "
                      "wgmma.",
                      {}, "fence.proxy.async.shared::cta;");
      })
      .Case([](SetRegistersOp set) {
        std::string way = set.getMore() ? "inc" : "dec";
        return define("setmaxnreg_" + way,
                      set.getMore() ? "Takes registers that others gave up."
                                    : "Gives up all but so many registers.",
                      {}, "setmaxnreg." + way + ".sync.aligned.u32 %0;",
                      set.getCount());
      })
      .Case([](CommitStoresOp) {
        return define("tma_store_commit", "Ends a group of stores.", {},
                      "cp.async.bulk.commit_group;");
      })
      .Case([](WaitStoresOp wait) {
        return define("tma_store_wait",
                      "Waits until all but the last few groups have read "
                      "shared memory.",
                      {}, "cp.async.bulk.wait_group.read %0;", wait.getCount());
      })
      .Case([](FenceWgmmaOp) {
        return define("wgmma_fence",
                      "Hands registers over to the products that follow.", {},
                      "wgmma.fence.sync.aligned;");
      })
      .Case([](CommitWgmmaOp) {
        return define("wgmma_commit", "Ends a group of products.", {},
                      "wgmma.commit_group.sync.aligned;");
      })
      .Case([](WaitWgmmaOp wait) {
        return define("wgmma_wait", "Waits for all but the last few groups.",
                      {}, "wgmma.wait_group.sync.aligned %0;", wait.getCount());
      })
      .Case([](SyncWarpgroupOp) {
        return define("sync_warpgroup", "A barrier for one warpgroup.",
                      {"barrier"}, "bar.sync %0, 128;");
      })
      .Case([](TakeTurnOp) {
        return define("take_turn",
                      "Waits until another warpgroup passes this barrier.",
                      {"barrier"}, "bar.sync %0, 256;");
      })
      .Case([](PassTurnOp) {
        return define("pass_turn",
                      "Lets the warpgroup that waits at this barrier go on.",
                      {"barrier"}, "bar.arrive %0, 256;");
      })
      .DefaultUnreachable("verifyPrintable lists an op that is not printed");
}

Expr CUDAPrinter::printInstruction(Operation *op) {
  if (isa<SyncWarpOp>(op))
    return {"__syncwarp()"};
  if (isa<AddressOp>(op) && !op->getResult(0).getType().isIndex())
    return castTo("long", print(op->getOperand(0)));
  if (op->getNumResults() > 0)
    getName(op->getResult(0).getType()); // The definition needs `vec`.

  auto invoke = [&](ArrayRef<Expr> arguments) {
    auto [name, definition, count] = defineInstruction(op);
    require(name, definition);
    return call(count ? formatv("{0}<{1}>", name, *count).str() : name,
                arguments);
  };
  if (auto wgmma = dyn_cast<WgmmaOp>(op)) {
    SmallVector<Expr, 4> arguments{
        unary("&", printArrayElement(wgmma.getSums(), wgmma.getIndices())),
        print(wgmma.getA()), print(wgmma.getB())};
    if (Value positions = wgmma.getPositions())
      arguments.push_back(print(positions));
    return invoke(arguments);
  }
  if (!isa<FenceWgmmaOp, WaitWgmmaOp>(op))
    return invoke(llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return operand.getType().isInteger(64)
                 ? print(operand)
                 : print(operand, Sign::Unsigned, Fit::Loose);
    }));

  Value sums = op->getOperand(0);
  auto array = cast<msl::ArrayType>(sums.getType());
  Type sum = getElementTypeOrSelf(array.getElementType());
  require(sum.isInteger() ? "hold_sums of integers" : "hold_sums",
          defineHoldSums(Factor(sum)));
  Expr first = print(sums);
  for (size_t rank = isSingle(array) ? 0 : array.getShape().size(); rank > 0;
       --rank)
    first = subscript(first, {"0"});
  Expr hold =
      call(formatv("hold_sums<{0}>", llvm::product_of(array.getShape())).str(),
           unary("&", first));
  bool isBefore = isa<FenceWgmmaOp>(op);
  statement((isBefore ? hold : invoke({})).text);
  return isBefore ? invoke({}) : hold;
}
