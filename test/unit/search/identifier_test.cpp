// User names, slugs and hashtags, whose words are delimited by case, digits and separators, or concatenated.
#include <gmock/gmock.h>

#include <random>

#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

using match::Mode;
using testing::ElementsAre;
using testing::IsEmpty;

const match::MatchOptions kIdentifier{.identifier = true}, kProse{.hashtags = true};

class Identifiers : public testing::Test {
 protected:
  Dictionary builtin{{}, {.mode = Mode::profanity, .include_builtin = true}};
};

TEST_F(Identifiers, CaseDigitsAndSeparatorsAreBoundaries) {
  EXPECT_THAT(builtin.find("BigDick69", kIdentifier), ElementsAre(testing::HasSubstr("Dick")));
  EXPECT_THAT(builtin.find("xXshitXx", kIdentifier), ElementsAre(testing::EndsWith("shit")));
  EXPECT_THAT(builtin.find("69whore", kIdentifier), ElementsAre(testing::EndsWith("whore")));
  EXPECT_THAT(builtin.find("the_cunt.of-oz", kIdentifier), ElementsAre("cunt"));
  EXPECT_THAT(builtin.find("N1gg3rSlayer", kIdentifier), ElementsAre("N1gg3r"));
}

TEST_F(Identifiers, ConcatenatedWordsAreFound) {
  for (const char* name :
       {"suckmydick", "ieatass", "zorbwhore", "happyb1tchday", "mrtwatman", "bastardking7"})
    EXPECT_TRUE(builtin.matcher.has_match(name, kIdentifier)) << name;
}

TEST_F(Identifiers, AccidentalSubstringsDoNotMatch) {
  for (const char* name :
       {"ClassicGamer", "Cassandra99", "PeacockFan", "DickensReader", "bob455", "WolfKiller", "YoshitoK",
        "scunthorpefc", "tina55", "grasshopper", "cucumberman", "titanicfan", "hancock_1776", "matsushita",
        "therapist", "analyst42", "raccoonlover"})
    EXPECT_THAT(builtin.find(name, kIdentifier), IsEmpty()) << name;
}

TEST_F(Identifiers, ProseIsSegmentedOnlyInHashtags) {
  EXPECT_THAT(builtin.find("MrTwatMan said #MrTwatMan", kProse), ElementsAre("Twat"));
  EXPECT_THAT(builtin.find("page/#MrTwatMan and #ClassicGamer", kProse), IsEmpty());
}

TEST(UsersEntries, MatchInIdentifiersInEveryMode) {
  Dictionary names({{.term = "Ada Lovelace"}, {.term = "Ronald McDonald"}});
  for (const char* name : {"AdaLovelace", "adalovelace", "ada_lovelace", "ADA-LOVELACE"})
    EXPECT_THAT(names.find(name + std::string("1815"), kIdentifier), ElementsAre(name));
  EXPECT_THAT(names.find("RonaldMcDonald", kIdentifier), ElementsAre("RonaldMcDonald"));
  EXPECT_THAT(names.find("Happy #AdaLovelaceDay, not AdaLovelace", kProse), ElementsAre("AdaLovelace"));
  EXPECT_THAT(names.find("nevadalovelace", kIdentifier), IsEmpty());

  Dictionary parts({{.term = "free money"}}, {.mode = Mode::substring});
  EXPECT_THAT(parts.find("getFreeMoneys", kIdentifier), ElementsAre("FreeMoney"));

  Dictionary words({{.term = "smeg"}, {.term = "smegkin", .allow = true}}, {.mode = Mode::profanity});
  EXPECT_THAT(words.find("bigsm3ghead", kIdentifier), ElementsAre("sm3g"));
  EXPECT_THAT(words.find("bigsmegkin", kIdentifier), IsEmpty());
}

TEST(BuiltinWords, ReportTheSameTermInEverySegmentation) {
  Dictionary builtin({}, {.mode = Mode::profanity, .include_builtin = true});
  for (const char* name : {"bitch", "my_bitch", "Bitch99", "b_i_t_c_h"}) {
    const auto matches = builtin.matcher.find(name, kIdentifier);
    ASSERT_EQ(matches.size(), 1U) << name;
    EXPECT_EQ(matches.front().entry.term(), "bitch") << name;
  }
}

TEST(UsersEntries, OfAnotherTenantChangeNothing) {
  Dictionary alone({{.term = "frak"}}, {.mode = Mode::profanity});
  Dictionary shared(
      {{.term = "frak"}, {.term = "frak frak", .scope = "1"}, {.term = "frakfraks", .scope = "1"}},
      {.mode = Mode::profanity});
  for (const char* name : {"frakfraksdamn", "bigfrakfrak", "frakfraks"})
    EXPECT_EQ(shared.find(name, kIdentifier), alone.find(name, kIdentifier)) << name;
}

TEST_F(Identifiers, MatchesAreSortedAndInBounds) {
  const std::vector<std::string> pieces{"fuck", "Shit", "ass", "my",     "BIG", "7", "_",
                                        " ",    "#",    "é",   "\u0301", "中",  "$"};
  std::mt19937 random(14);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (unsigned count = random() % (round % 100 == 0 ? 3000 : 12); count > 0; --count)
      text += pieces[random() % pieces.size()];
    const match::MatchOptions options = round % 2 == 0 ? kIdentifier : kProse;
    const bool has_any = builtin.matcher.has_match(text, options);
    const auto matches = builtin.matcher.find(text, options);
    ASSERT_EQ(has_any, !matches.empty()) << text;
    uint32_t end = 0;
    for (const match::Match& match : matches) {
      ASSERT_TRUE(end <= match.begin && match.begin < match.end && match.end <= text.size()) << text;
      end = match.end;
    }
  }
}

}  // namespace
}  // namespace wordfilter::test
