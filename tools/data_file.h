// Reads the files in data/, and expands the pattern notation that data/README.md describes.
#pragma once

#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "text/language/language.h"

namespace wordfilter::generate {

struct Term {
  std::string text;
  std::string lemma;  // `text` with the first choice of each pair of parentheses
};
using Terms = std::vector<Term>;

inline std::string trim_spaces(const std::string& text) {
  const auto first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') - first + 1);
}

// A recursive-descent parser that expands braces, parentheses and sets.
class PatternExpander {
 public:
  void define_set(const std::string& name, std::string_view pattern) { sets_[name] = expand(pattern); }

  Terms expand(std::string_view pattern) {
    rest_ = pattern;
    Terms terms = parse_alternatives();
    if (!rest_.empty()) throw std::runtime_error(std::string("unmatched ") + rest_[0]);
    return terms;
  }

 private:
  bool consume(char expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // NOLINTBEGIN(misc-no-recursion): braces nest
  Terms parse_alternatives() {
    Terms all;
    do {
      Terms prefixes(1);
      while (!rest_.empty() && rest_[0] != ',' && rest_[0] != '}' && rest_[0] != ')') {
        const Terms suffixes = parse_atom();
        Terms joined;
        for (const Term& prefix : prefixes) {
          for (const Term& suffix : suffixes)
            joined.push_back({prefix.text + suffix.text, prefix.lemma + suffix.lemma});
        }
        prefixes = std::move(joined);
      }
      all.insert(all.end(), prefixes.begin(), prefixes.end());
    } while (consume(','));
    return all;
  }

  Terms parse_atom() {
    if (consume('{')) {
      Terms terms = parse_alternatives();
      if (!consume('}')) throw std::runtime_error("unmatched {");
      return terms;
    }
    if (consume('(')) {
      Terms terms = parse_alternatives();
      if (!consume(')')) throw std::runtime_error("unmatched (");
      for (Term& term : terms) term.lemma = terms.front().lemma;
      return terms;
    }
    if (consume('<')) {
      const std::string name(rest_.substr(0, rest_.find('>')));
      rest_.remove_prefix(name.size());
      if (!consume('>') || !sets_.contains(name)) throw std::runtime_error("unknown set <" + name + ">");
      return sets_[name];
    }
    consume('\\');
    const std::string literal(rest_.substr(0, rest_.find_first_of(",{}()<\\", 1)));
    rest_.remove_prefix(literal.size());
    return {{literal, literal}};
  }
  // NOLINTEND(misc-no-recursion)

  std::string_view rest_;
  std::map<std::string, Terms> sets_;
};

using Fields = std::vector<std::string>;

inline Fields split_fields(const std::string& line) {
  std::istringstream stream(line);
  Fields fields;
  for (std::string field; stream >> field;) fields.push_back(field);
  return fields;
}

// Calls `visit(line)` for each line of the file at `path` that is not blank or a comment. A missing file has
// no lines. Errors are rethrown with the path and the line number.
template <class Visit>
void for_each_line(const std::string& path, Visit visit) {
  std::ifstream file(path);
  int line_number = 1;
  try {
    for (std::string line; std::getline(file, line); ++line_number) {
      const std::size_t first = line.find_first_not_of(" \t");
      if (first != std::string::npos && line[first] != '#') visit(line);
    }
  } catch (const std::exception& error) {
    throw std::runtime_error(path + ':' + std::to_string(line_number) + ": " + error.what());
  }
}

inline std::string get_data_path(text::Language language, const std::string& file_name) {
  return "data/" + std::string(text::get_language_code(language)) + '/' + file_name;
}

using Heading = Fields;

// Calls `visit(heading, term)` for each term that a data file of `language` expands to.
template <class Visit>
void for_each_term(text::Language language, const std::string& file_name, Visit visit) {
  PatternExpander expander;
  Heading heading;
  for_each_line(get_data_path(language, file_name), [&](const std::string& line) {
    if (line[0] == '[') {
      heading = split_fields(line.substr(1, line.find(']') - 1));
    } else if (const auto equals = line.find(" = "); equals != std::string::npos) {
      expander.define_set(trim_spaces(line.substr(0, equals)), line.substr(equals + 3));
    } else {
      if (heading.empty()) throw std::runtime_error("term precedes the first heading");
      for (const Term& untrimmed : expander.expand(line)) {
        const Term term{trim_spaces(untrimmed.text), trim_spaces(untrimmed.lemma)};
        if (term.text.empty()) throw std::runtime_error("pattern expands to an empty term");
        visit(heading, term);
      }
    }
  });
}

}  // namespace wordfilter::generate
