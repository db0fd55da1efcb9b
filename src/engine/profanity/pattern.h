// Parses a term into the patterns that the trie and the filter are built from, and defines the affixes and
// inflections that may surround a pattern in a text. A match includes them.
//
// With the `inflect` setting, the trie has only stems of an entry's first word. The rest is compared on a
// hit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/containers.h"
#include "engine/profanity/char_info.h"
#include "engine/profanity/text_reader.h"
#include "text/fold.h"
#include "text/language/inflection.h"
#include "text/language/language.h"

namespace wordfilter::match::profanity {

// ---- Affixes

// A set of the kinds of affix below.
using AffixFlags = uint8_t;

inline constexpr AffixFlags kArabicArticle = 1;  // a prefix with ال or يا
inline constexpr AffixFlags kArabicClitic = 2;   // a conjunction or a preposition alone
inline constexpr AffixFlags kVerbPrefix = 4;     // Russian
inline constexpr AffixFlags kArabicSuffix = 8;
inline constexpr AffixFlags kKoreanEnding = 16;
// These two mark a stem that was cut from an entry, and is no word without its ending.
inline constexpr AffixFlags kFeminineSuffix = 32;  // in index of ة
inline constexpr AffixFlags kInflection = 64;      // by the dictionary's `inflect` setting

inline constexpr AffixFlags kPrefixes = kArabicArticle | kArabicClitic | kVerbPrefix;
inline constexpr AffixFlags kSuffixes = kArabicSuffix | kKoreanEnding | kFeminineSuffix;

inline constexpr std::size_t kMaxPrefixLength = 7, kMaxSuffixLength = 12;

// The affixes that may precede an entry's first word, and follow its last. `word` is in folded symbols.
AffixFlags get_allowed_prefixes(std::u32string_view word);
AffixFlags get_allowed_suffixes(std::u32string_view word);

// The kinds of affix that `letters` spell, or 0.
AffixFlags classify_prefix(text::SymbolView letters);
AffixFlags classify_suffix(text::SymbolView letters);

struct Affix {
  std::u16string letters;
  AffixFlags flags;
};

// Sorted by `letters`. Korean endings combine too freely to be listed.
std::span<const Affix> get_all_prefixes();
std::span<const Affix> get_all_suffixes();

// ---- Inflection

class Inflection {
 public:
  // Precondition: `term` has no wildcard.
  Inflection(std::string_view term, text::LanguageSet languages);

  // Each form of the first word begins with one of the stems. Empty unless the term has only letters and
  // separators.
  Vector<text::Symbols> list_stems() const;

  // `cursor` is at the end of a stem of `stem_size` letters, the last of which is `last`. If the text
  // continues as a form of the term, advances `cursor` to its last letter and returns true.
  bool read_rest(Cursor& cursor, std::size_t stem_size, char32_t last) const;

  std::size_t first_word_size() const { return words_.front().size(); }

 private:
  // Includes the uninflected word.
  Vector<text::Symbols> list_forms(std::size_t word) const;

  Vector<text::Symbols> words_;
  text::LanguageSet languages_;
};

// ---- Patterns

// The symbol between the words of a phrase.
inline constexpr char32_t kWordSeparator = ' ';
// Set in the symbol of an upper-case letter if the dictionary is case-sensitive. It is above all code points.
inline constexpr char32_t kUpperCaseFlag = 1U << 21;

// Longer terms never match. The limit bounds the work for each character of a text.
inline constexpr std::size_t kMaxPatternSize = 1000;

struct Pattern {
  SmallVector<char32_t, 32> symbols;  // empty if the term can never match
  bool open_start = false;            // has a leading wildcard
  bool open_end = false;
  bool is_phrase = false;  // the term has several words, even if this pattern is only a stem of the first
  bool foreign = false;    // it has letters of another alphabet than Latin
  bool katakana = false;   // has a katakana letter
  bool is_transliterated = false;  // as oe for ö
  AffixFlags affixes = 0;
  DiacriticSet diacritics = 0;
  uint32_t non_ascii_count = 0;  // the number of non-ASCII characters
};

// A term without its wildcards. A single star at either end is a wildcard; a run of stars is literal.
struct StrippedTerm {
  std::string_view letters;
  bool open_start;
  bool open_end;

  int wildcard_count() const { return int{open_start} + int{open_end}; }
};

inline StrippedTerm split_wildcards(std::string_view term) {
  const bool open_start = term.starts_with('*') && !term.starts_with("**");
  if (open_start) term.remove_prefix(1);
  const bool open_end = term.ends_with('*') && !term.ends_with("**");
  if (open_end) term.remove_suffix(1);
  return {term, open_start, open_end};
}

inline std::string_view strip_wildcards(std::string_view term) { return split_wildcards(term).letters; }

Pattern parse_pattern(std::string_view term, bool case_sensitive);

// Visits the other patterns that lead to `term`: its spelling without umlauts, and its stems.
void for_each_variant(const Pattern& pattern, std::string_view term, text::LanguageSet inflect,
                      const std::function<void(const Pattern&)>& visit);

}  // namespace wordfilter::match::profanity
