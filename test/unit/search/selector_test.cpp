// The select stage: scopes, groups, categories and lemmas.
#include <gmock/gmock.h>

#include <deque>
#include <map>
#include <random>
#include <set>

#include "api/suggest.h"
#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

using match::Entry;
using match::Mode;
using testing::ElementsAre;
using testing::IsEmpty;

const match::Settings kWithBuiltin{.mode = Mode::profanity, .include_builtin = true};

TEST(Scopes, ATenantsRowWinsThenTheSharedOneThenTheBuiltInOne) {
  Dictionary dictionary({{.term = "frak"},
                         {.term = "smeg", .scope = "1"},
                         {.term = "frak", .allow = true, .scope = "2"},
                         {.term = "damn", .allow = true},
                         {.term = "DAMN", .scope = "2"}},
                        kWithBuiltin);
  constexpr std::string_view kText = "damn frak smeg shit";
  EXPECT_THAT(dictionary.find(kText), ElementsAre("frak", "shit"));
  EXPECT_THAT(dictionary.find(kText, {.scope = "1"}), ElementsAre("frak", "smeg", "shit"));
  EXPECT_THAT(dictionary.find(kText, {.scope = "2"}), ElementsAre("damn", "shit"));
  EXPECT_THAT(dictionary.find(kText, {.scope = ""}), ElementsAre("frak", "shit"));
}

TEST(Scopes, ATenantsWildcardLeavesASharedException) {
  Dictionary dictionary({{.term = "frakture", .allow = true}, {.term = "frak*", .scope = "1"}},
                        {.mode = Mode::profanity});
  EXPECT_THAT(dictionary.find("frakture frakked", {.scope = "1"}), ElementsAre("frakked"));
}

TEST(Scopes, SuggestionsComeFromOneScope) {
  Dictionary dictionary({{.term = "apple", .key = "1"},
                         {.term = "apricot", .key = "2", .scope = "a"},
                         {.term = "apple", .key = "3", .allow = true, .scope = "b"}});
  const Vector<char> index = api::build_suggest_index(dictionary.image);
  const auto suggest = [&](std::optional<std::string_view> scope) {
    std::vector<std::string_view> terms;
    for (const auto entry :
         api::suggest({&dictionary.image}, {index.data(), index.size()}, {}, "ap", 9, {.scope = scope}))
      terms.push_back(entry.term());
    return terms;
  };
  EXPECT_THAT(suggest(std::nullopt), ElementsAre("apple"));
  EXPECT_THAT(suggest("a"), ElementsAre("apple", "apricot"));
  EXPECT_THAT(suggest("b"), IsEmpty());
}

TEST(Lemmas, ARowCoversTheInflectionsOfABuiltInWord) {
  Dictionary dictionary({{.term = "fuck", .allow = true},
                         {.term = "Shit", .severity = 1},
                         {.term = "fucked", .severity = 3},
                         {.term = "shit", .severity = 3, .scope = "1"}},
                        kWithBuiltin);
  constexpr std::string_view kText = "fuck fucks fucked shit shits";
  EXPECT_THAT(dictionary.find(kText), ElementsAre("fucked", "shit", "shits"));
  EXPECT_THAT(dictionary.find(kText, {.min_severity = 2}), ElementsAre("fucked"));
  EXPECT_THAT(dictionary.find(kText, {.min_severity = 3, .scope = "1"}),
              ElementsAre("fucked", "shit", "shits"));
}

TEST(Categories, ChooseAmongRowsAndBuiltInWords) {
  Dictionary dictionary({{.term = "frak", .category = "fiction"},
                         {.term = "smeg"},
                         {.term = "shit", .severity = 3},
                         {.term = "damn", .category = "religious"}},
                        kWithBuiltin);
  const auto find = [&](std::string_view category) {
    return dictionary.find("frak smeg shit damn fuck", {.categories = std::span(&category, 1)});
  };
  EXPECT_THAT(find("fiction"), ElementsAre("frak"));
  EXPECT_THAT(find("swearing"), ElementsAre("shit", "fuck"));
  EXPECT_THAT(find("all"), ElementsAre("frak", "smeg", "shit", "damn", "fuck"));
}

TEST(BuiltinLayer, IsNotCopiedIntoAnImage) {
  const Dictionary dictionary({{.term = "frak"}}, kWithBuiltin);
  EXPECT_LT(dictionary.image.size(), 50'000U);
}

TEST(BuiltinLayer, ServesOtherModes) {
  Dictionary dictionary({{.term = "frak"}}, {.mode = Mode::words, .include_builtin = true});
  EXPECT_THAT(dictionary.find("frak, shit, sh1t"), ElementsAre("frak", "shit"));
}

TEST(Groups, ARepeatedSpellingHasOneListOfEntries) {
  std::deque<std::string> keys;
  std::vector<Entry> rows;
  rows.reserve(2001);
  for (int key = 0; key < 2000; ++key) rows.push_back({"John Smith", keys.emplace_back(std::to_string(key))});
  rows.push_back({"JOHN SMITH", "7"});
  Dictionary dictionary(rows);
  const auto spans = dictionary.matcher.find_spans("John Smith and john smith");
  ASSERT_EQ(spans.size(), 2U);
  EXPECT_EQ(dictionary.matcher.get_entries(spans[0]).size(), 2000U);
  EXPECT_EQ(dictionary.matcher.get_entries(spans[0]).data(), dictionary.matcher.get_entries(spans[1]).data());
  EXPECT_EQ(dictionary.matcher.find("John Smith and john smith").size(), 4000U);
}

// Rows whose key ends in 0.
struct Policy final : match::EntryFilter {
  bool hides(match::EntryRef entry) const override { return entry.key()->ends_with('0'); }
};

// The keys that a word matches, by the rules as the manual states them.
std::set<std::string_view> compute_expected_keys(const std::vector<Entry>& rows, std::string_view word,
                                                 const match::MatchOptions& options) {
  std::vector<Entry> shared, scoped;
  for (const Entry& row : rows) {
    if (row.term != word || (options.invisible != nullptr && row.key->ends_with('0'))) continue;
    if (!row.scope) shared.push_back(row);
    if (row.scope && row.scope == options.scope) scoped.push_back(row);
  }
  std::set<std::string_view> keys;
  for (const Entry& row : scoped.empty() ? shared : scoped) {
    if (row.allow) return {};
    if (row.severity >= options.min_severity &&
        (!options.categories || row.category == options.categories->front()))
      keys.insert(*row.key);
  }
  return keys;
}

TEST(Selector, EqualsTheRulesOnRandomRows) {
  constexpr std::string_view kWords[] = {"frak", "smeg", "gorram"}, kLabels[] = {"a", "b", "c"};
  const Policy policy;
  for (unsigned seed = 0; seed < 600; ++seed) {
    std::mt19937 random(seed);
    const auto pick_label = [&] {
      return random() % 2 == 0 ? std::optional(kLabels[random() % 3]) : std::nullopt;
    };
    std::deque<std::string> keys;
    std::vector<Entry> rows(random() % (seed % 2 == 0 ? 12 : 300));
    for (Entry& row : rows) {
      row = {kWords[random() % 3],
             keys.emplace_back(std::to_string(random() % 100)),
             pick_label(),
             static_cast<int>(1 + random() % 3),
             random() % (rows.size() + 1) == 0,
             false,
             pick_label()};
    }
    Dictionary dictionary(rows, {.mode = static_cast<Mode>(seed % 3)});
    ASSERT_EQ(dictionary.image.term_count(), rows.size());
    for (int call = 0; call < 8; ++call) {
      match::MatchOptions options{.min_severity = static_cast<int>(1 + random() % 3), .scope = pick_label()};
      if (random() % 3 == 0) options.categories = std::span(&kLabels[random() % 3], 1);
      if (random() % 3 == 0) options.invisible = &policy;
      const std::string_view word = kWords[random() % 3];
      const auto expected_keys = compute_expected_keys(rows, word, options);
      const std::multiset<std::string_view> expected(expected_keys.begin(), expected_keys.end());

      std::multiset<std::string_view> found, found_by_span;
      for (const match::Match& match : dictionary.matcher.find(word, options))
        found.insert(*match.entry.key());
      for (const match::Match& match : dictionary.matcher.find_spans(word, options)) {
        for (const auto entry : dictionary.matcher.get_entries(match)) found_by_span.insert(*entry.key());
      }
      ASSERT_EQ(found, expected) << "seed " << seed;
      ASSERT_EQ(found_by_span, expected) << "seed " << seed;
      ASSERT_EQ(dictionary.matcher.has_match(word, options), !expected.empty()) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace wordfilter::test
