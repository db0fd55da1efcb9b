// docs/obfuscations.md, by brute force: every term is tried on every range of a text, with backtracking.
// It includes nothing from src/, and knows only the characters that oracle_test.cpp writes.
#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace wordfilter::test::profanity_oracle {

struct Found {
  std::size_t begin;  // in characters
  std::size_t end;
  std::u32string term;

  friend auto operator<=>(const Found&, const Found&) = default;
};

// The oracle is uncertain where the engine uses heuristics to distinguish obfuscation from codes and words.
enum class Certainty { possible, certain };

// Terms are in lower case. Nothing else may match.
std::map<Found, Certainty> find(const std::vector<std::u32string>& terms, const std::u32string& text);

}  // namespace wordfilter::test::profanity_oracle
