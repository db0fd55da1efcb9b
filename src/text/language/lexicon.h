// Classifies the words that occur around names, by data/*/names.txt. All languages share one table, since
// the language of a text is unknown.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "text/fold_table.h"

namespace wordfilter::text {

enum class WordClass : uint8_t {
  function,      // an article, pronoun or preposition; with one, common words can form a name: The Game
  ordinary,      // never part of a name, even if capitalized: Yesterday, Monday
  preposition,   // one that puts the next word in an inflected case
  title,         // precedes a surname: Ms, President
  particle,      // begins a surname: van, آل
  generation,    // follows a name: Jr., III
  given,         // a given name
  patronymic,    // a middle name made from the father's: Иванович
  family,        // a surname that comes first: Xi, Kim
  everyday,      // a surname that is also a common word
  memorial,      // what may be named after a person: Institute, جائزة
  speech,        // a verb of saying, whose subject follows it
  honorific,     // Korean: attached to a name, before any postposition
  postposition,  // Korean
  joining,       // Korean: often written without the spaces around it
  partial,       // a proper prefix of a Korean word, or a proper suffix of a listed suffix
};

// The headings in the data files, in the order of WordClass.
inline constexpr auto kWordClassNames = std::to_array<std::string_view>(
    {"function", "ordinary", "preposition", "title", "particle", "generation", "given", "patronymic",
     "family", "everyday", "memorial", "speech", "honorific", "postposition", "joining"});

class WordClasses {
 public:
  constexpr explicit WordClasses(uint32_t bits = 0) : bits_(bits) {}
  static constexpr uint32_t get_bit(WordClass word_class) { return 1U << static_cast<int>(word_class); }

  // Whether the set has any of `classes`.
  template <class... Classes>
  constexpr bool has(Classes... classes) const {
    return (bits_ & (get_bit(classes) | ...)) != 0;
  }
  constexpr bool empty() const { return bits_ == 0; }

 private:
  uint32_t bits_;
};

// Both take a word in Folding::words.
// Returns the classes of `word`, which are empty if it is not listed.
WordClasses get_word_classes(SymbolView word);
// Returns the classes of the longest listed suffix, such as -minister, that leaves a stem of three letters.
WordClasses get_suffix_classes(SymbolView word);

}  // namespace wordfilter::text
