#include "bloom/spelling.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>
#include <string>
#include <vector>

namespace wordfilter::bloom {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<std::string_view> find_misspellings(std::string_view text,
                                                const std::set<std::string_view>& known = {}) {
  std::vector<std::string_view> words;
  for_each_misspelling(
      text, [&](std::string_view word) { return known.contains(word); },
      [&](std::string_view word) { words.push_back(word); });
  return words;
}

TEST(BloomSpelling, SplitsAtAllButInnerApostrophes) {
  EXPECT_THAT(find_misspellings("\uFEFFone,two_three\r\n'four' it's l\u2019eau o''k"),
              ElementsAre("one", "two", "three", "four", "it's", "l\u2019eau", "o", "k"));
  EXPECT_THAT(find_misspellings("a\u2014b c\u200Bd e\U0001F600f col\u00B7legi"),
              ElementsAre("a", "b", "c", "d", "e", "f", "col\u00B7legi"));
  EXPECT_THAT(find_misspellings(""), IsEmpty());
  EXPECT_THAT(find_misspellings("' - \u0301 \u2764\uFE0F"), IsEmpty());
}

TEST(BloomSpelling, KeepsMarksAndTrimsInvisibleCharacters) {
  EXPECT_THAT(find_misspellings("cafe\u0301 hy\u00ADphen\u200E हिन्दी"),
              ElementsAre("cafe\u0301", "hy\u00ADphen", "हिन्दी"));
}

TEST(BloomSpelling, SkipsNumbers) {
  EXPECT_THAT(find_misspellings("42 3.14 1,000 3rd 1990's \u0664\u0662 \u00BD h3llo 10-fold"),
              ElementsAre("h3llo", "fold"));
}

TEST(BloomSpelling, AcceptsListedCompoundsAndApostrophes) {
  const std::set<std::string_view> known{"hocus-pocus", "'tis", "goin'", "well", "known"};
  EXPECT_THAT(find_misspellings("hocus-pocus, 'tis goin' well-known-", known), IsEmpty());
  EXPECT_THAT(find_misspellings("hocus tis goin wel-known hocus-pocus-x", known),
              ElementsAre("hocus", "tis", "goin", "wel", "hocus", "pocus", "x"));
}

TEST(BloomSpelling, LooksALongCompoundUpOnce) {
  std::string text = "a";
  for (int count = 0; count < 10'000; ++count) text += "-a";
  std::size_t bytes = 0;
  const auto count_bytes = [&](std::string_view word) {
    bytes += word.size();
    return false;
  };
  for_each_misspelling(text, count_bytes, [](std::string_view) {});
  EXPECT_EQ(bytes, text.size() + 10'001);
}

}  // namespace
}  // namespace wordfilter::bloom
