// A static map from words to 64-bit values, which the programs in tools/ generate from data/.
//
// It is a cuckoo hash table that stores each word's 64-bit hash instead of the word. A lookup reads both
// candidate slots and takes no branch, which matters because the words of a text hit about as often as they
// miss. The slots hold no pointers, so loading the library does not touch them.
#pragma once

#include <unicode/uchar.h>

#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "text/ascii.h"
#include "text/utf8.h"

namespace wordfilter::text {

// An incremental, case-insensitive hash of an unfolded word.
class WordHash {
 public:
  WordHash() = default;
  explicit WordHash(std::string_view word) {
    for (std::size_t offset = 0; offset < word.size();) add(read_next_char(word, offset));
  }

  // Equals the hash of the first `length` of `bytes`, which must be ASCII letters.
  static WordHash from_ascii_letters(uint64_t bytes, std::size_t length) {
    assert(length >= 1 && length <= 8);
    WordHash hash;
    hash.state_ = std::byteswap(bytes | broadcast_byte(0x20)) >> (64 - 8 * length);
    return hash;
  }

  // The state of up to eight ASCII characters is their concatenation.
  void add(char32_t code) {
    const uint64_t lower = code < 0x80 ? to_ascii_lower(static_cast<char>(code))
                                       : u_tolower(static_cast<UChar32>(code)) * 0xC2B2AE3D27D4EB4F;
    state_ = (state_ << 8) + (state_ >> 56) * 0xD6E8FEB86659FD93 + lower;
  }

  // The high bits are the best mixed.
  uint64_t value() const { return (state_ ^ state_ >> 32) * 0x9E3779B97F4A7C15; }

 private:
  uint64_t state_ = 0;
};

// The keys of one table are either all unfolded (WordHash) or all folded (UTF-16 symbols).
struct WordTable {
  struct alignas(16) Slot {
    uint64_t hash;
    uint64_t value;  // 0 in an empty slot
  };

  static constexpr uint64_t hash(std::u16string_view folded_word) {
    uint64_t hash = folded_word.size();
    for (const char16_t symbol : folded_word) hash = (std::rotl(hash, 29) + symbol) * 0x9E3779B97F4A7C15;
    return hash;
  }

  // Returns the indexes of the two slots that may hold `hash`.
  static constexpr std::array<std::size_t, 2> get_candidate_slots(uint64_t hash, std::size_t slot_count) {
    return {(hash >> 32) * slot_count >> 32, (hash * 0xA0761D6478BD642F >> 32) * slot_count >> 32};
  }

  // All three return 0 for an absent word.
  uint64_t find_value(uint64_t hash) const {
    const auto [first, second] = get_candidate_slots(hash, slots.size());
    return (slots[first].value & -uint64_t{slots[first].hash == hash}) |
           (slots[second].value & -uint64_t{slots[second].hash == hash});
  }
  uint64_t operator[](WordHash word) const { return find_value(word.value()); }
  uint64_t operator[](std::u16string_view folded_word) const { return find_value(hash(folded_word)); }

  std::span<const Slot> slots;
};

}  // namespace wordfilter::text
