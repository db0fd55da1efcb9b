// Decides whether a substring of an identifier that spells an entry is one of its words, or occurs by chance.
//
// The rest of the subword is segmented into common words by dynamic programming. If that fails, the
// substring's information content must exceed a threshold:
//
//   suckmydick    suck and my are common words                        a word
//   zorbfucker    so many rare letters are improbable                 a word
//   peacockfan    a common word contains the substring                chance
//   cassandra     c is no word, and ass is probable                   chance
#pragma once

#include <cstddef>
#include <span>

#include "search/identifier/letters.h"

namespace wordfilter::match::identifier {

// Letters [begin, end) of an identifier.
struct LetterRange {
  uint32_t begin;
  uint32_t end;
};

// Whether the letters between `hit` and the nearest boundaries are all common words or other `hits`.
bool is_between_words(std::span<const Letter> letters, LetterRange hit, std::span<const LetterRange> hits);

// A wildcard may cover at most one word, and no number.
bool is_valid_wildcard_match(std::span<const Letter> letters, LetterRange hit, std::size_t term_size);

// Whether `hit` is between words, or too improbable to be chance. `is_ambiguous`, for an entry that is also a
// benign word, raises the threshold.
bool is_word_in_identifier(std::span<const Letter> letters, LetterRange hit,
                           std::span<const LetterRange> hits, bool is_ambiguous);

}  // namespace wordfilter::match::identifier
