// Builds the tables of skeleton_filter.h. Keys are collected first, so that each table is sized for the
// number of distinct ones. Short stems are assigned greedily to the eight Teddy buckets.
#pragma once

#include <array>
#include <cassert>
#include <cstdint>
#include <span>
#include <tuple>

#include "base/containers.h"
#include "engine/profanity/pattern.h"
#include "engine/profanity/skeleton_filter.h"

namespace wordfilter::match::profanity {

// For each index of a stem's prefix, a set of classes modulo 16.
using Fragment = std::array<uint16_t, std::tuple_size_v<Fragments>>;

class SkeletonFilterBuilder {
 public:
  using Symbols = std::span<const char32_t>;

  void add(const Pattern& pattern);
  // Fills the members below. The size of each table is a power of two.
  void finish();

  FilterTables tables{};
  Vector<uint32_t> bloom;
  Vector<uint32_t> keys;
  Vector<uint32_t> cjk_pairs;
  Vector<uint8_t> stem_sizes;

 private:
  struct BloomKey {
    uint32_t mixed;
    uint32_t followers;  // for the first word of a phrase, the classes that may begin the second; otherwise 0
  };

  void add_cjk(Symbols symbols, bool follows_other_script);
  bool add_without_leading_punctuation(Pattern pattern);
  void add_words(const Pattern& pattern, Symbols symbols);
  void add_repeats(const ClassString& word, bool begins_with_run);
  uint32_t add_later_words(const ClassString& first, Symbols rest, KeyFlags open_end);
  void add_stem(const ClassString& stem, KeyFlags flags);
  void add_affixes();
  void add_to_bloom(uint64_t key, uint32_t followers = 0) {
    append(bloom_keys_, {BloomFilter::mix_key(key), followers});
  }
  void add_key(uint64_t hash, KeyFlags flags) { append(flagged_keys_, (hash & ~uint64_t{0xFF}) | flags); }

  void write_bloom();
  void write_keys();
  void write_stem_sizes();
  void write_cjk_pairs();

  Vector<BloomKey> bloom_keys_;
  Vector<uint64_t> flagged_keys_;  // hashes, with the flags as their lowest byte
  Vector<std::pair<uint32_t, SizeSet>> stem_prefixes_;
  Vector<uint32_t> cjk_hashes_;
  Vector<Fragment> latin_fragments_, foreign_fragments_;
  AffixFlags affix_flags_ = 0;
};

// The right shift that reduces a 64-bit hash to a slot index. Precondition: `slot_count` is a power of two.
inline unsigned get_hash_shift(std::size_t slot_count) {
  assert(std::has_single_bit(slot_count));
  return 64 - std::countr_zero(slot_count);
}

}  // namespace wordfilter::match::profanity
