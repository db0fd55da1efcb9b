// The `words` and `substring` modes, written naively on ICU's normalisers and regular expressions.
// It shares no code with the product.
#pragma once

#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace oracle {

struct Row {
  std::string key;
  std::string term;
  int severity = 2;
  bool allow = false;
};

struct Rules {
  bool substring = false;
  bool case_sensitive = false;
  std::optional<std::vector<std::string>> prefixes = {};
  bool overlapping = false;
  int min_severity = 1;
  std::map<std::string, std::vector<std::string>> forms = {};  // the inflected forms of some words
};

struct Result {
  std::size_t begin;  // bytes
  std::size_t end;
  std::string key;

  friend auto operator<=>(const Result&, const Result&) = default;
  friend std::ostream& operator<<(std::ostream& out, const Result& found) {
    return out << found.key << "@" << found.begin << ".." << found.end;
  }
};

// Returns the matches, sorted.
std::vector<Result> find(const std::vector<Row>& rows, const std::string& text, const Rules& rules);

}  // namespace oracle
