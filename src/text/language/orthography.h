// Spelling rules of single languages: attached prefixes and particles, and variant spellings of a name.
// Unless stated otherwise, a SymbolView is in Folding::words and a string_view is unfolded UTF-8.
#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "text/folded_text.h"

namespace wordfilter::text {

namespace arabic {

// A prefix is an optional conjunction, then an optional preposition.
inline constexpr SymbolView kConjunctions = u"وف";
inline constexpr SymbolView kPrepositions = u"بلك";
inline constexpr std::size_t kMaxPrefixLength = 2;

constexpr bool is_prefix(SymbolView prefix) {
  for (const SymbolView letters : {kConjunctions, kPrepositions}) {
    if (!prefix.empty() && letters.contains(prefix.front())) prefix.remove_prefix(1);
  }
  return prefix.empty();
}

// After the preposition ل, the article loses its first letter: ل + الطيب is للطيب.
inline constexpr SymbolView kArticle = u"ال";
inline constexpr Symbol kLam = u'ل';

// Pairs of a variant (another spelling or grammatical case) and its canonical spelling.
inline constexpr SymbolView kSon = u"بن";
inline constexpr SymbolView kFather = u"ابو";
inline constexpr std::pair<SymbolView, SymbolView> kSpellingVariants[] = {
    {u"ابن", kSon}, {u"ابي", kFather}, {u"ابا", kFather}};

constexpr SymbolView get_canonical_spelling(SymbolView word) {
  for (const auto& [variant, canonical] : kSpellingVariants) {
    if (word == variant) return canonical;
  }
  return word;
}

constexpr bool has_variant_spellings(SymbolView word) {
  return get_canonical_spelling(word) == kSon || get_canonical_spelling(word) == kFather;
}

// Whether `word` is "son of" or "daughter of".
constexpr bool is_patronymic_marker(SymbolView word) {
  return get_canonical_spelling(word) == kSon || word == u"بنت";
}

// In a compound name, the space after such a prefix or before such a suffix is optional: عبدالله, نورالدين.
inline constexpr SymbolView kCompoundPrefixes[] = {u"عبد", kFather};
inline constexpr SymbolView kCompoundSuffixes[] = {u"الله", u"الدين"};

// Returns 0 if `word` starts with none.
constexpr std::size_t get_compound_prefix_length(SymbolView word) {
  for (const SymbolView prefix : kCompoundPrefixes) {
    if (word.starts_with(prefix)) return prefix.size();
  }
  return 0;
}

// Returns 0 if `word` ends with none.
constexpr std::size_t get_compound_suffix_length(SymbolView word) {
  for (const SymbolView suffix : kCompoundSuffixes) {
    if (word.ends_with(suffix)) return suffix.size();
  }
  return 0;
}

constexpr bool is_compound_prefix(SymbolView word) {
  return !word.empty() && get_compound_prefix_length(word) == word.size();
}

constexpr bool is_letter(char32_t code) { return code >= u'ء' && code <= u'ۿ'; }

// Returns the characters that one text may interchange for `letter` at the start or end of a word, if any.
constexpr std::string_view get_letter_variants(Symbol letter) {
  constexpr std::pair<Symbol, std::string_view> kVariants[] = {{u'ا', "اأإآ"}, {u'ي', "يى"}, {u'ه', "هة"}};
  for (const auto& [folded, variants] : kVariants) {
    if (letter == folded) return variants;
  }
  return {};
}

// Whether `text` distinguishes ى from ي. Folding merges them, since Egyptians write both as ى at a word's
// end.
bool distinguishes_alef_maksura(std::string_view text);

bool ends_in_alef_maksura(std::string_view word);

// Whether `word` starts with آ, as the name آبي does and the common word أبي does not.
bool starts_with_madda(std::string_view word);

}  // namespace arabic

namespace hebrew {

inline constexpr SymbolView kConjunction = u"ו";
inline constexpr SymbolView kPrefixLetters = u"שהבכלמ";
inline constexpr std::size_t kMaxPrefixLength = 5;

// A prefix is the optional conjunction, then distinct prefix letters in any order.
constexpr bool is_prefix(SymbolView prefix) {
  if (prefix.starts_with(kConjunction)) prefix.remove_prefix(1);
  if (prefix.size() >= kMaxPrefixLength) return false;
  for (std::size_t index = 0; index < prefix.size(); ++index) {
    if (!kPrefixLetters.contains(prefix[index]) || prefix.find(prefix[index]) != index) return false;
  }
  return true;
}

}  // namespace hebrew

// Also Japanese.
namespace chinese {

// The dot between the parts of a foreign name, and the characters that are typed for it.
constexpr bool is_middle_dot(char32_t code) {
  return std::u32string_view(U"\u00B7\u2022\u2027\u2219\u22C5\u30FB\uFF65").contains(code);
}

// The dot also separates list items, so it splits a name only into parts of at least this many letters.
inline constexpr std::size_t kMinNamePartLength = 2;

}  // namespace chinese

// The titles and particles are in data/ko/names.txt. `rest` is the remainder of a word, in composed
// syllables.
namespace korean {

// Syllables of `rest` beyond this many affect no result.
inline constexpr std::size_t kMaxEndingLength = 24;

// Whether `rest` is at most two titles, then at most three particles: 감독님에게는.
bool is_ending(SymbolView rest);

// Like is_ending, but tolerates omitted spaces: after a name of three syllables or more, `rest` need only
// start with a title, a particle or a common word: 씨나오셨는데, 영화는.
bool may_follow_name(SymbolView rest, std::size_t name_syllable_count);

}  // namespace korean

// ä, ö and ü are written ae, oe and ue where umlauts are unavailable.
namespace german {

// Returns the symbols [begin, end) of `folded`, the folding of `source`, with an e after each umlaut.
Symbols spell_out_umlauts(std::string_view source, const FoldedText& folded, std::size_t begin,
                          std::size_t end);

// Returns `word` without each e that may denote an umlaut.
Symbols remove_umlaut_e(SymbolView word);

}  // namespace german

}  // namespace wordfilter::text
