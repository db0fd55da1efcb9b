// The compiled form of the rules in data/*/endings.txt, shared by their generator and inflection.cpp.
// A word takes the rule whose key is its longest suffix.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "text/fold_table.h"
#include "text/language/language.h"
#include "text/word_table.h"

namespace wordfilter::text {

struct Paradigms {
  // Anchors a key at the start of the word.
  static constexpr Symbol kWordStart = u'^';
  static constexpr std::size_t kMaxKeyLength = 8;
  static constexpr uint32_t kHasLongerKeys = 1U << 31;  // a flag in the values of `rules`

  // One inflection: remove the word's last letters, then append an ending.
  struct Change {
    uint16_t ending_index;  // into `endings`
    uint8_t ending_length;
    uint8_t removed_length : 4;
    bool only_common : 1;    // a plural, or another form that names lack
    bool only_followed : 1;  // applies only before another word
    bool is_last : 1;        // the last change of its rule
  };

  // Calls `visit(change, ending)` for each change of the rule for the lower-case `word`.
  template <class Visit>
  void for_each_change(Language language, SymbolView word, Visit visit) const {
    // A key is the language's number, then the suffix in reverse order.
    std::array<Symbol, kMaxKeyLength + 1> key{static_cast<Symbol>(language)};
    uint32_t first = 0;
    for (std::size_t length = 1; length <= std::min(word.size() + 1, kMaxKeyLength); ++length) {
      key[length] = length <= word.size() ? word[word.size() - length] : kWordStart;
      const uint32_t rule = rules[SymbolView(key.data(), length + 1)];
      if ((rule & ~kHasLongerKeys) != 0) first = rule & ~kHasLongerKeys;
      if ((rule & kHasLongerKeys) == 0) break;
    }
    for (const Change* change = changes + first; first != 0; ++change) {
      visit(*change, SymbolView(endings + change->ending_index, change->ending_length));
      if (change->is_last) return;
    }
  }

  WordTable rules;  // maps a key to the index of its first change; 0 means no rule
  const Change* changes;
  const Symbol* endings;
};

}  // namespace wordfilter::text
