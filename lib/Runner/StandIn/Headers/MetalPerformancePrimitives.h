//===- MetalPerformancePrimitives.h - Metal 4's matrix product ------------===//

#pragma once

#ifdef __HAVE_TENSOR__

#include <metal_tensor>

namespace __mcemm {

/// C++17 takes no class as a template argument, so a descriptor converts to
/// this: 16 bits each of m and n, 24 of k, and then four flags.
enum class Descriptor : ulong {};

template <typename T>
constexpr mcemm_product::ElementKind kindOf =
    __is_same(T, float)    ? mcemm_product::ElementKind::Float
    : __is_same(T, half)   ? mcemm_product::ElementKind::Half
    : __is_same(T, bfloat) ? mcemm_product::ElementKind::BFloat
    : __is_signed(T)       ? mcemm_product::ElementKind::Char
                           : mcemm_product::ElementKind::UChar;

/// The specification's table, less bfloat with half, which OS 26.0 refuses.
template <typename A, typename B, typename D>
constexpr bool multiplies() {
  auto either = [](auto type) {
    return __is_same(A, decltype(type)) || __is_same(B, decltype(type));
  };
  constexpr auto isOperand = [](auto type) {
    using T = decltype(type);
    return __is_floating_point(T) || (__is_integral(T) && sizeof(T) == 1);
  };
  if (!isOperand(A()) || !isOperand(B()) ||
      (either(half()) && either(bfloat())))
    return false;
  if (__is_integral(A) && __is_integral(B))
    return __is_same(D, int) && __is_signed(A) == __is_signed(B);
  return __is_same(D, float) ||
         (__is_floating_point(D) && either(D()) && !either(float()));
}

} // namespace __mcemm

namespace mpp::tensor_ops {

struct matmul2d_descriptor {
  enum class mode { multiply, multiply_accumulate };

  constexpr matmul2d_descriptor(int m, int n,
                                int k = static_cast<int>(metal::dynamic_extent),
                                bool transpose_left = false,
                                bool transpose_right = false,
                                bool relaxed_precision = false,
                                mode matmul_mode = mode::multiply)
      : m(m), n(n), k(k), transpose_left(transpose_left),
        transpose_right(transpose_right), relaxed_precision(relaxed_precision),
        matmul_mode(matmul_mode) {}

  constexpr operator __mcemm::Descriptor() const {
    ulong flags = transpose_left | transpose_right << 1 |
                  relaxed_precision << 2 | int(matmul_mode) << 3;
    return __mcemm::Descriptor(ushort(m) | ulong(ushort(n)) << 16 |
                               ulong(k & 0xffffff) << 32 | flags << 56);
  }

  int m, n, k;
  bool transpose_left, transpose_right, relaxed_precision;
  mode matmul_mode;
};

template <__mcemm::Descriptor Descriptor, typename Scope>
class matmul2d {
  static constexpr ulong bits = ulong(Descriptor);
  static constexpr uint m = bits & 0xffff, n = bits >> 16 & 0xffff;
  static constexpr uint k = bits >> 32 & 0xffffff;
  static constexpr bool dynamicK = k == 0xffffff;
  static constexpr bool transposeLeft = bits >> 56 & 1,
                        transposeRight = bits >> 57 & 1,
                        relaxed = bits >> 58 & 1, accumulates = bits >> 59 & 1;
  static_assert(m != 0 && n != 0 && (m % 16 == 0 || n % 16 == 0),
                "m or n must be a multiple of 16");
  static_assert(n % 8 == 0, "n must be a multiple of 8");
  static_assert(k != 0, "a k of 0 does not mean dynamic; use dynamic_extent");
  static_assert(dynamicK || k % 32 == 0,
                "a static k must be a multiple of 32: OS 26.1 cuts it to one");

  template <typename A, typename B>
  struct Layout {
    static constexpr uint rows = m, columns = n, threads = Scope::__threads;
  };
  template <typename A, typename B, typename D, typename Index = int>
  using Tile = metal::cooperative_tensor<D, Index, Layout<A, B>>;

  /// Of an operand whose other side is `tile` long, what is read. A static k is
  /// read in full, wherever the tensor ends.
  template <typename Tensor>
  static MCEMM_INLINE mcemm_product::Operand
  describe(const Tensor &tensor, uint tile, bool kIsFirst) {
    uint side = metal::min(tile, uint(tensor.get_extent(kIsFirst)));
    uint depth = dynamicK ? tensor.get_extent(!kIsFirst) : k;
    return {ulong(tensor.__locate(0, 0)),
            ulong(tensor.get_stride(1)),
            side,
            depth,
            kIsFirst,
            __mcemm::kindOf<typename Tensor::value_type>};
  }

public:
  template <typename Left, typename Right, typename D, typename Index = int>
  MCEMM_INLINE auto get_destination_cooperative_tensor() const {
    return Tile<typename Left::value_type, typename Right::value_type, D,
                Index>();
  }

  template <typename Left, typename Right, typename D, typename Index,
            typename L>
  MCEMM_INLINE void run(Left &left, Right &right,
                        metal::cooperative_tensor<D, Index, L> &sums) const {
    using A = typename Left::value_type;
    using B = typename Right::value_type;
    static_assert(__mcemm::multiplies<A, B, D>(),
                  "matmul2d does not take these three element types");
    static_assert(__is_same(L, Layout<A, B>),
                  "the destination was made for other operands, or by another "
                  "operation");
    using Sum = metal::conditional_t<__is_integral(D), int, float>;
    auto *product = static_cast<const Sum *>(__layer::multiplyTensors(
        {describe(left, m, !transposeLeft), describe(right, n, transposeRight),
         m, n, Scope::__threads, relaxed}));
    for (uint i = 0; i < sums.__capacity; ++i)
      if (uint position = sums.__position(i); position < m * n)
        sums.__slots[i] = D((accumulates ? Sum(sums.__slots[i]) : Sum(0)) +
                            product[position]);
  }

  template <typename Left, typename Right, typename T, typename E, typename K>
  MCEMM_INLINE void run(Left &left, Right &right,
                        metal::tensor<T, E, K> &destination) const {
    auto sums =
        get_destination_cooperative_tensor<Left, Right,
                                           metal::remove_addrspace_t<T>>();
    if (accumulates)
      sums.load(destination);
    run(left, right, sums);
    sums.store(destination);
  }
};

} // namespace mpp::tensor_ops

#endif
