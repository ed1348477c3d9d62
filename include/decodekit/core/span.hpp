// One-dimensional views. No view owns or checks anything: the launchers do the checking.
#pragma once

#include <type_traits>

#include "decodekit/core/integers.hpp"

namespace decodekit {

/// A size of any integer type, so that braces take `size_t` without a narrowing error.
struct Extent {
  template <class Integer, std::enable_if_t<std::is_convertible_v<Integer, int64_t>, int> = 0>
  constexpr Extent(Integer size) : value(static_cast<int64_t>(size)) {
    static_assert(!std::is_floating_point_v<Integer>, "decodekit: a size must be an integer");
  }

  int64_t value;
};

/// Consecutive elements in the queue's memory.
template <class T>
struct Span {
  constexpr Span(T* first, Extent count) : data(first), size(count.value) {}

  T* data;
  int64_t size;
};

/// Row indices or row pointers in host memory. The call takes a copy, so the list may be reused
/// at once, and a captured graph never reads it again.
template <class T>
struct HostList {
  constexpr HostList(const T* first, Extent count) : data(first), size(count.value) {}

  const T* data;
  int64_t size;
};

namespace detail {

/// Where a list would start if `element` were its number `i`.
template <class T>
const T* rewound(const T* element, uint32_t i) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave an array
  return reinterpret_cast<const T*>(address_of(element) - i * sizeof(T));
}

template <class T>
inline constexpr bool kIsIndex =
    std::is_integral_v<T> && std::is_signed_v<T> && (sizeof(T) == 4 || sizeof(T) == 8);

template <class T>
inline constexpr bool kIsWord = std::is_integral_v<T> && sizeof(T) == 4;

template <class Index>
IntArray int_array(const Index* data) {
  static_assert(kIsIndex<Index>, "decodekit: indices, steps and counts must be int32 or int64");
  if constexpr (sizeof(Index) == 4) {
    return {reinterpret_cast<const int32_t*>(data), nullptr};
  } else {
    return {nullptr, reinterpret_cast<const int64_t*>(data)};
  }
}

template <class Index>
IntOutput int_output(Index* data) {
  static_assert(kIsIndex<Index> && !std::is_const_v<Index>,
                "decodekit: tokens and counts are written as int32 or int64, and cannot be const");
  if constexpr (sizeof(Index) == 4) {
    return {reinterpret_cast<int32_t*>(data), nullptr};
  } else {
    return {nullptr, reinterpret_cast<int64_t*>(data)};
  }
}

/// What the checks need to know of an optional list, whatever its element type.
struct AnySpan {
  constexpr AnySpan() = default;

  template <class T>
  constexpr AnySpan(Span<T> span) : data(span.data), size(span.size), element_bytes(sizeof(T)) {}

  [[nodiscard]] constexpr bool given() const { return element_bytes != 0; }

  const void* data = nullptr;
  int64_t size = 0;
  int64_t element_bytes = 0;
};

}  // namespace detail
}  // namespace decodekit
