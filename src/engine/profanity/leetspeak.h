// Sets of the letters a to z, and the letters that digits, punctuation and some other characters stand for.
// The engine and the identifier prefilter both derive their tables from this one.
#pragma once

#include <cstdint>
#include <string_view>

namespace wordfilter::match::profanity {

// A set of the letters a to z, with a as bit 0.
using LetterSet = uint32_t;

inline constexpr LetterSet kAllLetters = (1U << 26) - 1;

// Returns 0 if `symbol` is not in a to z.
constexpr LetterSet get_letter_bit(char32_t symbol) { return symbol - U'a' < 26 ? 1U << (symbol - U'a') : 0; }

constexpr LetterSet make_letter_set(std::string_view letters) {
  LetterSet set = 0;
  for (const char letter : letters) set |= get_letter_bit(static_cast<char32_t>(letter));
  return set;
}

inline constexpr LetterSet kVowels = make_letter_set("aeiouy");

constexpr LetterSet get_leetspeak_letters(char32_t code) {
  // clang-format off
  switch (code) {
    case '0':                       return make_letter_set("o");
    case '1': case '|':             return make_letter_set("il");
    case '!': case U'¡':            return make_letter_set("i");
    case '3': case U'€': case U'ε': return make_letter_set("e");
    case '4': case '@':             return make_letter_set("a");
    case '5': case '$': case U'§':  return make_letter_set("s");
    case '6': case '9':             return make_letter_set("g");
    case '7': case '+': case U'†':  return make_letter_set("t");
    case '8':                       return make_letter_set("b");
    case U'¢': case U'©':           return make_letter_set("c");
    case U'£':                      return make_letter_set("el");
    case U'μ': case U'ц':           return make_letter_set("u");
    case U'п':                      return make_letter_set("n");
    case U'я': case U'®':           return make_letter_set("r");
    default:                        return 0;
  }
  // clang-format on
}

// Replaces l with i, and v with u. Prefilters treat each pair as one letter, since either can stand for the
// other.
constexpr LetterSet merge_confusable_letters(LetterSet letters) {
  if ((letters & get_letter_bit('l')) != 0) letters = (letters & ~get_letter_bit('l')) | get_letter_bit('i');
  if ((letters & get_letter_bit('v')) != 0) letters = (letters & ~get_letter_bit('v')) | get_letter_bit('u');
  return letters;
}

}  // namespace wordfilter::match::profanity
