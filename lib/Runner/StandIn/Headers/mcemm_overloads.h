//===- mcemm_overloads.h - From a function on scalars to one on vectors ---===//

#pragma once

namespace __mcemm {
/// The first vector among the types, unpacked. There is none among scalars.
template <typename... T>
struct FirstVector {};
template <typename T, typename... Rest>
struct FirstVector<T, Rest...> : FirstVector<Rest...> {};
template <typename T, int N, bool Packed, typename... Rest>
struct FirstVector<vec<T, N, Packed>, Rest...> {
  using type = vec<T, N>;
};

template <typename V, typename T>
MCEMM_INLINE constexpr V implicitly(T value) {
  return value;
}
} // namespace __mcemm

/// Adds to the scalar overloads of `name` one that takes vectors of one type,
/// among which scalars may stand.
#define MCEMM_ELEMENTWISE(name)                                                \
  template <typename... A,                                                     \
            typename V = typename __mcemm::FirstVector<A...>::type>            \
  MCEMM_INLINE auto name(A... a) {                                             \
    auto scalar = [](auto... x) { return name(x...); };                        \
    return __mcemm::map<decltype(scalar(__mcemm::implicitly<V>(a).x...)),      \
                        __mcemm::Shape<V>::size>(                              \
        scalar, __mcemm::implicitly<V>(a)...);                                 \
  }
