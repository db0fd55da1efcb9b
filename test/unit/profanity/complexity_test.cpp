// Bounds on the work for hostile texts and entries. The engine polls for interrupts at a fixed interval of
// steps, so the number of polls measures its work without a clock.
#include <string>
#include <vector>

#include "profanity_dictionary.h"

namespace wordfilter::test {
namespace {

std::string repeat_text(std::string_view unit, std::size_t count) {
  std::string text;
  for (; count > 0; --count) text += unit;
  return text;
}

std::size_t count_polls(const auto& work) {
  static std::size_t poll_count;
  poll_count = 0;
  const auto saved_poll = std::exchange(host.poll, [] { ++poll_count; });
  work();
  host.poll = saved_poll;
  return poll_count;
}

std::size_t sum_candidate_sizes(Dictionary& dictionary, std::string_view text, match::MatchOptions options) {
  std::size_t total_size = 0;
  for (const match::Match& match : dictionary.matcher.explain(text, options))
    total_size += match.end - match.begin;
  return total_size;
}

TEST(ProfanityComplexity, TheTotalSizeOfTheCandidatesIsLinearInTheText) {
  const std::pair<std::string, std::string> prefixes_and_units[] = {
      {"", "@shit."}, {"a", "$"},   {"", "a$$"},      {"", "shi+"},
      {"a", " $"},    {"", "fuck"}, {"", "f.u.c.k."}, {"#", "Shit_"}};
  for (const auto& [prefix, unit] : prefixes_and_units) {
    for (const bool is_identifier : {false, true}) {
      const auto measure = [&](std::size_t size) {
        return sum_candidate_sizes(ProfanityDictionary::get_builtin(),
                                   prefix + repeat_text(unit, size / unit.size()),
                                   {.identifier = is_identifier, .hashtags = true});
      };
      EXPECT_LE(measure(4000), 5 * measure(1000)) << unit;
    }
  }
}

TEST(ProfanityComplexity, ALongRepeatIsStillMaskedWhole) {
  for (const std::string& text : {"a" + repeat_text("$", 1000), repeat_text("a$$", 300)})
    EXPECT_EQ(ProfanityDictionary::get_builtin().censor(text), repeat_text("*", text.size()));
}

TEST(ProfanityComplexity, ValidationDoesNotRereadALongRunForEachCandidate) {
  ProfanityDictionary dictionary({"*sik*", "*aa*"});
  const auto measure = [&](std::string_view first_unit, std::string_view second_unit, std::size_t count) {
    const std::string text = repeat_text(first_unit, count) + repeat_text(second_unit, count);
    return count_polls([&] { dictionary.matcher.explain((first_unit == "ı" ? "s" : "so ") + text); });
  };
  // Marks on a repeated letter, and invisible characters before a word of Cyrillic homoglyphs. If the work
  // were quadratic, four times the text would take sixteen times the polls.
  EXPECT_LE(measure("ı", "k", 20'000), 8 * measure("ı", "k", 5000));
  EXPECT_LE(measure("\u200b", "а", 20'000), 8 * measure("\u200b", "а", 5000));
}

// Tenant "1" has the hostile `terms`. Tenant "2" must get its own matches for about the usual work.
void expect_tenant_isolation(const std::vector<std::string>& terms, const std::string& filler,
                             match::MatchOptions options = {}, text::LanguageSet inflect = {}) {
  SCOPED_TRACE(terms.back().substr(0, 20));
  const match::Settings settings{.mode = kProfanity, .inflect = inflect};
  std::vector<match::Entry> entries{{.term = "smeg"}, {.term = "frak*", .scope = "2"}};
  Dictionary alone(entries, settings);
  for (const std::string& term : terms) entries.push_back({.term = term, .scope = "1"});
  Dictionary shared(entries, settings);

  const std::string text = "smeg " + filler + " frakking sm3g";
  options.scope = "2";
  std::vector<std::string> found;
  const std::size_t poll_count = count_polls([&] { found = shared.find(text, options); });
  EXPECT_EQ(found, alone.find(text, options));
  EXPECT_EQ(found.size(), 3U);
  // 100 polls are at most ten steps for each byte. Each identifier adds a few polls of its own.
  EXPECT_LE(poll_count, 100 + (options.identifier ? text.size() / 20 : 0));

  // The next call sees the other tenant's entries again.
  options.scope = "1";
  options.identifier = false;
  std::string spelling = terms.front();
  std::erase(spelling, '*');
  EXPECT_TRUE(shared.matcher.has_match(spelling, options));
}

std::vector<std::string> make_nested_wildcards() {
  std::vector<std::string> terms;
  for (std::size_t size = 1; size <= 50; ++size) terms.push_back('*' + repeat_text("a", size) + '*');
  return terms;
}

TEST(ProfanityComplexity, HiddenWildcardsCostLittle) {
  expect_tenant_isolation(make_nested_wildcards(), repeat_text("a", 40'000));
  expect_tenant_isolation(make_nested_wildcards(), repeat_text(repeat_text("a", 60) + ' ', 650));
  expect_tenant_isolation({'*' + repeat_text("ab", 490) + '*'}, repeat_text("ab", 20'000));
}

TEST(ProfanityComplexity, HiddenPhrasesCostLittle) {
  expect_tenant_isolation({repeat_text("a ", 490) + 'a'}, repeat_text("a ", 20'000));
  expect_tenant_isolation({repeat_text("cat ", 240) + "cat"}, repeat_text("cat ", 10'000), {},
                          {text::Language::en});
}

TEST(ProfanityComplexity, HiddenEntriesCostLittleInIdentifiers) {
  const std::string identifiers = repeat_text(repeat_text("a", 99) + ' ', 400);
  expect_tenant_isolation(make_nested_wildcards(), identifiers, {.identifier = true});
  expect_tenant_isolation({"a a"}, identifiers, {.identifier = true});
}

TEST(ProfanityComplexity, TheWordCacheForgetsACallThatDroppedHiddenEntries) {
  const std::vector<std::string> terms = make_nested_wildcards();
  std::vector<match::Entry> entries{{.term = "smeg", .scope = "1"}};
  for (const std::string& term : terms) entries.push_back({.term = term, .scope = "1"});
  Dictionary dictionary(entries, {.mode = kProfanity});
  EXPECT_FALSE(dictionary.matcher.has_match(repeat_text("a", 5000) + " so smeg", {.scope = "2"}));
  EXPECT_TRUE(dictionary.matcher.has_match("smeg", {.scope = "1"}));
}

TEST(ProfanityComplexity, VisibleNestedWildcardsGiveOneCandidateEachInALongWord) {
  const std::vector<std::string> terms = make_nested_wildcards();
  std::vector<match::Entry> entries;
  entries.reserve(terms.size());
  for (const std::string& term : terms) entries.push_back({.term = term});
  Dictionary dictionary(entries, {.mode = kProfanity});
  EXPECT_EQ(dictionary.matcher.explain(repeat_text("a", 2000)).size(), terms.size());
}

}  // namespace
}  // namespace wordfilter::test
