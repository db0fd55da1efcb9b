// The patterns that Hyperscan gets for a word. For `ass`:
//
//     \b[a4@]+[ ._-]?[s5$]+[ ._-]?[s5$]+\b
//
// They match across case, leetspeak, longer runs and spacing. Stars, accents, look-alikes and the rules that
// protect numbers are not covered, so Hyperscan does less than wordfilter.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace wordfilter::bench {

// `word` has the letters a to z only.
inline std::string make_obfuscation_pattern(std::string_view word) {
  static const std::map<char, std::string> leet{{'a', "4@"}, {'b', "8"},   {'e', "3"},
                                                {'g', "69"}, {'i', "1!|"}, {'l', "1|"},
                                                {'o', "0"},  {'s', "5$"},  {'t', "7+"}};
  std::string pattern;
  for (const char letter : word) {
    const auto swaps = leet.find(letter);
    pattern += pattern.empty() ? "\\b[" : "[ ._-]?[";
    pattern += letter + (swaps != leet.end() ? swaps->second : "") + "]+";
  }
  return pattern + "\\b";
}

}  // namespace wordfilter::bench
