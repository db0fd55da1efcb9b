// Containers that allocate from `host.memory`, so that a backend's memory contexts account for them.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/container/vector.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/host.h"

namespace wordfilter {

template <class T>
struct HostAllocator {
  using value_type = T;

  HostAllocator() = default;
  template <class Other>
  HostAllocator(const HostAllocator<Other>& /*other*/) {}  // NOLINT(google-explicit-constructor)

  // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer
  T* allocate(std::size_t count) {
    static_assert(alignof(T) <= 8, "PostgreSQL 15 aligns to 8 bytes only");
    return static_cast<T*>(host.memory->allocate(count * sizeof(T), alignof(T)));
  }
  void deallocate(T* block, std::size_t count) {
    host.memory->deallocate(block, count * sizeof(T), alignof(T));
  }
  // NOLINTEND(bugprone-sizeof-expression)

  friend bool operator==(HostAllocator /*left*/, HostAllocator /*right*/) { return true; }
};

template <class T>
using Vector = boost::container::vector<T, HostAllocator<T>>;

template <class T, std::size_t InlineCount>
using SmallVector = boost::container::small_vector<T, InlineCount, HostAllocator<T>>;

template <class Char>
using BasicString = std::basic_string<Char, std::char_traits<Char>, HostAllocator<Char>>;
using String = BasicString<char>;

// `vector.reserve(capacity)` that polls for interrupts while it moves the elements.
template <class AnyVector>
[[gnu::noinline]] void reserve_interruptible(AnyVector& vector, std::size_t capacity) {
  using T = typename AnyVector::value_type;
  constexpr std::size_t kChunkSize = kBytesBetweenPolls / sizeof(T);
  if constexpr (std::is_trivially_copyable_v<T>) {
    if (vector.size() > kChunkSize && capacity > vector.capacity()) {
      AnyVector larger;
      larger.reserve(capacity);
      for (; larger.size() < vector.size(); poll_interrupts()) {
        const T* next = vector.data() + larger.size();
        larger.insert(larger.end(), next, next + std::min(kChunkSize, vector.size() - larger.size()));
      }
      vector = std::move(larger);
    }
  }
  vector.reserve(capacity);
}

// push_back for inner loops and long vectors: growth is out of line and interruptible.
template <class AnyVector>
[[gnu::always_inline]] inline void append(AnyVector& vector, const typename AnyVector::value_type& value) {
  if (vector.size() == vector.capacity()) [[unlikely]]
    reserve_interruptible(vector, 2 * vector.size() + 16);
  vector.stable_emplace_back(value);
}

// Grows `array` to at least `size` elements, preserving its contents. New elements are uninitialized.
template <class T>
[[gnu::always_inline]] inline T* ensure_size(Vector<T>& array, std::size_t size) {
  if (size > array.size()) [[unlikely]] {
    [&]() __attribute__((noinline)) {
      const std::size_t new_size = size + size / 4;
      if (new_size > array.capacity())
        reserve_interruptible(array, std::max(new_size, array.capacity() * 3 / 2));
      array.resize(new_size, boost::container::default_init);
    }();
  }
  return array.data();
}

// Boost's iterators do not model std::contiguous_iterator, so std::span cannot convert from its containers.
template <class Container>
auto as_span(Container& container) {
  return std::span(container.data(), container.size());
}

// `vector.resize(count, uninitialized)` does not initialize the new elements.
inline constexpr boost::container::default_init_t uninitialized{};

inline constexpr std::size_t kCacheLine = 64;

// A reusable array for inner loops, which write through a pointer and track the size themselves. It is
// aligned to a cache line, since SIMD loads that cross a line or a page are slow.
template <class T>
class AlignedBuffer {
 public:
  AlignedBuffer() = default;
  AlignedBuffer(AlignedBuffer&& other) noexcept { *this = std::move(other); }
  AlignedBuffer& operator=(AlignedBuffer&& other) noexcept {
    storage_.swap(other.storage_);
    std::swap(elements_, other.elements_);
    return *this;
  }

  // Ensures capacity for `count` elements. Only the first `preserved_count` keep their values.
  T* reserve(std::size_t count, std::size_t preserved_count = 0) {
    if (count > elements_.size()) [[unlikely]]
      grow(count + count / 4, preserved_count);
    return data();
  }

  T* data() { return elements_.data(); }
  const T* data() const { return elements_.data(); }
  T& operator[](std::size_t index) { return elements_[index]; }
  const T& operator[](std::size_t index) const { return elements_[index]; }

 private:
  [[gnu::noinline]] void grow(std::size_t count, std::size_t preserved_count) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (preserved_count == 0) *this = AlignedBuffer();
    Vector<char> larger(count * sizeof(T) + kCacheLine, uninitialized);
    T* const first =
        reinterpret_cast<T*>(larger.data() + -reinterpret_cast<uintptr_t>(larger.data()) % kCacheLine);
    std::copy_n(data(), preserved_count, first);
    storage_.swap(larger);
    elements_ = {first, count};
  }

  Vector<char> storage_;
  std::span<T> elements_;
};

}  // namespace wordfilter
