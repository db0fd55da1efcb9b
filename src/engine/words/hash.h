// Hashes words and phrases. A word is an array of text::get_letter_code()s, with eight readable bytes on
// either side.
//
// The Bloom filters use a hash of each word's first eight letters, which SIMD code computes without a branch.
// The hash table adds the remaining letters. With `inflect`, only a word's stem is hashed.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "base/bytes.h"
#include "index/bloom_prefilter.h"
#include "text/language/inflection.h"

namespace wordfilter::match::words {

// Only this many letters of a word are hashed.
inline constexpr std::size_t kMaxHashedLength = 512;

inline constexpr std::size_t kPrefixSize = sizeof(uint64_t);
inline constexpr auto kPrefixMasks = [] {
  std::array<uint64_t, kPrefixSize + 1> masks{};
  for (std::size_t size = 1; size < masks.size(); ++size) masks[size] = masks[size - 1] << 8 | 0xFF;
  return masks;
}();

inline constexpr Hash kMixMultiplier = 0xCC9E2D51;
inline constexpr int kMixShift = 15;

inline Hash mix_bits(Hash bits) {
  const Hash product = bits * kMixMultiplier;
  return product ^ product >> kMixShift;
}

// Hashes the first kPrefixSize letters of a word.
inline Hash hash_prefix(const uint8_t* letters, std::size_t size) {
  const uint64_t prefix = load<uint64_t>(letters) & kPrefixMasks[std::min(size, kPrefixSize)];
  return mix_bits(mix_bits(static_cast<Hash>(prefix)) + static_cast<Hash>(prefix >> 32));
}

// Appends a word's hash_prefix() to a phrase's hash. A phrase of one word has that word's hash.
inline Hash extend_phrase_hash(Hash phrase_hash, Hash word_hash) {
  return phrase_hash * kHashMultiplier + word_hash;
}

// Hashes the letters that hash_prefix() omits, so that phrases that differ only there get different table
// slots.
class SuffixHasher {
 public:
  void add(const uint8_t* letters, std::size_t size) {
    for (std::size_t offset = kPrefixSize; offset + kPrefixSize < size; offset += kPrefixSize)
      extend(load<uint64_t>(letters + offset));
    extend((load<uint64_t>(letters + size - kPrefixSize) & -static_cast<uint64_t>(size > kPrefixSize)) +
           size);
  }

  // Returns the phrase's hash for the hash table.
  Hash finish(Hash phrase_hash) const { return phrase_hash + static_cast<Hash>(bits_ >> 32); }

 private:
  void extend(uint64_t letters) { bits_ = (std::rotl(bits_, 29) + letters) * 0xA0761D6478BD642F; }

  uint64_t bits_ = 0;
};

// Removes a word's ending, so that an entry's forms share a few index keys.
//
// The stem is the word without its last few letters, if those occur in endings: Иванов, Иванова and Ивановым
// all give иванов. It need only be the same for texts and entries, since an entry is indexed under the stem
// of each of its forms: Лев also under льв.
class Stemmer {
 public:
  static constexpr std::ptrdiff_t kMaxEndingLength = 5;
  // With shorter stems, every pair of function words would be a hit.
  static constexpr std::ptrdiff_t kMinStemLength = 3;

  explicit Stemmer(text::LanguageSet languages) : is_enabled_(!languages.empty()) {
    languages.for_each([this](text::Language language) {
      for (const text::Symbol letter : text::get_suffix_letters(language)) {
        const uint8_t code = text::get_letter_code(letter);
        is_ending_letter_[code] = 1;
        ending_letter_bitmap_[code / 128 * 16 + code % 16] |= 1U << code / 16 % 8;
      }
    });
  }

  // Without a language, each word is its own stem.
  bool is_enabled() const { return is_enabled_; }

  // The letter codes that occur in endings, for SIMD lookup: code 16 * high + low is bit high % 8 of byte 16
  // * (high / 8) + low.
  const std::array<uint8_t, 32>& ending_letter_bitmap() const { return ending_letter_bitmap_; }

  // Returns how many letters of the word are hashed.
  std::size_t get_stem_length(const uint8_t* letters, std::size_t size) const {
    size = std::min(size, kMaxHashedLength);
    if (!is_enabled_) return size;
    const uint8_t* end = letters + size;
    unsigned in_ending = 1;
    auto stem = static_cast<std::ptrdiff_t>(size);
#pragma GCC unroll 8
    for (std::ptrdiff_t distance = 1; distance <= kMaxEndingLength; ++distance)
      stem -= in_ending &= is_ending_letter_[end[-distance]];
    return std::max(stem, std::min(static_cast<std::ptrdiff_t>(size), kMinStemLength));
  }

  // Equal for words that the index does not distinguish.
  Hash hash_word(const uint8_t* letters, std::size_t size) const {
    size = get_stem_length(letters, size);
    SuffixHasher tails;
    tails.add(letters, size);
    return tails.finish(hash_prefix(letters, size));
  }

 private:
  bool is_enabled_;
  std::array<uint8_t, 256> is_ending_letter_{};
  std::array<uint8_t, 32> ending_letter_bitmap_{};
};

}  // namespace wordfilter::match::words
