// Generates the inflected forms of a word, by the suffix rules in data/*/endings.txt.
//
// A rule sees only the word's last letters, so it generates the forms of every declension that they allow:
// Цой gets both Цоя and Цого. The surplus forms are not real words, so they cause no false matches.
//
// Words are in Folding::words or Folding::cased_words. Endings are in lower case.
#pragma once

#include <cstddef>

#include "base/containers.h"
#include "text/fold.h"
#include "text/language/language.h"

namespace wordfilter::text {

// The role of a word in its entry.
struct WordUse {
  bool common = false;    // not a name, so it also has plurals, genders and tenses
  bool followed = false;  // another word follows
};

// The first `kept` symbols of the word, then `ending`. A Polish ending may hold an apostrophe: George'a.
struct WordForm {
  std::size_t kept;
  SymbolView ending;
};
using WordForms = SmallVector<WordForm, 48>;

// Appends the forms other than `word` itself to `forms`. Two languages may produce duplicates.
void append_inflected_forms(SymbolView word, LanguageSet languages, WordUse use, WordForms& forms);

// Whether `form` is one of those, and is not a function word.
bool is_inflected_form(SymbolView form, SymbolView word, LanguageSet languages, WordUse use);

// Returns the letters of the common endings of `language`. Stripping them maps most forms to one stem.
SymbolView get_suffix_letters(Language language);

}  // namespace wordfilter::text
