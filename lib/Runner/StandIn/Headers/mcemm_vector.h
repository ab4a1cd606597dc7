//===- mcemm_vector.h - Metal's vectors -----------------------------------===//
//
// They are classes because clang's own vectors have no constructors, and cast
// by bits where Metal's convert. Everything takes vectors by value, so a vector
// in memory is read in one access of its full size and alignment.
//
//===----------------------------------------------------------------------===//

#pragma once

namespace metal {
template <typename T, int N, bool Packed = false>
struct vec;
template <typename T, int N>
using packed_vec = vec<T, N, true>;
} // namespace metal

namespace __mcemm {
using metal::vec;

template <bool Condition, typename T = int>
struct EnableIf {};
template <typename T>
struct EnableIf<true, T> {
  using type = T;
};
template <bool Condition, typename T = int>
using If = typename EnableIf<Condition, T>::type;

/// Scalars count as vectors of one.
template <typename T>
struct Shape {
  using Element = T;
  static constexpr int size = __is_arithmetic(T) || __is_enum(T);
};
template <typename T, int N, bool Packed>
struct Shape<vec<T, N, Packed>> {
  using Element = T;
  static constexpr int size = N;
};
template <typename T>
using Element = typename Shape<T>::Element;

template <typename T>
MCEMM_INLINE constexpr Element<T> get(T value, int i) {
  if constexpr (Shape<T>::size == 1)
    return value;
  else if constexpr (Shape<T>::size == 2)
    return i == 0 ? value.x : value.y;
  else if constexpr (Shape<T>::size == 3)
    return i == 0 ? value.x : i == 1 ? value.y : value.z;
  else
    return i == 0 ? value.x : i == 1 ? value.y : i == 2 ? value.z : value.w;
}

/// Element `I` of all the arguments laid end to end.
template <int I, typename First, typename... Rest>
MCEMM_INLINE constexpr auto pick(First first, Rest... rest) {
  if constexpr (I >= Shape<First>::size)
    return pick<I - Shape<First>::size>(rest...);
  else if constexpr (Shape<First>::size == 1)
    return first;
  else
    return get(first, I);
}

template <typename T, int N>
struct Fields;
template <typename T>
struct Fields<T, 2> {
  T x, y;
};
template <typename T>
struct Fields<T, 3> {
  T x, y, z;
};
template <typename T>
struct Fields<T, 4> {
  T x, y, z, w;
};

// A braced list of `expression(field)` for each field of a vector of N.
#define MCEMM_RETURN_EACH(N, expression)                                       \
  if constexpr (N == 2)                                                        \
    return {expression(x), expression(y)};                                     \
  else if constexpr (N == 3)                                                   \
    return {expression(x), expression(y), expression(z)};                      \
  else                                                                         \
    return {expression(x), expression(y), expression(z), expression(w)};

template <typename T, int N, typename From>
MCEMM_INLINE constexpr Fields<T, N> convert(From from) {
  if constexpr (Shape<From>::size == 1) {
#define MCEMM_FIELD(field) T(from)
    MCEMM_RETURN_EACH(N, MCEMM_FIELD)
#undef MCEMM_FIELD
  } else {
#define MCEMM_FIELD(field) T(from.field)
    MCEMM_RETURN_EACH(N, MCEMM_FIELD)
#undef MCEMM_FIELD
  }
}

template <typename T, int N, typename... Parts>
MCEMM_INLINE constexpr Fields<T, N> join(Parts... parts) {
  static_assert(
      !__is_same(T, __bf16) ||
          (... && (__is_same(Element<Parts>, T) || __is_integral(Parts))),
      "Metal has no implicit conversion to bfloat");
  if constexpr (sizeof...(Parts) == N)
    return {T(parts)...};
  else if constexpr (N == 3)
    return {T(pick<0>(parts...)), T(pick<1>(parts...)), T(pick<2>(parts...))};
  else
    return {T(pick<0>(parts...)), T(pick<1>(parts...)), T(pick<2>(parts...)),
            T(pick<3>(parts...))};
}

/// The vector of `function` applied to each element of the arguments.
template <typename R, int N, typename Function, typename... Vectors>
MCEMM_INLINE constexpr vec<R, N> map(Function function, Vectors... vectors) {
#define MCEMM_FIELD(field) R(function(vectors.field...))
  MCEMM_RETURN_EACH(N, MCEMM_FIELD)
#undef MCEMM_FIELD
}
#undef MCEMM_RETURN_EACH

/// Shared by packed and plain vectors, so that the two mix. The operators are
/// not templates, so scalars convert to vectors and other vectors do not.
template <typename T, int N>
struct Operators {
  using V = vec<T, N>;

#define MCEMM_BINARY(R, op)                                                    \
  friend MCEMM_INLINE constexpr vec<R, N> operator op(V a, V b) {              \
    return map<R, N>([](T x, T y) { return x op y; }, a, b);                   \
  }
#define MCEMM_UNARY(R, op)                                                     \
  friend MCEMM_INLINE constexpr vec<R, N> operator op(V a) {                   \
    return map<R, N>([](T x) { return op x; }, a);                             \
  }
  MCEMM_BINARY(T, +)
  MCEMM_BINARY(T, -)
  MCEMM_BINARY(T, *)
  MCEMM_BINARY(T, /)
  MCEMM_BINARY(T, %)
  MCEMM_BINARY(T, &)
  MCEMM_BINARY(T, |)
  MCEMM_BINARY(T, ^)
  MCEMM_BINARY(T, <<)
  MCEMM_BINARY(T, >>)
  MCEMM_BINARY(bool, ==)
  MCEMM_BINARY(bool, !=)
  MCEMM_BINARY(bool, <)
  MCEMM_BINARY(bool, <=)
  MCEMM_BINARY(bool, >)
  MCEMM_BINARY(bool, >=)
  MCEMM_BINARY(bool, &&)
  MCEMM_BINARY(bool, ||)
  MCEMM_UNARY(T, +)
  MCEMM_UNARY(T, -)
  MCEMM_UNARY(T, ~)
  MCEMM_UNARY(bool, !)
#undef MCEMM_BINARY
#undef MCEMM_UNARY
};

/// C++ finds no common type for a class that is const in device memory and the
/// same class in a variable, unless that is const too. So the front end writes
/// `c ? (Arm(), a) : b`, which changes `a` only if it is a vector.
enum class Arm {};
template <typename T, int N, bool Packed>
MCEMM_INLINE constexpr const vec<T, N, Packed> operator,(Arm,
                                                         vec<T, N, Packed> a) {
  return a;
}

/// Returns `index`. The CPU device reports one that is not below `size`.
extern "C" MCEMM_INLINE constexpr long __mcemm_check_index(long index,
                                                           long size) {
  return index;
}
} // namespace __mcemm

template <typename T, int N, bool Packed>
struct alignas(sizeof(T) * (Packed   ? 1
                            : N == 3 ? 4
                                     : N)) metal::vec
    : __mcemm::Fields<T, N>,
      __mcemm::Operators<T, N> {
  using __Fields = __mcemm::Fields<T, N>;

  vec() = default;
  MCEMM_INLINE constexpr vec(T scalar)
      : __Fields(__mcemm::convert<T, N>(scalar)) {}
  template <bool P, __mcemm::If<P != Packed> = 0>
  MCEMM_INLINE constexpr vec(vec<T, N, P> other)
      : __Fields(__mcemm::convert<T, N>(other)) {}
  template <typename U, __mcemm::If<__mcemm::Shape<U>::size == 1> = 0>
  MCEMM_INLINE constexpr explicit vec(U scalar)
      : __Fields(__mcemm::convert<T, N>(scalar)) {}
  template <typename U, bool P, __mcemm::If<!__is_same(U, T)> = 0>
  MCEMM_INLINE constexpr explicit vec(vec<U, N, P> other)
      : __Fields(__mcemm::convert<T, N>(other)) {}
  template <typename... Parts,
            __mcemm::If<(sizeof...(Parts) > 1) &&
                        (0 + ... + __mcemm::Shape<Parts>::size) == N> = 0>
  MCEMM_INLINE constexpr vec(Parts... parts)
      : __Fields(__mcemm::join<T, N>(parts...)) {}

  MCEMM_INLINE constexpr T &operator[](long i) {
    return (&this->x)[__mcemm::__mcemm_check_index(i, N)];
  }
  MCEMM_INLINE constexpr const T &operator[](long i) const {
    return (&this->x)[__mcemm::__mcemm_check_index(i, N)];
  }

#define MCEMM_ASSIGN(op)                                                       \
  MCEMM_INLINE constexpr vec &operator op## = (vec<T, N> other) {              \
    return *this = vec<T, N>(*this) op other;                                  \
  }
  MCEMM_ASSIGN(+)
  MCEMM_ASSIGN(-)
  MCEMM_ASSIGN(*)
  MCEMM_ASSIGN(/)
  MCEMM_ASSIGN(%)
  MCEMM_ASSIGN(&)
  MCEMM_ASSIGN(|)
  MCEMM_ASSIGN(^)
  MCEMM_ASSIGN(<<)
  MCEMM_ASSIGN(>>)
#undef MCEMM_ASSIGN

  template <int... I>
  MCEMM_INLINE constexpr auto __swizzle() const {
    static_assert((... && (I < N)), "the vector has no such component");
    vec self = *this;
    if constexpr (sizeof...(I) == 1)
      return __mcemm::get(self, I...);
    else
      return vec<T, sizeof...(I)>(__mcemm::get(self, I)...);
  }
  template <int... I, typename V>
  MCEMM_INLINE void __scatter(V value) {
    static_assert((... && (I < N)), "the vector has no such component");
    int from = 0;
    (((&this->x)[I] = __mcemm::get(value, from++)), ...);
  }
  // There are 676 swizzles. The front end declares here those that occur.
  __mcemm_swizzles
};

#define MCEMM_VECTORS(T)                                                       \
  typedef metal::vec<T, 2> T##2;                                               \
  typedef metal::vec<T, 3> T##3;                                               \
  typedef metal::vec<T, 4> T##4;                                               \
  typedef struct __reserved_##T##8 T##8;                                       \
  typedef struct __reserved_##T##16 T##16;
#define MCEMM_PACKED_VECTORS(T)                                                \
  MCEMM_VECTORS(T)                                                             \
  typedef metal::packed_vec<T, 2> packed_##T##2;                               \
  typedef metal::packed_vec<T, 3> packed_##T##3;                               \
  typedef metal::packed_vec<T, 4> packed_##T##4;
MCEMM_VECTORS(bool)
MCEMM_PACKED_VECTORS(char)
MCEMM_PACKED_VECTORS(uchar)
MCEMM_PACKED_VECTORS(short)
MCEMM_PACKED_VECTORS(ushort)
MCEMM_PACKED_VECTORS(int)
MCEMM_PACKED_VECTORS(uint)
MCEMM_PACKED_VECTORS(long)
MCEMM_PACKED_VECTORS(ulong)
MCEMM_PACKED_VECTORS(half)
MCEMM_PACKED_VECTORS(float)
#ifdef __HAVE_BFLOAT__
MCEMM_PACKED_VECTORS(bfloat)
#endif
#undef MCEMM_VECTORS
#undef MCEMM_PACKED_VECTORS
