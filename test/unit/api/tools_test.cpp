// Masks, suggestions, lint and foldings, each without a Search.
#include <gmock/gmock.h>

#include "api/censor.h"
#include "api/explain.h"
#include "api/lint.h"
#include "api/suggest.h"
#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using Strings = std::vector<std::string>;

std::string apply_mask(std::string_view text, const api::Mask& mask) {
  Dictionary dictionary({{"héllo", "1"}, {"héllo", "2"}});
  const auto matches = dictionary.matcher.find(text);
  std::string out;
  mask.apply({text, markup::Format::text}, matches,
             [&](std::size_t size) { return out.assign(size, '?').data(); });
  return out;
}

TEST(Mask, ReplacesEachCharacterOrTheWholeMatch) {
  EXPECT_EQ(apply_mask("héllo, Hello!", api::Mask("*")), "*****, *****!");
  EXPECT_EQ(apply_mask("oh héllo", api::Mask("█", 2)), "oh hé███");
  EXPECT_EQ(apply_mask("oh héllo", api::Mask("*", 99)), "oh héll*");
  EXPECT_EQ(apply_mask("oh héllo you", api::Mask("[x]", 1)), "oh h[x] you");
  EXPECT_EQ(apply_mask("oh héllo you", api::Mask("")), "oh  you");
}

struct ChangedKeySet final : match::KeySet {
  bool contains(std::string_view key) const override { return key == "changed"; }
};

TEST(Suggest, MergesLayersInFoldedOrder) {
  const Dictionary base({{"Mary Ann"}, {"Marya"}, {"Márk"}, {"Maria", "changed"}, {"Mars"}, {"Zed"}});
  const Dictionary overlay({{"MARIO", "changed"}, {.term = "mars", .allow = true}});
  const ChangedKeySet hidden;
  const Vector<char> base_index = api::build_suggest_index(base.image);
  const Vector<char> overlay_index = api::build_suggest_index(overlay.image);
  const auto suggest = [&](std::string_view prefix, std::size_t limit = 10) {
    Strings terms;
    for (const match::EntryRef entry :
         api::suggest({&base.image, &overlay.image, &hidden}, {base_index.data(), base_index.size()},
                      {overlay_index.data(), overlay_index.size()}, prefix, limit)) {
      terms.emplace_back(entry.term());
    }
    return terms;
  };
  EXPECT_THAT(suggest("MÂR"), ElementsAre("MARIO", "Márk", "Mary Ann", "Marya"));
  EXPECT_THAT(suggest("", 2), ElementsAre("MARIO", "Márk"));
  EXPECT_THAT(suggest("mary "), ElementsAre("Mary Ann"));
  EXPECT_THAT(suggest("q"), IsEmpty());
}

TEST(Lint, NamesEachProblem) {
  api::Linter linter({});
  for (const std::string_view term : {"Zoé", "fine", "...", "zoe", " Zoé", "", "Prize"}) linter.add({term});
  linter.add({.term = "prize", .allow = true});
  Strings problems;
  for (const api::LintProblem& row : linter.finish()) problems.emplace_back(row.term + ": " + row.problem);
  EXPECT_THAT(problems, ElementsAre("...: can never match: it has no word",
                                    "zoe: folds to the same spelling as \"Zoé\"", " Zoé: repeats \"Zoé\"",
                                    ": can never match: it is empty",
                                    "Prize: can never match: it is allowed by \"prize\""));
}

Strings list_problems(const std::vector<match::Entry>& entries, match::Mode mode = match::Mode::words) {
  api::Linter linter({mode});
  for (const match::Entry& entry : entries) linter.add(entry);
  Strings problems;
  for (const api::LintProblem& row : linter.finish()) problems.emplace_back(row.term + " " + row.problem);
  return problems;
}

TEST(Lint, ReportsMisleadingSymbols) {
  EXPECT_THAT(
      list_problems({{"acme*"}, {"Ke$ha"}, {"<3"}, {"%foo%"}, {"colou?r.*"}}),
      ElementsAre("acme* has a * that is ignored: only profanity mode has wildcards",
                  "Ke$ha has a $ that is ignored: it also matches \"ke ha\"",
                  "<3 has a < that is ignored: it also matches \"3\"", "%foo% has a % that is no wildcard",
                  "colou?r.* looks like a regular expression, but is matched as plain text"));
  EXPECT_THAT(
      list_problems({{"C++"}, {".NET"}, {"net"}, {"Miss $"}, {"100%"}, {"Acme Inc."}, {"O'Neil"}, {"AT&T"}}),
      IsEmpty());
  EXPECT_THAT(
      list_problems({{"*frak*"}, {"fr*k"}, {"a$$"}}, match::Mode::profanity),
      ElementsAre("fr*k has a * that matches only itself: a wildcard is one * at the start or the end"));
  EXPECT_THAT(list_problems({{"2*3"}, {"log*"}}, match::Mode::substring),
              ElementsAre("log* has a * that matches only itself: substrings need no wildcard"));
}

TEST(Lint, ComparesCanonicalSpellingsWithinAScope) {
  EXPECT_THAT(list_problems({{"J. K. Rowling"}, {"JK Rowling"}, {"طارق بن زياد"}, {"طارق ابن زياد"}}),
              ElementsAre("JK Rowling folds to the same spelling as \"J. K. Rowling\"",
                          "طارق ابن زياد folds to the same spelling as \"طارق بن زياد\""));
  EXPECT_THAT(list_problems({{.term = "x", .allow = true},
                             {.term = "x", .scope = "a"},
                             {.term = "x", .scope = "b"},
                             {.term = "x", .scope = "b"}}),
              ElementsAre("x repeats \"x\""));
}

TEST(Suggest, CompletesAnySpellingOfAName) {
  const Dictionary base(
      {{"J. K. Rowling"}, {"نور الدين زنكي"}, {"طارق بن زياد"}, {"阿尔伯特·爱因斯坦"}, {"أبو بكر"}});
  const Vector<char> index = api::build_suggest_index(base.image);
  for (const std::string_view prefix :
       {"j", "jk r", "J. K", "نور", "نورالد", "نور الد", "طارق ابن", "阿爾伯特愛", "أبي ب", "أبو ب"})
    EXPECT_EQ(api::suggest({&base.image}, {index.data(), index.size()}, {}, prefix, 10).size(), 1) << prefix;
}

Strings find_foldings(std::string_view term, std::string_view text, match::Mode mode = match::Mode::words) {
  Dictionary dictionary({{term}}, {mode});
  const auto names = api::list_foldings({mode}, text, dictionary.matcher.explain(text).front());
  return {names.begin(), names.end()};
}

TEST(Explain, NamesTheFoldingsThatWereNeeded) {
  EXPECT_THAT(find_foldings("Zoé Varnet", "Zoé Varnet"), IsEmpty());
  EXPECT_THAT(find_foldings("Zoé Varnet", "ZOÉ VARNET"), ElementsAre("case"));
  EXPECT_THAT(find_foldings("Zoé Varnet", "Zoe-Var\u00ADnet"),
              ElementsAre("invisible characters", "accents", "separators"));
  EXPECT_THAT(find_foldings("fin", "ﬁｎ"), ElementsAre("compatibility forms"));
  EXPECT_THAT(find_foldings("عادل إمام", "وعادل امام"), ElementsAre("prefix", "Arabic spelling"));
  EXPECT_THAT(find_foldings("darn", "D4rn", match::Mode::profanity), ElementsAre("case", "leetspeak"));
  EXPECT_THAT(find_foldings("darn", "daaarn", match::Mode::profanity), ElementsAre("repeated letters"));
}

TEST(Explain, GivesEachCandidateItsStatus) {
  using enum match::MatchStatus;
  Dictionary dictionary({{"a b"}, {"b c d"}, {"x"}, {.term = "x y", .allow = true}});
  std::vector<match::MatchStatus> statuses;
  for (const match::Match& candidate : dictionary.matcher.explain("a b c d, x y"))
    statuses.push_back(candidate.status);
  EXPECT_THAT(statuses, ElementsAre(overlapped, kept, allowed, allow_row));
}

}  // namespace
}  // namespace wordfilter::test
