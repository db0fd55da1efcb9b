// Splits an identifier into letters, each with the kind of subword boundary before it.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/containers.h"

namespace wordfilter::match::identifier {

// The kind of subword boundary before a letter, from the weakest to the strongest.
enum class BoundaryKind : uint8_t {
  none,
  digit,        // next to a digit or punctuation, which may also stand for a letter: bob99, n1ght
  case_change,  // BigBob, XMLFile
  separator,    // big_bob, and the start of the identifier
};

// Digits and leetspeak punctuation count as letters here.
struct Letter {
  uint32_t begin;  // byte offsets; the end is after any combining marks
  uint32_t end;
  char32_t lower;  // the code point in lower case
  BoundaryKind boundary;
  bool is_alphabetic;
};

void read_letters(std::string_view identifier, Vector<Letter>& letters);

// Returns the size in bytes of the hashtag whose # is at `offset`, without the #, or 0 if none begins there.
std::size_t measure_hashtag(std::string_view text, std::size_t offset);

}  // namespace wordfilter::match::identifier
