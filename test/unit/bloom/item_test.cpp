// The word rule and its fast paths, against the specification implemented directly with ICU.
#include "bloom/filter.h"

#include <gtest/gtest.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <random>
#include <string>

namespace wordfilter::bloom {
namespace {

std::string to_utf8(const icu::UnicodeString& text) {
  std::string bytes;
  return text.toUTF8String(bytes);
}

std::optional<uint64_t> compute_reference_hash(icu::UnicodeString word) {
  UErrorCode status = U_ZERO_ERROR;
  word = icu::Normalizer2::getNFDInstance(status)->normalize(word, status);
  word = icu::Normalizer2::getNFKCCasefoldInstance(status)->normalize(word, status);
  for (const char16_t apostrophe : {u'\u2018', u'\u2019', u'\u02BC'}) word.findAndReplace(apostrophe, u'\'');
  while (word.length() > 0 && u_isUWhiteSpace(word[0]) != 0) word.remove(0, 1);
  while (word.length() > 0 && u_isUWhiteSpace(word[word.length() - 1]) != 0) word.truncate(word.length() - 1);
  return word.length() == 0 ? std::nullopt : hash_item(to_utf8(word), false);
}

TEST(BloomWordRule, Examples) {
  const std::pair<const char*, const char*> cases[] = {
      {"\uFEFFWord\r", "word"},   {" \u00A0two words\t", "two words"}, {"CAFE\u0301", "caf\u00E9"},
      {"Don\u2019t", "don't"},    {"Stra\u00DFe", "strasse"},          {"\uFB01sh", "fish"},
      {"hy\u00ADphen", "hyphen"}, {"\u039F\u03A3", "\u03BF\u03C3"},    {"\u200E word", "word"},
      {"@[`{AZ", "@[`{az"},
  };
  for (const auto& [input, expected] : cases) {
    EXPECT_EQ(hash_item(input, true), hash_item(expected, false)) << input;
  }
  for (const char* blank : {"", " ", "\r", "\uFEFF", "\u200B"})
    EXPECT_EQ(hash_item(blank, true), std::nullopt);
  EXPECT_NE(hash_item("caf\u00E9", true), hash_item("cafe", true));
}

TEST(BloomWordRule, EveryCharacterFollowsTheSpecification) {
  for (UChar32 code = 0; code < 0x20000; ++code) {
    if (U_IS_SURROGATE(code)) continue;
    for (const auto& word : {icu::UnicodeString(code), icu::UnicodeString(u"E").append(code).append(u'x')}) {
      ASSERT_EQ(hash_item(to_utf8(word), true), compute_reference_hash(word)) << "U+" << std::hex << code;
    }
  }
}

TEST(BloomWordRule, RandomWordsFollowTheSpecification) {
  const std::pair<UChar32, UChar32> ranges[] = {{0, 0x7F},        {0x80, 0x2FF},    {0x370, 0x7FF},
                                                {0x300, 0x36F},   {0x1F80, 0x1FFF}, {0x2000, 0x206F},
                                                {0x1100, 0x11FF}, {0xFEF0, 0xFF5F}, {0x10400, 0x1044F}};
  std::mt19937 random(1);
  for (int round = 0; round < 100'000; ++round) {
    const std::size_t range_count = 1 + random() % std::size(ranges);
    icu::UnicodeString word;
    for (unsigned length = random() % (round % 16 == 0 ? 140 : 18); length > 0; --length) {
      const auto [first, last] = ranges[random() % range_count];
      word.append(std::uniform_int_distribution<UChar32>(first, last)(random));
    }
    ASSERT_EQ(hash_item(to_utf8(word), true), compute_reference_hash(word)) << to_utf8(word);
  }
}

TEST(BloomWordRule, LongWordsAreFoldedInSegments) {
  std::string upper = "A";
  std::string lower = "a";
  for (int count = 0; count < 100'000; ++count) {
    upper += "\u00C9";
    lower += "\u00E9";
  }
  EXPECT_EQ(hash_item(upper, true), hash_item(lower, false));
  // The segment boundary falls between the letter and its accent.
  const std::string cut = std::string(1024, 'e') + "\u0301";
  EXPECT_EQ(hash_item(cut, true), hash_item(cut, false));
}

}  // namespace
}  // namespace wordfilter::bloom
