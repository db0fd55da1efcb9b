// Tables that rule out nearly every word of a text. They have false positives, but no false negatives.
//
// They index skeletons, a form so coarse that most obfuscation doesn't change it. Each letter or digit
// becomes a one-byte class, whatever its case or accents. Latin homoglyphs and leetspeak share a class,
// everything between words is kBlank, and a run of one class counts once:
//
//     Whát the FUUCK, dud3?   ->   what the fuck dude
//
// What a class cannot express, such as a star among letters or a word in two alphabets, becomes
// kNeedsVerification, which sends the word to the verifier. CJK letters are blanks, and have their own test.
//
// Each kind of entry has a branch-free first test, and a second one for the few positions that pass:
//
//     entry         first test                                         second test
//     a word        its key, in the BloomFilter
//     a phrase      its first key and the next class, likewise         each further word, in the KeyTable
//     a stem        its first classes, there or in Fragments           its key and the affixes, likewise
//     CJK letters   the first two, in CjkPairs                         each further letter, likewise
//
// A stem is an entry's first word if that need not be a whole word of the text: it has a wildcard, accepts
// affixes or inflects.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/bytes.h"
#include "base/containers.h"
#include "engine/profanity/char_info.h"
#include "text/ascii.h"

namespace wordfilter::match::profanity {

// ---- Skeletons

using CharClass = uint8_t;

inline constexpr CharClass kBlank = 0;
// At the start of a word, @ and $ may be either its first letter or punctuation.
inline constexpr CharClass kAtSign = 1;
inline constexpr CharClass kDollarSign = 2;
inline constexpr CharClass kNeedsVerification = 3;
// Latin letters and digits have lower classes. Letters of other alphabets have this one or higher.
inline constexpr CharClass kFirstForeign = 32;

// Precondition: `info` is a letter or a digit.
CharClass get_char_class(const CharInfo& info);

using ClassString = SmallVector<CharClass, 16>;

inline void append_class(ClassString& word, CharClass char_class) {
  if (word.empty() || word.back() != char_class) word.push_back(char_class);
}

// `letters` are the folded symbols of an affix.
ClassString make_skeleton(std::u16string_view letters);

// Whether a character needs verification depends on its role and on those of its two neighbors.
enum class CharRole : uint8_t {
  blank,
  letter,
  digit,
  foreign,
  needs_verification,
  joiner,
  inner_punctuation,
  leading_punctuation
};

struct CharCode {
  CharRole role = CharRole::blank;
  CharClass char_class = kBlank;
};

inline constexpr CharCode kNeedsVerificationCode{CharRole::needs_verification, kNeedsVerification};

CharCode get_char_code(const CharInfo& info);

// A word's key is its first eight classes, the first in the lowest byte.
inline constexpr std::size_t kKeySize = 8;

// The lowest set bit of the result is the top bit of the first kBlank among eight classes, or else of the
// last class.
inline uint64_t find_word_end_bits(uint64_t classes) {
  return text::flag_zero_bytes(classes) | uint64_t{1} << 63;
}

inline uint64_t load_key(const CharClass* word) { return text::clear_after_zero(load<uint64_t>(word)); }

// The key of the first `count` classes of another key.
inline uint64_t get_key_prefix(uint64_t key, std::size_t count) { return key & make_low_mask(8 * count); }

constexpr uint64_t hash_key(uint64_t key) { return key * 0x9E3779B97F4A7C15; }

// Extends `hash`, the hash of a sequence of keys, with `key`.
constexpr uint64_t extend_key_hash(uint64_t hash, uint64_t key) {
  return hash_key(std::rotl(hash, 29) ^ key);
}

// ---- Tables

// A blocked Bloom filter: a key selects one 32-bit slot and four bits in it. The same bits in a nearby slot,
// chosen by the first class of the next word, mean that a phrase begins with those two. The kernel has the
// same arithmetic for vectors. It differs from index/bloom_prefilter.h in that neighboring slots must exist,
// and a probe takes fewer instructions.
struct BloomFilter {
  static constexpr uint32_t kLowFactor = 0x9E3779B1, kHighFactor = 0x85EBCA77, kSlotFactor = 0xC2B2AE3D,
                            kBitsFactor = 0x27D4EB2F;

  const uint32_t* slots;
  unsigned shift;

  static uint32_t mix_key(uint64_t key) {
    const uint32_t sum =
        static_cast<uint32_t>(key) * kLowFactor + static_cast<uint32_t>(key >> 32) * kHighFactor;
    return sum ^ sum >> 15;
  }
  std::size_t get_slot(uint32_t mixed) const { return mixed * kSlotFactor >> shift; }
  static std::size_t get_phrase_slot(std::size_t slot, CharClass follower) { return slot ^ (follower + 1); }
  static uint32_t get_bits(uint32_t mixed) {
    const uint32_t bit_indexes = mixed * kBitsFactor;
    return 1U << (bit_indexes >> 27) | 1U << (bit_indexes >> 22 & 31) | 1U << (bit_indexes >> 17 & 31) |
           1U << (bit_indexes >> 12 & 31);
  }
  bool may_contain(uint64_t key) const {
    return (get_bits(mix_key(key)) & ~slots[get_slot(mix_key(key))]) == 0;
  }
};

// What may precede or follow a stem, the first words of a phrase, or the first letters of a CJK entry.
using KeyFlags = uint8_t;

inline constexpr KeyFlags kEnds = 1;        // an entry may end here
inline constexpr KeyFlags kContinues = 2;   // a further word or CJK letter follows
inline constexpr KeyFlags kOpenEnd = 4;     // any letters may follow
inline constexpr KeyFlags kOpenPhrase = 8;  // any letters may follow, and then other words
inline constexpr KeyFlags kOpenStart = 16;  // any letters may come before
inline constexpr KeyFlags kPrefixed = 32;   // a prefix may come before
inline constexpr KeyFlags kSuffixed = 64;   // a suffix may follow
inline constexpr KeyFlags kOpenEnds = kOpenEnd | kOpenPhrase | kSuffixed;
// For CJK letters: an entry may end here if another script follows them, or precedes them.
inline constexpr KeyFlags kLeavesCjk = kSuffixed, kEntersCjk = kPrefixed;

// An open-addressing table of KeyFlags. A slot has 24 bits of the hash above the 8 flag bits.
struct KeyTable {
  const uint32_t* slots;
  unsigned shift;

  static uint32_t get_tag(uint64_t hash) { return static_cast<uint32_t>(hash >> 16) << 8; }

  // Returns the slot that has `hash`, or the empty slot where it belongs.
  std::size_t get_slot(uint64_t hash) const {
    std::size_t slot = hash >> shift;
    while (slots[slot] != 0 && (slots[slot] & ~0xFFU) != get_tag(hash))
      slot = (slot + 1) & UINT64_MAX >> shift;
    return slot;
  }
  KeyFlags operator[](uint64_t hash) const { return slots[get_slot(hash)]; }
};

// Each kind of key has its own seed. Phrases start with hash_key of a word, and no word's key equals a seed.
constexpr uint64_t hash_stem(uint64_t key) { return extend_key_hash(hash_key(0x100), key); }
constexpr uint64_t hash_prefix(uint64_t key) { return extend_key_hash(hash_key(0x200), key); }
constexpr uint64_t hash_suffix(uint64_t key) { return extend_key_hash(hash_key(0x300), key); }
constexpr uint64_t hash_first_cjk_letter(char32_t symbol) { return extend_key_hash(hash_key(0x400), symbol); }

// A set of sizes of keys, with n as bit n - 1.
using SizeSet = uint8_t;

// The Bloom filter has this many leading classes of a phrase's second word, or kAnyWord if that word is
// shorter and open-ended.
inline constexpr std::size_t kSecondWordPrefixSize = 3;
inline constexpr uint64_t kAnyWord = kNeedsVerification;

// For a Latin stem at the start of a word, the Bloom filter has a key of its first four classes, with this
// tag as the upper half.
inline constexpr uint32_t kStemTag = 0x100;

// The value for this key is no KeyFlags, but the SizeSet of the open-ended words that may follow the phrase
// prefix `hash`.
constexpr uint64_t hash_open_words(uint64_t hash) { return extend_key_hash(hash, 0x100); }

// The sizes of the stems that may begin at a position, by the hashes of its first four, three and two
// classes.
struct StemSizes {
  const SizeSet* slots;
  unsigned shift;

  std::size_t get_slot(uint32_t prefix) const { return prefix * BloomFilter::kLowFactor >> shift; }
  unsigned operator[](const CharClass* position) const {
    const auto prefix = load<uint32_t>(position);
    return (slots[get_slot(prefix)] & 0xF8) | (slots[get_slot(prefix & 0xFFFFFF)] & 0x04) |
           (slots[get_slot(prefix & 0xFFFF)] & 0x03);
  }
};

// A bit for each hash of the first two letters of the CJK entries.
struct CjkPairs {
  const uint32_t* slots;
  unsigned shift;

  static uint32_t hash_pair(char32_t first, char32_t second) {
    return (first << 15 ^ second) * BloomFilter::kLowFactor;
  }
  bool may_contain(uint32_t hash) const {
    return (slots[hash >> shift >> 5] >> (hash >> shift & 31) & 1) != 0;
  }
};

// The prefixes of stems in eight buckets, as in Hyperscan's Teddy: [i][class % 16] has a bucket's bit if one
// of its stems has that class at index i. Index 0 is the class before the first letter.
using Fragments = std::array<std::array<uint8_t, 16>, 6>;

// A set of code points modulo 2048, so it has false positives.
struct SymbolSet {
  std::array<uint64_t, 32> bits;

  void add(char32_t symbol) { bits[symbol / 64 % bits.size()] |= uint64_t{1} << symbol % 64; }
  bool has(char32_t symbol) const { return (bits[symbol / 64 % bits.size()] >> symbol % 64 & 1) != 0; }
};

// The tables of several indexes merge by OR.
struct FilterTables {
  Fragments latin_fragments, foreign_fragments;
  SymbolSet opening_punctuation;
  SymbolSet lone_cjk_letters;  // the only CJK letter of an entry

  // The kinds of entry that are present. The kernel skips the tests for the others.
  enum Feature : uint64_t {
    kAsciiOpeningPunctuation = 1,
    kPhrases = 2,
    kWordStems = 4,  // see kStemTag
    kForeignWordStems = 8,
    kPrefixedStems = 16,
    kPhraseStems = 32,
    kCjk = 64,
  };
  uint64_t features;

  bool has(Feature feature) const { return (features & feature) != 0; }
  void merge(const FilterTables& other);
};

// By the first two classes of a foreign word, a bit for each index at which a stem may follow a prefix.
using PrefixEnds = std::array<std::array<uint8_t, 32>, 256>;
const PrefixEnds& get_prefix_ends();

// In order of increasing work.
enum class HitKind : uint8_t {
  none,
  word,     // the word may match, independent of its context
  segment,  // the verifier must read the text here
};

// The tables of one index. The methods take pointers into a skeleton. Precondition: 64 bytes of kBlank follow
// it.
struct SkeletonFilter {
  BloomFilter bloom;
  KeyTable keys;
  StemSizes stem_sizes;
  CjkPairs cjk_pairs;

  bool may_begin_phrase(const CharClass* word) const;
  HitKind find_stem(const CharClass* position) const;

 private:
  bool may_end_phrase(uint64_t hash, const CharClass* word) const;
  bool may_begin_at(const CharClass* position, KeyFlags flags) const;
  bool is_suffix(const CharClass* rest) const;
};

// ---- Chinese, Japanese, Korean and Thai, where an entry may begin at any letter

// The filter indexes this many leading letters of an entry.
inline constexpr std::size_t kMaxCjkLetters = 6;

struct CjkLetter {
  // Replaces a letter that the next character (a voicing mark or a jamo) may change. It matches anything.
  static constexpr char32_t kAnySymbol = 0;

  char32_t symbol;
  uint16_t begin;  // offsets into the window
  uint16_t end;
};

// Returns a bit for each of 64 letters from `first` on, set if an entry may begin there. `letters` has the
// CJK letters of a window and nothing else, so fillers hide nothing: 傻1逼 reads as 傻逼. Precondition: one
// readable element follows `letters`.
uint64_t find_cjk_entries(const SkeletonFilter& filter, const FilterTables& tables,
                          std::span<const CjkLetter> letters, std::size_t first);

}  // namespace wordfilter::match::profanity
