// SIMD prefilters that find the offsets in a text at which a name may start: by capitals or, in scripts
// without case, by byte patterns. Both have false positives.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/containers.h"

namespace wordfilter::match::names {

// Finds the words that may start with a capital. Each result is byte offsets in ascending order.
class CapitalFinder {
 public:
  // In the Latin, Greek, Cyrillic and Armenian scripts. Outside ASCII, it includes some lower-case letters.
  std::span<const uint32_t> all;
  // The capitals whose word directly follows a capitalised word: John F. Kennedy has two. Here a word ends at
  // a space, or at a full stop before a capital.
  std::span<const uint32_t> consecutive;
  // Occurrences of بن ("son of"), which mark a name in Arabic.
  std::span<const uint32_t> patronymic_markers;

  void find(std::string_view text);

  using Buffers = std::array<Vector<uint32_t>, 3>;

 private:
  Buffers buffers_;
};

// Hyperscan's Teddy. Patterns are distributed over eight buckets. For each position in a pattern, two tables
// map a byte's high and low nibble to the buckets that allow it. One shuffle looks up a vector of bytes.
class TeddyPrefilter {
 public:
  static constexpr std::size_t kBucketCount = 8;
  static constexpr std::size_t kPatternLength = 6;  // later bytes of a pattern are ignored

  // Allows the bytes from `first` to `last` at a position.
  constexpr void allow(std::size_t bucket, std::size_t position, uint8_t first, uint8_t last) {
    if (position >= kPatternLength) return;
    for (unsigned byte = first; byte <= last; ++byte) {
      tables_[position].high[byte >> 4] |= 1U << bucket;
      tables_[position].low[byte & 15] |= 1U << bucket;
    }
  }
  constexpr void allow(std::size_t bucket, std::size_t position, std::string_view bytes) {
    for (const char byte : bytes) allow(bucket, position++, byte, byte);
  }
  // Allows each of these characters, which have two bytes each.
  constexpr void allow_each_char(std::size_t bucket, std::size_t position, std::string_view chars) {
    for (; !chars.empty(); chars.remove_prefix(2)) allow(bucket, position, chars.substr(0, 2));
  }
  // Ends a pattern before this position.
  constexpr void end_pattern(std::size_t bucket, std::size_t position) {
    for (; position < kPatternLength; ++position) {
      for (uint8_t& buckets : tables_[position].high) buckets |= 1U << bucket;
      for (uint8_t& buckets : tables_[position].low) buckets |= 1U << bucket;
    }
  }

  // Replaces `offsets` with the offsets, in order.
  void find(std::string_view text, Vector<uint32_t>& offsets) const;

  struct Table {
    std::array<uint8_t, 16> high;
    std::array<uint8_t, 16> low;
  };
  using Tables = std::array<Table, kPatternLength>;

 private:
  Tables tables_{};
};

}  // namespace wordfilter::match::names
