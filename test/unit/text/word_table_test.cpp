// The generated word tables, through their builder and through the lexicon.
#include "text/word_table.h"

#include <gtest/gtest.h>

#include <string>

#include "text/language/lexicon.h"
#include "tools/word_table_builder.h"

namespace wordfilter::test {
namespace {

TEST(WordTable, FindsExactlyItsWords) {
  for (const uint64_t word_count : {0, 1, 2, 3, 100, 5000}) {
    generate::WordTableBuilder builder;
    for (uint64_t number = 1; number <= word_count; ++number)
      builder.add("word" + std::to_string(number), number);
    const text::WordTable table = builder.build();
    for (uint64_t number = 1; number <= 2 * word_count + 1; ++number)
      ASSERT_EQ(table[text::WordHash("WORD" + std::to_string(number))], number <= word_count ? number : 0);
  }
}

TEST(WordTable, HashOfAsciiLettersEqualsHashOfWord) {
  constexpr std::string_view kText = "LoveLace";
  for (std::size_t length = 1; length <= kText.size(); ++length) {
    EXPECT_EQ(text::WordHash::from_ascii_letters(text::load_u64_at(kText, 0), length).value(),
              text::WordHash(kText.substr(0, length)).value());
  }
}

TEST(Lexicon, ClassifiesWordsAndSuffixes) {
  EXPECT_TRUE(text::get_word_classes(u"the").has(text::WordClass::function));
  EXPECT_TRUE(text::get_word_classes(u"lovelace").empty());
  EXPECT_TRUE(text::get_suffix_classes(u"finanzminister").has(text::WordClass::title));
  EXPECT_TRUE(text::get_suffix_classes(u"lovelace").empty());
}

}  // namespace
}  // namespace wordfilter::test
