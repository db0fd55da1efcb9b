// The properties of one character: its folded symbol, its kind, and the other letters that it can stand for.
//
// ASCII has a constant table. Other characters are computed with ICU on first use, and memoized.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "engine/profanity/leetspeak.h"
#include "text/ascii.h"

namespace wordfilter::match::profanity {

// Memoizes `Compute` for each code point. For static storage and a zero-initialized `Value`: nothing is built
// at start-up, and only the pages of the scripts in use take memory. Not thread-safe.
template <class Value, Value (*Compute)(char32_t)>
class CharTable {
 public:
  // The result is valid until the next call.
  const Value& operator[](char32_t code) {
    return code < kCount && slots_[code].is_known ? slots_[code].value : compute_slot(code);
  }

 private:
  static constexpr char32_t kCount = 0x20000;  // higher code points share one more slot

  struct Slot {
    Value value{};
    bool is_known = false;
  };

  [[gnu::noinline]] const Value& compute_slot(char32_t code) {
    return (slots_[code < kCount ? code : kCount] = {Compute(code), true}).value;
  }

  std::array<Slot, kCount + 1> slots_;
};

using text::is_ascii_letter;

enum class CharKind : uint8_t {
  out_of_text,
  space,
  punctuation,  // punctuation, symbols and emoji
  unspaced,     // a letter of a script that needs no boundaries
  syllable,     // a Hangul letter
  accent,
  invisible,
  digit,
  letter,
};

// The set of diacritics on a Latin letter.
using DiacriticSet = uint16_t;

inline constexpr DiacriticSet kUmlaut = 1 << 3;
inline constexpr DiacriticSet kAccents = 0b111;
inline constexpr DiacriticSet kStroke = 1 << 13;      // ł, ø, and the missing dot of ı
inline constexpr DiacriticSet kLength = 1 << 14;      // ā, ő, ż
inline constexpr DiacriticSet kDecorative = 1 << 15;  // used in no orthography

struct CharInfo {
  char32_t symbol = 0;        // folded, without case
  LetterSet substitutes = 0;  // the other letters that it can be read as
  DiacriticSet diacritics = 0;
  CharKind kind = CharKind::out_of_text;
  uint8_t extra_part_count : 3 = 0;  // how many more symbols the character folds to: 1 for ß
  bool is_upper : 1 = false;         // as written
  bool foreign : 1 = false;          // a letter of another script than Latin
  bool may_compose : 1 = false;      // it may combine with the previous character into one letter
  bool katakana : 1 = false;         // as written
  bool filler : 1 = false;           // may be inserted between CJK letters as obfuscation

  bool is_word_char() const { return kind >= CharKind::digit; }
  bool is_cjk() const { return kind == CharKind::unspaced || kind == CharKind::syllable; }  // Thai too
  bool is_ignored() const { return kind == CharKind::accent || kind == CharKind::invisible; }
  bool is_star() const { return symbol == '*' || symbol == '#'; }
  bool is_joiner() const { return symbol == '.' || symbol == '-' || symbol == '_'; }
  bool is_separator() const { return kind == CharKind::space || symbol == '-' || symbol == '_'; }
  // A letter, a digit, or punctuation that can stand for a letter.
  bool is_letter_like() const { return is_word_char() || substitutes != 0 || is_star(); }
};

inline bool are_in_one_word(const CharInfo& first, const CharInfo& second) {
  return first.kind == CharKind::syllable ? second.kind == CharKind::syllable
                                          : first.is_word_char() && second.is_word_char();
}

inline constexpr std::array<CharInfo, 128> kAsciiCharInfo = [] {
  std::array<CharInfo, 128> infos{};
  for (char32_t code = 0; code < infos.size(); ++code) {
    CharInfo& info = infos[code];
    info.is_upper = code >= 'A' && code <= 'Z';
    info.symbol = info.is_upper ? code - 'A' + 'a' : code;
    info.substitutes = get_leetspeak_letters(code);
    if (get_letter_bit(info.symbol) != 0) {
      info.kind = CharKind::letter;
    } else if (code >= '0' && code <= '9') {
      info.kind = CharKind::digit;
    } else {
      info.kind = code <= ' ' || code == 0x7F ? CharKind::space : CharKind::punctuation;
    }
    info.filler = info.kind != CharKind::letter && code >= ' ' &&
                  !std::string_view(",;:?\"()[]{}").contains(static_cast<char>(code));
  }
  return infos;
}();

// Computes the properties of symbol number `part` among those that the non-ASCII `code` folds to.
CharInfo compute_char_info(char32_t code, unsigned part);

inline CharInfo compute_first_part_info(char32_t code) { return compute_char_info(code, 0); }
extern CharTable<CharInfo, compute_first_part_info> non_ascii_char_info;

// The result is valid until the next call.
inline const CharInfo& get_char_info(char32_t code) {
  return code < 0x80 ? kAsciiCharInfo[code] : non_ascii_char_info[code];
}

}  // namespace wordfilter::match::profanity
