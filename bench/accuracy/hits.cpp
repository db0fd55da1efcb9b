// Prints what the built-in lists match in each line of standard input, without a server: the matches as
// "text=term/category", a tab, and the line.
//
//   accuracy-hits LANGUAGE[,LANGUAGE...] [CATEGORY[,CATEGORY...]]
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "search/matcher.h"

namespace {

std::vector<std::string> split_at_commas(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream stream(list);
  for (std::string item; std::getline(stream, item, ',');) items.push_back(item);
  return items;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace wordfilter;
  if (argc < 2) {
    std::cerr << "usage: accuracy-hits LANGUAGE[,LANGUAGE...] [CATEGORY[,CATEGORY...]]\n";
    return 2;
  }
  match::MatchOptions options{.hashtags = true, .languages = {}};
  for (const std::string& code : split_at_commas(argv[1])) {
    const auto language = text::find_language(code);
    if (!language && code != "all") {
      std::cerr << "unknown language " << code << '\n';
      return 2;
    }
    options.languages =
        options.languages | (language ? text::LanguageSet{*language} : text::kListedLanguages);
  }
  const std::vector<std::string> names = split_at_commas(argc > 2 ? argv[2] : "");
  const std::vector<std::string_view> categories(names.begin(), names.end());
  if (!categories.empty()) options.categories = categories;

  const Vector<char> bytes =
      match::ImageBuilder({.mode = match::Mode::profanity, .include_builtin = true}).finish();
  const match::Image image({bytes.data(), bytes.size()});
  match::Matcher matcher({&image});

  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  for (std::string line; std::getline(std::cin, line);) {
    for (const match::Match& match : matcher.find(line, options)) {
      std::cout << match::get_matched_text(line, match) << '=' << match.entry.term() << '/'
                << match.entry.category().value_or("") << ';';
    }
    std::cout << '\t' << line << '\n';
  }
}
