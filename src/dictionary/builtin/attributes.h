// The attributes that a built-in entry has, in addition to those of a user's row.
#pragma once

#include <cstdint>
#include <string_view>

#include "text/language/language.h"

namespace wordfilter::match {

constexpr bool is_opt_in_category(std::string_view name) {
  return name == "rude" || name == "explicit" || name == "hate" || name == "threat";
}

// Images store this struct verbatim, so it must have no padding.
struct BuiltinAttributes {
  text::LanguageSet languages;  // the lists that contain the entry
  text::LanguageSet benign_in;  // the languages in which its spelling is a common word
  uint32_t lemma_id = 0;        // shared by all inflections of one word, or 0
  uint32_t flags = 0;

  static constexpr uint32_t kOptIn = 1;        // matches only if the call names its category
  static constexpr uint32_t kBenignSense = 2;  // has a benign sense in its own language, or as a name
  // Matches only near a word that addresses someone, or that names a group of people. With both flags, either
  // cue suffices.
  static constexpr uint32_t kNearYou = 4;
  static constexpr uint32_t kNearGroup = 8;
  static constexpr uint32_t kNeedsCue = kNearYou | kNearGroup;
  static constexpr uint32_t kLiteral = 16;  // has a literal sense, which is assumed in ordinary prose
  static constexpr uint32_t kName = 32;     // is also a personal name
  static constexpr uint32_t kGuessed = 64;  // `benign_in` is inferred from the word's length alone
};

}  // namespace wordfilter::match
