// A dictionary for tests, which is built from a list of rows and returns results that are easy to compare.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/simd.h"
#include "search/matcher.h"

namespace wordfilter::test {

inline std::string repeat(std::string_view piece, std::size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

inline Vector<char> build_image(const std::vector<match::Entry>& entries,
                                const match::Settings& settings = {}) {
  match::ImageBuilder builder(settings);
  for (const match::Entry& entry : entries) builder.add(entry);
  return builder.finish();
}

class Dictionary {
 public:
  explicit Dictionary(const std::vector<match::Entry>& entries, const match::Settings& settings = {})
      : bytes_(build_image(entries, settings)), image({bytes_.data(), bytes_.size()}), matcher({&image}) {}

  // The matched substrings of the text.
  std::vector<std::string> find(std::string_view text, match::MatchOptions options = {}) {
    std::vector<std::string> found;
    for (const match::Match& match : matcher.find(text, options)) {
      found.emplace_back(text.substr(match.begin, match.end - match.begin));
    }
    return found;
  }

 private:
  Vector<char> bytes_;

 public:
  match::Image image;
  match::Matcher matcher;
};

// Runs `check` on each SIMD target that this CPU has. An emulator names the one target that it is there for.
template <class Check>
void for_each_simd_target(Check check) {
  const int best = static_cast<int>(detect_simd_target());
  const char* only = std::getenv("WORDFILTER_TEST_TARGET");
  if (only != nullptr) {
    ASSERT_EQ(get_simd_target_name(detect_simd_target()), only);
  }
  for (int target = only != nullptr ? best : 0; target <= best; ++target) {
    active_simd_target = static_cast<SimdTarget>(target);
    SCOPED_TRACE(get_simd_target_name(active_simd_target));
    check();
  }
}

}  // namespace wordfilter::test
