// The languages that have a word list or rules, and sets of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace wordfilter::text {

// clang-format off
enum class Language : uint8_t {
  en, es, pt, fr, de, it, nl, pl, ru, tr, ar, hi, id, zh, ja, ko, uk, cs,
  // These have no list. They are known so that their common words do not match as another language's.
  sv, da, no, fi, et, hu, ro, sk, sl, hr, lt, lv, ca, sq, is, cy, ga, eu, af, sw, tl, vi,
};
// clang-format on

// ISO 639-1, in the order of Language.
inline constexpr auto kLanguageCodes = std::to_array<std::string_view>(
    {"en", "es", "pt", "fr", "de", "it", "nl", "pl", "ru", "tr", "ar", "hi", "id", "zh",
     "ja", "ko", "uk", "cs", "sv", "da", "no", "fi", "et", "hu", "ro", "sk", "sl", "hr",
     "lt", "lv", "ca", "sq", "is", "cy", "ga", "eu", "af", "sw", "tl", "vi"});

constexpr std::string_view get_language_code(Language language) {
  return kLanguageCodes[static_cast<std::size_t>(language)];
}

constexpr std::optional<Language> find_language(std::string_view code) {
  for (std::size_t index = 0; index < kLanguageCodes.size(); ++index) {
    if (kLanguageCodes[index] == code) return static_cast<Language>(index);
  }
  return std::nullopt;
}

class LanguageSet {
 public:
  constexpr LanguageSet() = default;
  constexpr LanguageSet(std::initializer_list<Language> languages) {
    for (const Language language : languages) add(language);
  }

  // Returns all languages up to and including `last`.
  static constexpr LanguageSet make_range_through(Language last) { return from_bits(2 * get_bit(last) - 1); }

  static constexpr LanguageSet from_bits(uint64_t bits) {
    LanguageSet set;
    set.bits_ = bits;
    return set;
  }
  constexpr uint64_t bits() const { return bits_; }

  constexpr void add(Language language) { bits_ |= get_bit(language); }
  constexpr bool contains(Language language) const { return (bits_ & get_bit(language)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }

  // Calls `visit(language)` for each member, in the order of Language.
  template <class Visit>
  constexpr void for_each(Visit visit) const {
    for (std::size_t index = 0; index < kLanguageCodes.size(); ++index) {
      if (contains(static_cast<Language>(index))) visit(static_cast<Language>(index));
    }
  }

  friend constexpr LanguageSet operator&(LanguageSet left, LanguageSet right) {
    return from_bits(left.bits_ & right.bits_);
  }
  friend constexpr LanguageSet operator|(LanguageSet left, LanguageSet right) {
    return from_bits(left.bits_ | right.bits_);
  }
  friend constexpr bool operator==(LanguageSet, LanguageSet) = default;

 private:
  static constexpr uint64_t get_bit(Language language) { return uint64_t{1} << static_cast<int>(language); }

  uint64_t bits_ = 0;
};

// The languages with a built-in list.
inline constexpr LanguageSet kListedLanguages = LanguageSet::make_range_through(Language::ko);

// The languages that a dictionary's `inflect` setting supports.
inline constexpr LanguageSet kInflectedLanguages{Language::en, Language::de, Language::pl,
                                                 Language::ru, Language::uk, Language::cs};

}  // namespace wordfilter::text
