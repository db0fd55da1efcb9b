// Locale-independent ASCII character classes, for one byte and for eight at once (SWAR).
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace wordfilter::text {

constexpr bool is_ascii(char byte) { return static_cast<uint8_t>(byte) < 0x80; }
constexpr bool is_ascii_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
constexpr bool is_ascii_upper(char byte) { return byte >= 'A' && byte <= 'Z'; }
constexpr bool is_ascii_letter(char byte) { return is_ascii_lower(static_cast<char>(byte | 0x20)); }
constexpr bool is_ascii_digit(char byte) { return byte >= '0' && byte <= '9'; }
constexpr bool is_ascii_alphanumeric(char byte) { return is_ascii_letter(byte) || is_ascii_digit(byte); }
constexpr bool is_ascii_punctuation(char byte) {
  return byte > ' ' && byte < 0x7F && !is_ascii_alphanumeric(byte);
}
constexpr bool is_space_or_control(char byte) { return static_cast<uint8_t>(byte) <= ' '; }
// Inlines to a few comparisons, whereas the library's search for a byte calls memchr.
constexpr bool is_one_of(char byte, std::string_view bytes) {
  for (const char candidate : bytes) {
    if (candidate == byte) return true;
  }
  return false;
}
constexpr char to_ascii_lower(char byte) {
  return is_ascii_upper(byte) ? static_cast<char>(byte | 0x20) : byte;
}

// Below, `bytes` holds eight bytes in little-endian order: the first is in the lowest bits.

constexpr uint64_t broadcast_byte(uint8_t byte) { return byte * uint64_t{0x0101010101010101}; }

// Sets the top bit of the first zero byte, and possibly of later bytes. Returns 0 if no byte is zero.
constexpr uint64_t flag_zero_bytes(uint64_t bytes) {
  return (bytes - broadcast_byte(1)) & ~bytes & broadcast_byte(0x80);
}

// Clears the bytes after the first zero byte.
constexpr uint64_t clear_after_zero(uint64_t bytes) {
  return bytes & (flag_zero_bytes(bytes) ^ (flag_zero_bytes(bytes) - 1));
}

// Returns the eight bytes at `offset`, zero-filled past the end of `text`.
inline uint64_t load_u64_at(std::string_view text, std::size_t offset) {
  assert(offset <= text.size());
  if (text.size() < 8) [[unlikely]] {
    uint64_t bytes = 0;
    text.copy(reinterpret_cast<char*>(&bytes), sizeof bytes, offset);
    return bytes;
  }
  // Two half shifts, since one of 64 bits is undefined.
  const std::size_t start = std::min(offset, text.size() - 8), half_shift = 4 * (offset - start);
  return load<uint64_t>(text.data() + start) >> half_shift >> half_shift;
}

// Returns the eight bytes before `offset` in reverse order, zero-filled before the start of `text`.
inline uint64_t load_u64_before(std::string_view text, std::size_t offset) {
  const std::size_t start = std::max<std::size_t>(offset, 8) - 8, half_shift = 4 * (start + 8 - offset);
  return std::byteswap(load_u64_at(text, start)) >> half_shift >> half_shift;
}

// Returns the length of the run of ASCII letters that starts `bytes`. Branch-free.
inline std::size_t count_leading_letters(uint64_t bytes) {
  const uint64_t lower = (bytes | broadcast_byte(0x20)) & broadcast_byte(0x7F);
  const uint64_t letters =
      (lower + broadcast_byte(0x80 - 'a')) & ~(lower + broadcast_byte(0x7F - 'z')) & ~bytes;
  return std::countr_zero(~letters & broadcast_byte(0x80)) / 8;
}

}  // namespace wordfilter::text
