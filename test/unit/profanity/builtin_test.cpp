// The built-in lists.
#include "search/builtin_images.h"

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "api/explain.h"
#include "dictionary/builtin/lists.h"
#include "profanity_dictionary.h"

namespace wordfilter::test {
namespace {

constexpr std::string_view kEveryCategory[] = {match::kAllCategories};

// Whether the entry counts in a call with the default languages and categories.
bool is_default_entry(const match::Entry& entry) {
  return !entry.allow && entry.attributes.languages.contains(text::Language::en) &&
         (entry.attributes.flags & match::BuiltinAttributes::kOptIn) == 0;
}

TEST(BuiltinList, CensorsEveryCase) {
  for_each_simd_target([] {
    ProfanityDictionary dictionary(std::vector<match::Entry>{},
                                   {.mode = kProfanity, .include_builtin = true});
    std::ifstream file("test/cases/censor.jsonl");
    int count = 0;
    for (std::string line; std::getline(file, line); ++count) {
      const auto row = nlohmann::json::parse(line);
      EXPECT_EQ(dictionary.censor(row["text"].get<std::string>()), row["expect"].get<std::string>()) << line;
    }
    EXPECT_GE(count, 100);
  });
}

TEST(BuiltinList, CatchesEachOfItsTerms) {
  for (const match::Entry& entry : match::get_builtin_entries()) {
    if (entry.allow) continue;
    const std::string term(api::strip_term_wildcards({.mode = kProfanity}, entry.term));
    const match::MatchOptions options{.languages = entry.attributes.languages, .categories = kEveryCategory};
    if (is_default_entry(entry)) {
      EXPECT_EQ(ProfanityDictionary::get_builtin().find("so " + term + " then"), std::vector{term});
    } else {
      EXPECT_FALSE(ProfanityDictionary::get_builtin().matcher.explain(term, options).empty()) << term;
    }
  }
}

TEST(BuiltinList, HasNoPhraseWithAnEntryInIt) {
  for (const match::Entry& entry : match::get_builtin_entries()) {
    if (!is_default_entry(entry) || entry.term.find(' ') == std::string_view::npos) continue;
    std::istringstream words{std::string(entry.term)};
    for (std::string word; words >> word;)
      EXPECT_FALSE(ProfanityDictionary::get_builtin().matcher.has_match(word)) << entry.term;
  }
}

TEST(BuiltinList, DoesNotMatchOrdinaryWordsOrNames) {
  ProfanityDictionary::get_builtin().expect_matches(
      {"Penistone, Clitheroe, Lightwater, Essex, Cockermouth, Phuket, Fukuoka, Niger, Wankdorf, Shitara",
       "a debugger, a niggling niggardly snigger, a mishit, Shiites, a pussycat, cumin, a titmouse, arsenal",
       "a bullshot on the deckhead, Jaap, Schwarzer",
       "gay, lesbian, Jew, black, penis, vagina, breast, sex, hell, screw, balls, suck, cracker",
       "magna cum laude, Moby Dick, Dick Van Dyke, a chink in the armour, tit for tat, a Maine Coon",
       "bit-checking, who-really, push-it, music.until, e2fsck, fka, plss, SPLC, kick the ball deep",
       "Senator Coons, but ‹coons› and ‹COONS›", "‹shiiiite›", "‹p3nis›", "play C#m, b*c", "‹fuck›!‹shit›"});
}

TEST(BuiltinList, ReportsTheLikeliestWord) {
  for (const auto& [text, term] : {std::pair{"s**t", "shit"},
                                   {"f**k", "fuck"},
                                   {"b***h", "bitch"},
                                   {"Sh1t", "shit"},
                                   {"f***ing", "fucking"},
                                   {"fuuuck", "fuck"},
                                   {"b_i_t_c_h", "bitch"},
                                   {"c u n t", "cunt"},
                                   {"fuckery2", "fuckery"},
                                   {"xfuckx", "*fuck*"}}) {
    const auto matches = ProfanityDictionary::get_builtin().matcher.find(text);
    ASSERT_EQ(matches.size(), 1U) << text;
    EXPECT_EQ(matches[0].entry.term(), term);
  }
}

TEST(BuiltinList, GroupsInflectionsByLemma) {
  const auto get_lemma_id = [](std::string_view word) {
    return ProfanityDictionary::get_builtin().matcher.find(word)[0].entry.attributes().lemma_id;
  };
  EXPECT_NE(match::find_lemma_id("Bitch"), 0U);
  EXPECT_EQ(get_lemma_id("bitches"), match::find_lemma_id("Bitch"));
  EXPECT_EQ(get_lemma_id("whoring"), match::find_lemma_id("whore"));
  EXPECT_EQ(get_lemma_id("fapping"), match::find_lemma_id("fap"));
  EXPECT_EQ(get_lemma_id("dagoes"), match::find_lemma_id("dago"));
  EXPECT_NE(get_lemma_id("motherfucker"), match::find_lemma_id("fuck"));
  EXPECT_EQ(match::find_lemma_id("bitches"), 0U);
  EXPECT_EQ(match::find_lemma_id("table"), 0U);
}

TEST(BuiltinList, HasThreeSeverities) {
  EXPECT_EQ(ProfanityDictionary::get_builtin().censor("damn shit cunt", 2), "damn **** ****");
  EXPECT_EQ(ProfanityDictionary::get_builtin().censor("damn shit cunt", 3), "damn shit ****");
}

}  // namespace
}  // namespace wordfilter::test
