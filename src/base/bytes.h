// Primitives on raw bytes: ranges, unaligned access, bit masks, hashing and varints.
#pragma once

#ifndef NDEBUG
// At -Og, GCC cannot inline the functions that xxHash calls through pointers.
#define XXH_NO_INLINE_HINTS 1
#endif
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace wordfilter {

// The half-open range [begin, end) of byte offsets into a text. Texts are under 1 GiB.
struct ByteRange {
  uint32_t begin;
  uint32_t end;

  std::size_t size() const { return end - begin; }
  // Precondition: the range lies within `text`.
  std::string_view slice(std::string_view text) const { return {text.data() + begin, size()}; }

  friend bool operator==(ByteRange, ByteRange) = default;
};

template <class T>
T load(const void* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

template <class T>
void store(void* destination, T value) {
  std::memcpy(destination, &value, sizeof value);
}

inline void prefetch(const void* address) {
  __builtin_prefetch(address);
  // GCC treats a function that only prefetches as free of side effects, and removes the calls to it.
  asm volatile("");
}

// Returns a mask of the lowest min(`bit_count`, 64) bits.
inline uint64_t make_low_mask(std::size_t bit_count) {
  return bit_count < 64 ? (uint64_t{1} << bit_count) - 1 : ~uint64_t{0};
}

// Calls `visit(index)` for each set bit of `bitmap`. Its last word must be zero beyond `bit_count`.
template <class Visit>
[[gnu::always_inline]] inline void for_each_set_bit(const uint64_t* bitmap, std::size_t bit_count,
                                                    Visit visit) {
  for (std::size_t first = 0; first < bit_count; first += 64) {
    for (uint64_t bits = bitmap[first / 64]; bits != 0; bits &= bits - 1)
      visit(first + std::countr_zero(bits));
  }
}

inline uint64_t hash_bytes(std::string_view bytes, uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

// Varints are unsigned LEB128. The functions that write return the end of their output, and those that read
// advance `in`. Neither checks bounds.
inline constexpr std::size_t kMaxVarintSize = 5;

inline char* write_varint(char* out, uint32_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

inline uint32_t read_varint(const char*& in) {
  uint32_t value = static_cast<uint8_t>(*in++);
  if (value < 0x80) [[likely]]
    return value;
  value &= 0x7F;
  for (unsigned shift = 7;; shift += 7) {
    const uint32_t byte = static_cast<uint8_t>(*in++);
    value |= (byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
}

// A counted string is its size as a varint, then its bytes.
inline char* write_counted(char* out, std::string_view bytes) {
  out = write_varint(out, static_cast<uint32_t>(bytes.size()));
  return out + bytes.copy(out, bytes.size());
}

template <class Buffer>
void append_counted(Buffer& buffer, std::string_view bytes) {
  char size[kMaxVarintSize];
  buffer.insert(buffer.end(), size, write_varint(size, static_cast<uint32_t>(bytes.size())));
  buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

inline std::string_view read_counted(const char*& in) {
  const uint32_t size = read_varint(in);
  in += size;
  return {in - size, size};
}

}  // namespace wordfilter
