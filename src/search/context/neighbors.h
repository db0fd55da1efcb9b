// Rules on the words around a hit: a majority vote on their language, and searches for cue words. The word
// lists are data/LANG/context.txt, compiled into perfect hash tables. At most 160 bytes are read on each
// side.
#pragma once

#include <string_view>

#include "search/context/hit.h"
#include "text/language/language.h"

namespace wordfilter::match::context {

// Returns how many words around `hit` belong to the best language of `others`, or 0 unless it has more votes
// than `own` and at least as many as any other. `chosen` are the languages of the call.
int count_votes(const Hit& hit, text::LanguageSet others, text::LanguageSet own, text::LanguageSet chosen);

// The languages that have all non-ASCII letters of `word`; empty if it has none.
text::LanguageSet find_languages_by_letters(std::string_view word);

// Whether a nearby word in the same sentence addresses someone.
bool is_near_you(const Hit& hit, text::LanguageSet languages);

// Whether a word in the same line names a group of people.
bool is_near_group(const Hit& hit, text::LanguageSet languages);

// Whether one of the two words before `hit` negates it: "they are not vermin".
bool is_negated(const Hit& hit, text::LanguageSet languages);

// Whether the hit is part of an ordinary sentence, with no abuse near it: "dry my wet back".
bool is_in_ordinary_prose(const Hit& hit, text::LanguageSet languages);

// Whether the hit is written as part of a longer name, with no abuse near it: "Dick Grayson".
bool is_in_name(const Hit& hit, text::LanguageSet languages);

}  // namespace wordfilter::match::context
