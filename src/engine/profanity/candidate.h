// Validates a thread of the trie search that has reached the end of an entry, and computes its span.
//
// The search accepts every substitution and only counts them. The rules here use those counts, the enclosing
// word and the diacritics to reject what spells an entry by accident: numbers, product codes, and other
// words.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/engine.h"
#include "engine/profanity/char_info.h"
#include "engine/profanity/scripts.h"
#include "engine/profanity/text_reader.h"
#include "engine/profanity/trie.h"

namespace wordfilter::match::profanity {

// ---- Substitutions

// How the characters of a match were read. The counts saturate at 255.
struct SubstitutionCounts {
  uint8_t letters = 0;            // letters read as themselves or as similar Latin letters
  uint8_t swapped_letters = 0;    // those of `letters` that were read as another: v as u, l as i
  uint8_t homoglyphs = 0;         // letters of other scripts read as Latin ones
  uint8_t digits = 0;             // digits read as letters
  uint8_t punctuation_count = 0;  // punctuation read as letters, except stars
  uint8_t stars = 0;
  uint8_t other_vowels = 0;        // digits read as a vowel that they don't resemble
  uint8_t filler_runs = 0;         // runs of fillers between CJK letters
  uint8_t repeats = 0;             // characters that only repeat the previous letter
  bool has_common_double = false;  // the first repeat formed a double letter that is common in words
  bool has_lower_case = false;     // at least one letter is not upper case
  bool has_letter_after_digit = false;
  bool is_latin_word = false;  // a word without a foreign letter was read as one of another alphabet
  bool katakana = false;
  bool has_space_filler = false;  // a run of fillers contains a space
  bool diacritics = false;        // a Latin letter has a diacritic

  bool has_substitutes() const { return (digits | punctuation_count | stars) != 0; }
};

// Properties of the word that contains a match.
struct WordInfo {
  uint32_t end = 0;        // a byte offset
  uint32_t end_index = 0;  // the same, in characters
  uint32_t length = 0;
  uint32_t digits = 0;
  bool hexadecimal = true;
  bool has_foreign_letter = false;
  bool has_ascii = false;      // or another letter that is not foreign
  bool looks_latin = true;     // each foreign letter has a Latin homoglyph
  bool looks_cyrillic = true;  // each character has a Cyrillic homoglyph
};

// The letters other than itself that the current character can stand for in its context. Stars are handled
// separately.
LetterSet get_substitutes(const Cursor& cursor);

// Whether the current character is a digit that may stand for any vowel, as in f0ck.
bool may_replace_vowel(const Cursor& cursor);

// A superset of the letters that the character can be read as, in any context.
inline LetterSet get_possible_letters(const CharInfo& info) {
  constexpr LetterSet kSwappable = make_letter_set("vuli");
  const LetterSet letter = get_letter_bit(info.symbol);
  if (letter != 0) return (letter & kSwappable) != 0 ? kSwappable : letter;
  return info.is_letter_like() ? kAllLetters : 0;
}

// Whether the current character, which repeats the previous one, forms a double letter as ordinary spelling
// does.
bool is_common_double(const DecodedChar& word_start, const DecodedChar& before_previous,
                      const Cursor& cursor);

// Whether a match in this word is more likely a number, a model code or a hash.
bool is_likely_code(const SubstitutionCounts& counts, const WordInfo& word);

// Built-in `allow` entries match only their exact spelling: `shiite`, but not `shiiite`. One with an
// upper-case initial matches only in title case. One digit is tolerated; see Candidate::is_weak.
bool accepts_allow_entry(std::string_view term, const SubstitutionCounts& counts, const DecodedChar& first);

// The alphabets of the nearest words on the two sides of a span.
struct NeighborAlphabets {
  bool latin;
  bool foreign;
  bool masked;  // an adjacent word is masked, so its alphabet is unknown
};

NeighborAlphabets find_neighbor_alphabets(const TextReader& reader, uint32_t begin, uint32_t end);

// ---- Diacritics

// Whether `text`, which has the letters of `term`, is the same word despite its diacritics: fück and cabron
// are, año and sık are not. Only the first `stem_size` letters are compared, and `text` may always add
// `ignored_diacritics`.
bool is_same_word(std::string_view term, std::string_view text, unsigned stem_size,
                  DiacriticSet ignored_diacritics);

bool has_same_diacritics(std::string_view term, std::string_view text);

// ---- Search state

class WordCursor : public Cursor {
 public:
  explicit WordCursor(const Cursor& cursor) : Cursor(cursor), word_start_(cursor) {}

  void step() {
    const bool continues = are_in_one_word(current, next);
    if (continues && starts_word_) word_start_ = *this;
    starts_word_ = !continues;
    if (starts_word_) {
      word_.reset();
      has_latin_neighbor_.reset();
    }
    before_previous_ = previous;
    Cursor::step();
  }

  const DecodedChar& before_previous() const { return before_previous_; }
  const Cursor& word_start() const { return starts_word_ ? *this : word_start_; }

  // The word around the current character. Outside any word, it is empty.
  const WordInfo& word() { return word_ ? *word_ : word_.emplace(read_word()); }

  // Whether the word's foreign letters may stand for Latin ones.
  bool may_be_latin() {
    if (word().has_ascii || !word().looks_latin) return word().has_ascii;
    if (!has_latin_neighbor_)
      has_latin_neighbor_ = find_neighbor_alphabets(reader(), word_start().current.begin, word().end).latin;
    return *has_latin_neighbor_;
  }

 private:
  WordInfo read_word() const {
    WordInfo word{.end = current.end, .end_index = index + 1};
    for (Cursor ahead = word_start(); are_in_one_word(current, ahead.current);
         ahead.step(), poll_interrupts(ahead.index)) {
      const DecodedChar& info = ahead.current;
      word.end = info.end;
      word.end_index = ahead.index + 1;
      ++word.length;
      word.digits += info.kind == CharKind::digit ? 1 : 0;
      word.hexadecimal &= info.symbol <= 'f';
      word.has_foreign_letter |= info.foreign;
      word.has_ascii |= !info.foreign;
      word.looks_latin &= !info.foreign || info.substitutes != 0;
      word.looks_cyrillic =
          word.looks_cyrillic && info.diacritics == 0 && get_cyrillic_homoglyph(info.symbol) != 0;
    }
    return word;
  }

  bool starts_word_ = true;
  Cursor word_start_;  // valid unless `starts_word_`
  DecodedChar before_previous_;
  std::optional<WordInfo> word_;
  std::optional<bool> has_latin_neighbor_;
};

// Whether a match with `inner` at its edge would end in the middle of a word.
inline bool splits_word(const DecodedChar& inner, const DecodedChar& outer) {
  const auto is_non_ascii_substitute = [](const DecodedChar& character) {
    return character.kind == CharKind::punctuation && character.substitutes != 0 && character.symbol >= 0x80;
  };
  if (inner.kind == CharKind::syllable) return outer.kind == CharKind::syllable;
  return (inner.is_letter_like() && outer.is_word_char()) ||
         (is_non_ascii_substitute(inner) && is_non_ascii_substitute(outer));
}

struct Thread {
  Node node;
  Node repeated = {};  // in a repeated word, the node at which its first occurrence ended
  uint32_t begin;      // includes the characters that a prefix or a wildcard matched
  uint32_t begin_index;
  uint32_t stem;  // where the entry's own letters begin
  uint32_t deviations = 0;
  uint16_t transforms = 0;
  SubstitutionCounts counts = {};
  uint8_t layer;
  AffixFlags prefix = 0;  // the kinds of prefix that stand before `stem`
  uint8_t fillers = 0;    // since the last letter
  bool open_start = false;
  bool is_phrase = false;
  bool has_skipped = false;
};

// ---- Validation

struct Candidate {
  Match match;
  bool has_wildcard;
  bool by_other_vowel;
  // A built-in `allow` entry that matched with a digit. It only prevents p4ss from being read with another
  // vowel.
  bool is_weak;

  bool has(uint16_t transform) const { return (match.transforms & transform) != 0; }
};

struct AcceptState {
  WordCursor& position;  // at the entry's last letter
  const Thread& thread;
  const TrieOutput& output;
  EntryRef entry;
  text::LanguageSet inflect;
};

// Returns nullopt if the match is invalid. Sets `depends_on_neighbors` if the result depends on adjacent
// words.
std::optional<Candidate> validate_candidate(const AcceptState& state, bool& depends_on_neighbors);

}  // namespace wordfilter::match::profanity
