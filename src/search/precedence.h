// The part of the resolve stage that chooses among candidates with the same span.
#pragma once

#include <span>

#include "dictionary/settings.h"
#include "engine/match.h"

namespace wordfilter::match {

// Drops the inflected candidates if a user's row has the exact spelling, and those of lower precedence. Among
// one owner's rows, the one that spells the word overrides the one that spells its lemma.
void apply_precedence(std::span<Match> candidates, const Settings& settings);

// Keeps one candidate for each key of the longest spelling, and sorts those to the front, the most severe
// first.
void choose_entries(std::span<Match> candidates);

}  // namespace wordfilter::match
