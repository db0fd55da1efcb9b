// Prints the matches of a list of names in some texts, for score.py: the text's number, the match's first
// character and length, and the name's number.
//
//   bench-mentions-find NAMES TEXTS [SETTING...]
#include <iostream>

#include "input.h"
#include "text/utf8.h"

int main(int count, char** arguments) {
  using namespace wordfilter;  // NOLINT(google-build-using-namespace)
  bench::NameList names(arguments[1], {arguments + 3, arguments + count});
  std::size_t number = 0;
  for (const std::string& body : bench::read_texts(arguments[2])) {
    text::CharCounter counter(body);
    for (const match::Match& match : names.matcher.find(body)) {
      std::cout << number << ' ' << counter.count_chars_before(match.begin) + 1 << ' '
                << text::count_chars(get_matched_text(body, match)) << ' ' << match.entry.key().value_or("")
                << '\n';
    }
    ++number;
  }
}
