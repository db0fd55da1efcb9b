// A blocked Bloom filter over sequences of words or characters, and its builder.
//
// A hash selects one 32-bit word, and a bit in each of its bytes. That word answers two queries: may a key
// end with this sequence, and may a longer key start with it? There are false positives, but no false
// negatives. At two bytes a key, the filter stays in the cache. bloom_prefilter_simd.h probes a vector of
// hashes at a time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/bytes.h"
#include "index/sections.h"

namespace wordfilter::match {

// 32 bits, so that a SIMD vector holds many. Hashes are stored only in images, so the function may change.
using Hash = uint32_t;

inline constexpr Hash kHashSeed = 0x2545F491;
inline constexpr Hash kHashMultiplier = 0x9E3779B1;

// Appends a word or character to a sequence's hash. The high bits of the result are the best mixed.
inline Hash extend_hash(Hash sequence_hash, Hash element_hash) {
  return (sequence_hash + element_hash) * kHashMultiplier;
}

// Maps `hash` to [0, count) by its high bits.
inline uint32_t reduce_hash(Hash hash, std::size_t count) { return uint64_t{hash} * count >> 32; }

class BloomPrefilter {
 public:
  static constexpr uint32_t kBitMultiplier = 0x85EBCA6B;
  static constexpr int kBitIndexShift = 5;
  static constexpr uint32_t kBitIndexMask = 0x07070707;
  static constexpr int kContinueRotation = 11;
  // The word count is 9 to 16 times a power of two, so that a 32-bit multiplication computes a word index.
  static constexpr int kFactorBits = 4;

  // Two bytes a key give under 1% false positives. A small filter gets sixteen. An empty one has one word, so
  // that it can be probed.
  static std::size_t get_word_count(std::size_t key_count) {
    constexpr std::size_t kSmallFilterWords = 4096, kMaxWordCount = 1 << 28;
    const std::size_t count =
        std::clamp(key_count / 2, std::min(4 * key_count, kSmallFilterWords), kMaxWordCount);
    return key_count == 0 ? 1 : (((count - 1) >> get_size_exponent(count)) + 1) << get_size_exponent(count);
  }

  explicit BloomPrefilter(std::span<const uint32_t> filter_words)
      : words(filter_words.data()),
        factor(filter_words.size() >> get_size_exponent(filter_words.size())),
        shift(32 - kFactorBits - get_size_exponent(filter_words.size())) {}

  // One bit in each byte, which SIMD code computes with one shuffle.
  static uint32_t get_end_bits(Hash hash) {
    const uint32_t bit_indexes = hash * kBitMultiplier >> kBitIndexShift & kBitIndexMask;
    return 1U << (bit_indexes & 31) | 1U << 8 << (bit_indexes >> 8 & 31) |
           1U << 16 << (bit_indexes >> 16 & 31) | 1U << 24 << (bit_indexes >> 24);
  }
  static uint32_t get_continue_bits(Hash hash) { return std::rotr(get_end_bits(hash), kContinueRotation); }

  struct ProbeResult {
    bool may_end() const { return (bits & ~word) == 0; }
    bool may_continue() const { return (std::rotr(bits, kContinueRotation) & ~word) == 0; }

    uint32_t word;
    uint32_t bits;
  };

  uint32_t get_word_index(Hash hash) const { return (hash >> kFactorBits) * factor >> shift; }
  ProbeResult probe(Hash hash) const { return {words[get_word_index(hash)], get_end_bits(hash)}; }

  const uint32_t* words;
  uint32_t factor;
  int shift;

 private:
  static int get_size_exponent(std::size_t word_count) {
    return std::max<int>(std::bit_width(std::max<std::size_t>(word_count, 1) - 1), kFactorBits) - kFactorBits;
  }
};

// Calls `visit(item, get_address(item))` for each item, prefetching the addresses of later items.
template <class Item, class GetAddress, class Visit>
void for_each_prefetched(const Vector<Item>& items, GetAddress get_address, Visit visit) {
  constexpr std::size_t kPrefetchDistance = 32;
  for (std::size_t index = 0; index < items.size(); ++index) {
    poll_interrupts(index);
    if (index + kPrefetchDistance < items.size()) prefetch(get_address(items[index + kPrefetchDistance]));
    visit(items[index], get_address(items[index]));
  }
}

class BloomPrefilterBuilder {
 public:
  void add_end(Hash hash) { add_bits(hash, BloomPrefilter::get_end_bits(hash)); }
  void add_continuation(Hash hash) { add_bits(hash, BloomPrefilter::get_continue_bits(hash)); }
  // Sets `bits` in the word that `hash` selects.
  void add_bits(Hash hash, uint32_t bits) { append(keys_, {hash, bits}); }

  std::size_t bytes() const { return get_section_size<uint32_t>(word_count()); }

  void write(Vector<char>& image) const {
    const std::span<uint32_t> words = append_section<uint32_t>(image, word_count());
    for_each_prefetched(
        keys_,
        [words, filter = BloomPrefilter(words)](Key key) { return &words[filter.get_word_index(key.hash)]; },
        [](Key key, uint32_t* word) { *word |= key.bits; });
  }

 private:
  struct Key {
    Hash hash;
    uint32_t bits;
  };

  std::size_t word_count() const { return BloomPrefilter::get_word_count(keys_.size()); }

  Vector<Key> keys_;
};

}  // namespace wordfilter::match
