//===- Names.cpp - Which names printed source can use ---------------------===//

#include "mcemm/Dialect/MSL/IR/Names.h"

#include "mcemm/Support/Identifiers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace {
/// A set of words, written with spaces between them.
class Words {
public:
  explicit Words(StringRef text) { words.insert_range(split(text, ' ')); }
  bool contains(StringRef word) const { return words.contains(word); }

private:
  StringSet<> words;
};
} // namespace

static bool isKeyword(StringRef name) {
  static const Words words(
      "alignas alignof and and_eq asm auto bitand bitor break case catch class "
      "co_await co_return co_yield compl concept const const_cast consteval "
      "constexpr constinit continue decltype default delete do dynamic_cast "
      "else enum explicit export extern false for friend goto if inline "
      "mutable namespace new noexcept not not_eq nullptr operator or or_eq "
      "private protected public register reinterpret_cast requires restrict "
      "return signed sizeof static static_assert static_cast struct switch "
      "template this thread_local throw true try typedef typeid typename "
      "typeof union unsigned using virtual volatile while xor xor_eq "
      "coherent compute constant device fragment kernel object_data ray_data "
      "thread threadgroup threadgroup_imageblock vertex");
  return words.contains(name);
}

/// Scalars, and vectors and matrices such as `packed_half4` and `float4x4`.
static bool isNumericType(StringRef name) {
  static const Words scalars("bfloat bool char double float half int long "
                             "short uchar uint ulong ushort");
  static const Words sizes("2 3 4 8 16 32 64");
  for (StringRef prefix : {"packed_", "simdgroup_", "atomic_"})
    name.consume_front(prefix);
  name.consume_back("_t");
  StringRef scalar = name.take_until(isDigit);
  StringRef shape = name.drop_front(scalar.size());
  return scalars.contains(scalar) &&
         (shape.empty() || all_of(split(shape, 'x'), [](StringRef size) {
            return sizes.contains(size);
          }));
}

static bool isTypeOrNamespace(StringRef name) {
  static const Words words(
      "array array_ref atomic bias gradient2d gradient3d gradientcube intptr_t "
      "level matrix mem_flags metal min_lod_clamp mpp packed_vec precise fast "
      "ptrdiff_t sampler simdgroup_matrix size_t tensor uintptr_t vec void "
      "wchar_t dextents dynamic_extent execution_simdgroup "
      "execution_simdgroups matmul2d matmul2d_descriptor tensor_inline");
  return words.contains(name) || isNumericType(name);
}

static bool isMacro(StringRef name) {
  static const Words words(
      "assert CHAR_BIT HUGE_VALBF HUGE_VALF HUGE_VALH INFINITY MAXBFLOAT "
      "MAXFLOAT MAXHALF NAN NULL");
  static const Words limited(
      "CHAR INT LONG SCHAR SHRT UCHAR UINT ULONG USHRT SIZE");
  static const Words families("BFLT DBL FLT FP HALF METAL");
  static const Words constants("1 2 E LN10 LN2 LOG10E LOG2E PI SQRT1 SQRT2");
  auto [head, tail] = name.split('_');
  return words.contains(name) || name == mcemm::msl::kUnrollMacro ||
         (limited.contains(head) && (tail == "MAX" || tail == "MIN")) ||
         (families.contains(head) && !tail.empty()) ||
         (head == "M" && constants.contains(tail.split('_').first));
}

/// The functions that printed source may call, so that nothing may hide them.
static bool isCalledFunction(StringRef name) {
  static const Words words(
      "abs acos acosh as_type asin asinh atan atan2 atanh ceil clamp clz "
      "copysign cos cosh ctz exp exp2 fabs floor fma fmax fmin fmod isfinite "
      "isinf isnan isnormal log log10 log2 make_filled_simdgroup_matrix max "
      "min popcount pow rint round rsqrt select simd_shuffle_xor simd_sum "
      "simdgroup_barrier simdgroup_load simdgroup_multiply_accumulate "
      "simdgroup_store sin sinh sqrt tan tanh threadgroup_barrier trunc");
  return words.contains(name);
}

/// The rest of what `using namespace metal` brings into the global scope.
static bool isOtherLibraryName(StringRef name) {
  static const Words words(
      "absdiff access addsat address all any border_color compare_func "
      "component coord cospi cross depth2d depthcube determinant dfdx dfdy "
      "distance distance_squared divide dot exp10 extents extract_bits "
      "faceforward fdim filter fmax3 fmedian3 fmin3 fract frexp fwidth hadd "
      "ilogb imageblock insert_bits isordered isunordered ldexp length "
      "length_squared mad24 madhi madsat max3 median3 memory_order mesh min3 "
      "mip_filter mix modf mul24 mulhi nextafter normalize numeric_limits powr "
      "quad_broadcast raytracing reflect refract reverse_bits rhadd rotate "
      "saturate sign signbit simd_all simd_and simd_any simd_ballot "
      "simd_broadcast simd_max simd_min simd_or simd_product simd_shuffle "
      "simd_shuffle_down simd_shuffle_up simd_vote simd_xor simdgroup_multiply "
      "sincos sinpi smoothstep step subsat tanpi texture1d texture2d texture3d "
      "texturecube transpose uniform convolution2d convolution2d_descriptor "
      "cooperative_tensor execution_thread reduce_columns reduce_rows "
      "reduction_operation tensor_handle tensor_offset");
  return words.contains(name);
}

static bool isOtherOpenCLFunction(StringRef name) {
  static const Words words(
      "bitselect degrees get_global_offset get_global_size get_local_size "
      "get_work_dim hypot lgamma logb mad maxmag mem_fence minmag nan pown "
      "prefetch printf radians remainder remquo rootn shuffle shuffle2 tgamma "
      "upsample");
  return words.contains(name);
}

static bool isOpenCLWord(StringRef name) {
  static const Words words(
      "barrier cbrt complex erf erfc event_t expm1 generic get_global_id "
      "get_group_id get_local_id get_num_groups global image1d_t image2d_t "
      "image3d_t imaginary local log1p pipe quad read_only read_write "
      "sampler_t vec_step write_only");
  // The last eight are the functions that the printer adds.
  static constexpr StringLiteral prefixes[] = {
      "CL_",           "CLK_",          "cl_khr_",      "vload",   "vstore",
      "element_of_",   "from_bf16",     "from_f16",     "to_bf16", "to_f16",
      "to_odd_float_", "look_up_float", "prefetch_line"};
  StringRef type = name;
  return words.contains(name) ||
         any_of(prefixes,
                [&](StringRef prefix) { return name.starts_with(prefix); }) ||
         ((type.consume_front("as_") || type.consume_front("convert_")) &&
          isNumericType(type));
}

static std::optional<StringRef> whyIllegalAnywhere(StringRef name) {
  if (name.empty())
    return "is empty";
  if (isDigit(name.front()))
    return "starts with a digit";
  if (!mcemm::isIdentifier(name))
    return "may hold only ASCII letters, digits and underscores";
  if (name.front() == '_' || name.contains("__"))
    return "is reserved, as are all that start with '_' or hold '__'";
  if (isKeyword(name))
    return "is a keyword of Metal";
  if (isTypeOrNamespace(name))
    return "is a type or namespace of Metal";
  if (isMacro(name))
    return "is reserved for a macro";
  static const Words added("approximate_cbrt approximate_erf approximate_erfc "
                           "approximate_expm1 approximate_log1p has_nan_bits");
  if (added.contains(name))
    return "is taken by a function that mcemm adds";
  if (isOpenCLWord(name))
    return "is reserved in OpenCL";
  return std::nullopt;
}

std::optional<StringRef> mcemm::msl::whyIllegalName(StringRef name) {
  if (std::optional<StringRef> reason = whyIllegalAnywhere(name))
    return reason;
  if (name == "main")
    return "is reserved by Metal";
  if (isCalledFunction(name) || isOtherLibraryName(name))
    return "is taken by Metal's standard library";
  if (isOtherOpenCLFunction(name))
    return "is taken by OpenCL's standard library";
  return std::nullopt;
}

/// What printed CUDA may mention, so that nothing may hide it.
static bool isUsedInCUDA(StringRef name) {
  static const Words words(
      "blockDim blockIdx gridDim threadIdx warpSize dim3 schar signbit "
      "DEVICE TensorMap hold_sums load_packed store_packed shared_address "
      "shared_memory shuffle_xor warp_sum sync_cluster sync_first "
      "fast_divide fast_exp fast_exp2 prefetch_map pass_turn take_turn "
      "await_kernels start_next_kernel sync_warpgroup");
  static constexpr StringLiteral prefixes[] = {
      "cp_async", "fence_", "ldmatrix", "mbarrier_", "mma_m16",
      "mma_sp_",  "tma_",   "wgmma_",   "setmaxnreg"};
  StringRef stem = name;
  return words.contains(name) ||
         any_of(prefixes,
                [&](StringRef prefix) { return name.starts_with(prefix); }) ||
         (stem.consume_back("f") &&
          (isCalledFunction(stem) || isOpenCLWord(stem)));
}

bool mcemm::msl::isTakenInCUDA(StringRef name) {
  static const Words library(
      "clock clock64 cyl_bessel_i0 erfcinv erfcx erfinv free gamma j0 j1 jn "
      "llabs llrint llround labs lrint lround malloc memcpy memset nearbyint "
      "norm norm3d norm4d normcdf normcdfinv rcbrt rhypot rnorm scalbn time y0 "
      "y1 yn");
  StringRef stem = name;
  stem.consume_back("f");
  return isUsedInCUDA(name) || library.contains(name) ||
         library.contains(stem) || name.starts_with("cuda");
}

bool mcemm::msl::isLegalLocalName(StringRef name) {
  return !whyIllegalAnywhere(name) && !isCalledFunction(name) &&
         !isUsedInCUDA(name);
}
