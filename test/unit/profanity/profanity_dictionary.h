// A profanity dictionary for tests, with censor() on top.
#pragma once

#include <cstdlib>
#include <initializer_list>
#include <string>
#include <vector>

#include "api/censor.h"
#include "test/unit/test_dictionary.h"

namespace wordfilter::test {

inline constexpr match::Mode kProfanity = match::Mode::profanity;

// WORDFILTER_ROUNDS=100 makes a thorough run.
inline int scale_rounds(int default_count) {
  const char* factor = std::getenv("WORDFILTER_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
  return default_count * (factor != nullptr ? std::stoi(factor) : 1);
}

class ProfanityDictionary : public Dictionary {
 public:
  using Dictionary::Dictionary;
  // Only `words`, without the built-in lists.
  ProfanityDictionary(std::initializer_list<const char*> words)
      : Dictionary(make_entries(words), {.mode = kProfanity}) {}

  static ProfanityDictionary& get_builtin() {
    static ProfanityDictionary dictionary(std::vector<match::Entry>{},
                                          {.mode = kProfanity, .include_builtin = true});
    return dictionary;
  }

  std::string censor(std::string_view text, int min_severity = match::kMildSeverity) {
    const auto matches = matcher.find(text, {.min_severity = min_severity});
    const api::Mask mask("*");
    std::string censored;
    mask.apply({text, markup::Format::text}, matches,
               [&](std::size_t size) { return censored.assign(size, '?').data(); });
    return censored;
  }

  // Each text has its matches between ‹ and ›.
  void expect_matches(std::initializer_list<std::string_view> marked_texts) {
    constexpr std::string_view kOpen = "‹", kClose = "›";
    for (const std::string_view marked : marked_texts) {
      std::string text(marked);
      for (const std::string_view mark : {kOpen, kClose}) {
        for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark))
          text.erase(at, mark.size());
      }
      std::string found;
      std::size_t offset_done = 0;
      for (const match::Match& match : matcher.find(text)) {
        if (match.begin < offset_done) continue;
        found.append(text, offset_done, match.begin - offset_done).append(kOpen);
        found.append(text, match.begin, match.end - match.begin).append(kClose);
        offset_done = match.end;
      }
      EXPECT_EQ(found.append(text, offset_done), marked);
    }
  }

 private:
  static std::vector<match::Entry> make_entries(std::initializer_list<const char*> words) {
    std::vector<match::Entry> entries;
    for (const char* word : words) entries.push_back({.term = word});
    return entries;
  }
};

}  // namespace wordfilter::test
