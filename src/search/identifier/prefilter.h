// A blocked Bloom filter that rules out nearly every substring of an identifier as an obfuscated entry.
//
// Its keys are rolling hashes of skeletons: lower-case letters with leetspeak decoded, and repeats and
// separators removed, so sh1iT and shit have the same one. It has false positives, but no false negatives.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/containers.h"
#include "engine/profanity/leetspeak.h"
#include "search/identifier/letters.h"

namespace wordfilter::match::identifier {

class Skeleton {
 public:
  void add(char32_t lower) {
    static constexpr auto kAsciiSymbols = [] {
      std::array<char, 0x80> symbols{};
      for (char32_t code = 0; code < symbols.size(); ++code) {
        const profanity::LetterSet letters = profanity::merge_confusable_letters(
            profanity::get_letter_bit(code) | profanity::get_leetspeak_letters(code));
        symbols[code] = static_cast<char>(letters != 0 ? 'a' + std::countr_zero(letters) : code);
      }
      return symbols;
    }();
    const char32_t symbol = lower < 0x80 ? kAsciiSymbols[lower] : lower;
    const uint64_t longer = (hash_ ^ (hash_ >> 29) ^ symbol) * 0x9E3779B97F4A7C15;
    hash_ = symbol != last_ ? longer : hash_;
    size_ += symbol != last_ ? 1 : 0;
    last_ = symbol;
  }

  uint64_t hash() const { return hash_; }
  // The key for a word separator after `start` in the phrase that has this skeleton.
  uint64_t hash_separator(const Skeleton& start) const { return (hash_ ^ start.size_) * 0xD6E8FEB86659FD93; }
  // Whether the prefilter indexes the prefixes of this length, so that a miss ends the search.
  bool is_indexed_prefix() const { return size_ == 4 || size_ == 6; }

 private:
  uint64_t hash_ = 1;
  char32_t last_ = 0;
  uint32_t size_ = 0;
};

// Skips stars.
Skeleton make_skeleton(std::span<const Letter> letters);

// One section of 64-bit words, whose count is a power of two. A key sets three bits in one word. That leaves
// room for four kinds of key, where index/bloom_prefilter.h has two in 32 bits.
class Prefilter {
 public:
  // The kinds of key. All use the same three bits, rotated left by the kind's value.
  enum Kind : uint8_t { word, phrase, prefix, separator };

  Prefilter() = default;
  explicit Prefilter(const char* bytes)
      : words_(reinterpret_cast<const uint64_t*>(bytes) + 1), mask_(words_[-1] - 1) {}

  bool may_contain(Kind kind, uint64_t hash) const {
    return (~words_[get_word_index(hash) & mask_] & get_bits(hash, kind)) == 0;
  }

  // Returns a bit for each of the first three kinds that `hash` may be.
  unsigned probe_kinds(uint64_t hash) const {
    return may_contain(word, hash) << word | may_contain(phrase, hash) << phrase |
           may_contain(prefix, hash) << prefix;
  }

  static uint64_t get_word_index(uint64_t hash) { return hash >> 16; }
  static uint64_t get_bits(uint64_t hash, Kind kind) {
    const uint64_t bits =
        uint64_t{1} << (hash >> 58) | uint64_t{1} << (hash >> 52 & 63) | uint64_t{1} << (hash >> 46 & 63);
    return std::rotl(bits, kind);
  }

 private:
  const uint64_t* words_ = nullptr;
  uint64_t mask_ = 0;
};

class PrefilterBuilder {
 public:
  void add(std::string_view term);
  void write(Vector<char>& image) const;

 private:
  struct Key {
    uint64_t hash;
    Prefilter::Kind kind;
  };

  Vector<Key> keys_;
  Vector<Letter> letters_;
};

}  // namespace wordfilter::match::identifier
