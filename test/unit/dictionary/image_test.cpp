// The packed form of entries, the sections of an image, and the limit on a term's length.
#include <gtest/gtest.h>

#include <string>

#include "search/matcher.h"

namespace wordfilter::test {
namespace {

using match::Mode;
using match::SectionTag;

TEST(PackedEntry, RoundTripsEveryCombinationOfFields) {
  for (int fields = 0; fields < 16; ++fields) {
    match::Entry entry{.term = "term", .builtin = (fields & 1) != 0};
    if (entry.builtin) entry.attributes.lemma_id = 7;
    if ((fields & 2) != 0) entry.key = "key";
    if ((fields & 4) != 0) entry.category = "category";
    if ((fields & 8) != 0) entry.scope = "scope";
    Vector<char> bytes;
    match::EntryRef::append(bytes, entry);
    const match::EntryRef packed(bytes.data());
    EXPECT_EQ(packed.term(), entry.term);
    EXPECT_EQ(packed.attributes().lemma_id, entry.attributes.lemma_id);
    EXPECT_EQ(packed.key(), entry.key);
    EXPECT_EQ(packed.category(), entry.category);
    EXPECT_EQ(packed.scope(), entry.scope);
    EXPECT_EQ(packed.end() - packed.begin(), static_cast<std::ptrdiff_t>(bytes.size()));
  }
}

TEST(ImageSections, OnlyThoseOfTheModeArePresent) {
  for (const Mode mode : {Mode::words, Mode::profanity, Mode::substring}) {
    const Vector<char> bytes = match::ImageBuilder({.mode = mode}).finish();
    const match::Image image({bytes.data(), bytes.size()});
    const auto has_section = [&](SectionTag tag) { return !image.find_section(tag).empty(); };
    EXPECT_EQ(has_section(SectionTag::words_index), mode == Mode::words);
    EXPECT_EQ(has_section(SectionTag::profanity_index), mode == Mode::profanity);
    EXPECT_EQ(has_section(SectionTag::identifier_prefilter), mode == Mode::profanity);
    EXPECT_EQ(has_section(SectionTag::substring_index), mode == Mode::substring);
    EXPECT_EQ((image.index().data() - image.data()) % 64, 0);
  }
}

TEST(EntryLength, IsLimitedInCharactersInEveryMode) {
  std::string longest_term;
  for (std::size_t count = 0; count < match::kMaxEntryLength / 2; ++count) longest_term += "жз";
  const std::string too_long_term = longest_term + "ж";
  for (const Mode mode : {Mode::words, Mode::profanity, Mode::substring}) {
    match::ImageBuilder builder({.mode = mode});
    builder.add({.term = longest_term});
    builder.add({.term = too_long_term});
    builder.add({.term = too_long_term, .scope = "tenant"});
    const Vector<char> bytes = builder.finish();
    const match::Image image({bytes.data(), bytes.size()});
    EXPECT_EQ(image.term_count(), 1U);
    EXPECT_TRUE(match::Matcher({&image}).has_match(longest_term));
  }
}

}  // namespace
}  // namespace wordfilter::test
