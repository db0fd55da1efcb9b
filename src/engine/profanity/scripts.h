// Letter rules of Hangul, the kana, Devanagari and Cyrillic. All functions take folded symbols.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace wordfilter::match::profanity {

// ---- Hangul. A syllable is a consonant, a vowel and an optional final consonant. Each part alone is a jamo.

inline constexpr char32_t kFirstSyllable = U'가', kFirstConsonantJamo = 0x1100, kFirstVowelJamo = 0x1161;
inline constexpr unsigned kConsonantCount = 19, kVowelCount = 21, kFinalCount = 28;

constexpr bool is_consonant_jamo(char32_t symbol) { return symbol - kFirstConsonantJamo < kConsonantCount; }
constexpr bool is_vowel_jamo(char32_t symbol) { return symbol - kFirstVowelJamo < kVowelCount; }
constexpr bool is_syllable(char32_t symbol) {
  return symbol - kFirstSyllable < kConsonantCount * kVowelCount * kFinalCount;
}
constexpr bool is_hangul(char32_t symbol) {
  return is_syllable(symbol) || symbol - kFirstConsonantJamo < 0x100;
}
constexpr bool is_open_syllable(char32_t symbol) {
  return is_syllable(symbol) && (symbol - kFirstSyllable) % kFinalCount == 0;
}

// ㅋ, ㅎ, ㅜ and ㅠ, which chat messages append to a word as emoticons.
constexpr bool is_emoticon_jamo(char32_t symbol) {
  return symbol == 0x110F || symbol == 0x1112 || symbol == 0x116E || symbol == 0x1172;
}

// Returns `syllable` with `consonant` as its final, or 0 if there is no such syllable.
constexpr char32_t add_final_consonant(char32_t syllable, char32_t consonant) {
  constexpr std::array<uint8_t, kConsonantCount> kFinals{1,  2,  4,  7, 0,  8, 16, 17, 0, 19,
                                                         20, 21, 22, 0, 23, 0, 25, 26, 0};
  if (!is_open_syllable(syllable) || !is_consonant_jamo(consonant)) return 0;
  const unsigned final = kFinals[consonant - kFirstConsonantJamo];
  return final != 0 ? syllable + final : 0;
}

// The syllable of just the vowel: 이 for 씨. Precondition: `syllable` is open.
constexpr char32_t get_vowel_syllable(char32_t syllable) {
  return U'아' + (syllable - kFirstSyllable) % (kVowelCount * kFinalCount);
}

// Whether `second` only lengthens the vowel of `first`, as in 씨이.
constexpr bool is_vowel_lengthening(char32_t first, char32_t second) {
  return is_open_syllable(first) && get_vowel_syllable(first) == second;
}

// ---- Kana

constexpr bool is_hiragana(char32_t symbol) { return symbol >= U'ぁ' && symbol <= U'ゖ'; }
constexpr bool is_katakana(char32_t symbol) {
  return (symbol >= U'ァ' && symbol <= U'ヺ') || symbol == U'ー';
}

// ---- Devanagari

inline constexpr char32_t kChandrabindu = 0x901, kAnusvara = 0x902, kNukta = 0x93C, kVirama = 0x94D;

constexpr bool is_nasal(char32_t symbol) {
  return symbol == U'ङ' || symbol == U'ञ' || symbol == U'ण' || symbol == U'न' || symbol == U'म';
}
constexpr bool is_stop_consonant(char32_t symbol) {
  return symbol >= U'क' && symbol <= U'भ' && !is_nasal(symbol);
}

// Maps katakana to hiragana, and the chandrabindu to the anusvara.
constexpr char32_t fold_script_variants(char32_t symbol) {
  if (symbol >= U'ァ' && symbol <= U'ヶ') return symbol - U'ァ' + U'ぁ';
  return symbol == kChandrabindu ? kAnusvara : symbol;
}

// ---- Cyrillic

constexpr bool is_cyrillic(char32_t symbol) { return symbol >= 0x400 && symbol < 0x530; }

inline constexpr std::u32string_view kLatinHomoglyphs = U"abcehkmoptxy0",
                                     kCyrillicHomoglyphs = U"авсенкмортхуо";

inline constexpr auto kAsciiToCyrillic = [] {
  std::array<char16_t, 128> swapped_letters{};
  for (std::size_t index = 0; index < kLatinHomoglyphs.size(); ++index)
    swapped_letters[kLatinHomoglyphs[index]] = kCyrillicHomoglyphs[index];
  return swapped_letters;
}();

// The Cyrillic homoglyph of an ASCII character, or 0.
constexpr char32_t get_cyrillic_homoglyph(char32_t symbol) {
  return symbol < 0x80 ? kAsciiToCyrillic[symbol] : 0;
}

// The ASCII homoglyph of a Cyrillic letter, or 0.
constexpr char32_t get_latin_homoglyph(char32_t symbol) {
  const std::size_t index = kCyrillicHomoglyphs.find(symbol);
  return index != std::u32string_view::npos ? kLatinHomoglyphs[index] : 0;
}

// The other letters that an ASCII character stands for in a Cyrillic word, by shape or by sound.
inline constexpr auto kCyrillicReadings = [] {
  constexpr std::u32string_view kPairs = U"3з4ч6б@аbбbьdдfфgгhхiиjйlлmтnнnпpпrгrрsсuиuуvвwшzз";
  std::array<std::array<char16_t, 2>, 128> readings{};
  for (std::size_t index = 0; index < kPairs.size(); index += 2) {
    auto& letters = readings[kPairs[index]];
    letters[letters[0] == 0 ? 0 : 1] = static_cast<char16_t>(kPairs[index + 1]);
  }
  return readings;
}();

}  // namespace wordfilter::match::profanity
