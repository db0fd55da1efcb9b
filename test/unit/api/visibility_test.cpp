// Differential test: a row that a call cannot see, through its scope or a policy, changes none of its
// results.
#include <gmock/gmock.h>

#include <deque>
#include <random>
#include <set>

#include "api/explain.h"
#include "api/suggest.h"
#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

struct HiddenKeyFilter final : match::EntryFilter {
  bool hides(match::EntryRef entry) const override { return entry.key() == "hidden"; }
};

// What explain, find_terms, has_terms and suggest_terms return.
std::multiset<std::string> collect_results(const std::vector<match::Entry>& rows,
                                           const match::Settings& settings,
                                           const std::vector<std::string>& texts,
                                           const match::MatchOptions& options) {
  Dictionary dictionary(rows, settings);
  std::multiset<std::string> results;
  api::LocalDictionary local_dictionary({&dictionary.image});
  const api::Options default_options;
  api::Search search(local_dictionary, default_options);
  search.matching = options;
  for (const std::string& text : texts) {
    const auto add_result = [&](match::EntryRef entry, const auto&... details) {
      results.insert(testing::PrintToString(
          std::tuple(text, std::string(entry.term()), std::string(entry.key().value_or("")), details...)));
    };
    api::explain(search, text, [&](const api::ExplainedCandidate& candidate) {
      std::string description(candidate.reason);
      for (const std::string_view folding : candidate.foldings) description.append(", ").append(folding);
      add_result(candidate.entry, candidate.source.begin, candidate.source.end, description);
    });
    for (const match::Match& match : dictionary.matcher.find(text, options))
      add_result(match.entry, match.begin, match.end, match.deviations);
    if (search.has_match(api::Document(text))) results.insert("any " + text);
  }
  const Vector<char> index = api::build_suggest_index(dictionary.image);
  for (const auto entry :
       api::suggest({&dictionary.image}, {index.data(), index.size()}, {}, texts[0].substr(0, 2), 5, options))
    results.insert("suggest " + std::string(entry.term()));
  return results;
}

TEST(HiddenRows, ChangeNoResult) {
  const std::vector<std::string> terms = {"where", "apollo", "fack", "frak",  "shit", "fuck",
                                          "ass",   "class",  "cock", "lane",  "Ada",  "Lovelace",
                                          "King",  "dick",   "big",  "sitch", "bit",  "is"};
  const std::vector<std::string> disguises = {"f4ck",    "sh1t",  "a b i t c h", "a f r a k", "fr*k",
                                              "b*ass*d", "fu.ck", "Adas",        "shits"};
  const std::vector<std::string> separators = {" ", " ", " ", " ", "", "-", ", ", " #"};
  const match::Settings all_settings[] = {
      {.mode = match::Mode::profanity, .include_builtin = true},
      {.mode = match::Mode::profanity},
      {.mode = match::Mode::words, .inflect = {text::Language::en}, .short_forms = true},
      {.mode = match::Mode::substring}};
  const HiddenKeyFilter filter;
  for (unsigned seed = 0; seed < 1200; ++seed) {
    std::mt19937 random(seed);
    const auto choose = [&](const std::vector<std::string>& choices) {
      return choices[random() % choices.size()];
    };
    std::deque<std::string> strings;
    std::vector<match::Entry> visible_rows, all_rows;
    const bool uses_policy = random() % 2 == 0;
    for (int index = 0; index < 16; ++index) {
      std::string& term = strings.emplace_back(choose(terms));
      if (random() % 3 == 0) term += ' ' + choose(terms);
      if (random() % 8 == 0) term.insert(0, 1, '*').push_back('*');
      match::Entry row{
          .term = term, .key = strings.emplace_back(std::to_string(index)), .allow = random() % 5 == 0};
      if (random() % 3 == 0) {
        visible_rows.push_back(row);
      } else {
        row.key = "hidden";
        if (!uses_policy) row.scope = "other";
      }
      all_rows.insert(all_rows.end(), row.key == "hidden" && random() % 8 == 0 ? 40 : 1, row);
    }
    std::vector<std::string> texts(12);
    for (std::string& text : texts) {
      for (int index = 0; index < 4; ++index) {
        text += choose(random() % 4 == 0 ? disguises : terms);
        text += choose(separators);
      }
    }
    const match::MatchOptions options{.identifier = random() % 4 == 0,
                                      .hashtags = true,
                                      .scope = "tenant",
                                      .invisible = uses_policy ? &filter : nullptr};
    const match::Settings& settings = all_settings[seed % std::size(all_settings)];
    std::vector<std::string> differences;
    std::ranges::set_symmetric_difference(collect_results(all_rows, settings, texts, options),
                                          collect_results(visible_rows, settings, texts, options),
                                          std::back_inserter(differences));
    EXPECT_THAT(differences, testing::IsEmpty())
        << "seed " << seed << (options.identifier ? ", identifier" : "");
  }
}

}  // namespace
}  // namespace wordfilter::test
