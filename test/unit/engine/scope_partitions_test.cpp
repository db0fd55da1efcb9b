// One tenant's long, repetitive or nested entries add a bounded number of candidates to another tenant's
// scan.
#include "engine/scope_partitions.h"
#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

// Counts the candidates that an engine emits, before the call's scope rejects any.
class CandidateCounter final : public match::CandidateSink {
 public:
  static std::size_t count_candidates(const Dictionary& dictionary, std::string_view text,
                                      std::optional<std::string_view> scope) {
    CandidateCounter sink;
    sink.options.scope = scope;
    const match::Settings& settings = dictionary.image.settings();
    const match::Index index = dictionary.image.index();
    match::get_engine(settings.mode).create_scanner(settings, {&index, 1})->scan(text, sink);
    return sink.candidates.size();
  }

  bool advance_watermark(uint32_t /*offset*/) override { return true; }
  bool needs_only_winners() const override { return false; }
  bool is_match(const match::Match& /*candidate*/) const override { return false; }
  bool is_allow_entry(const match::Match& /*candidate*/) const override { return false; }
  void resolve_overlaps(Vector<match::Match>& /*candidates*/) const override {}
};

std::vector<match::Entry> make_scoped_entries(const std::vector<std::string>& terms, std::string_view scope) {
  std::vector<match::Entry> entries;
  entries.reserve(terms.size());
  for (const std::string& term : terms) entries.push_back({.term = term, .key = term, .scope = scope});
  return entries;
}

// `unit` repeated once, twice, and so on up to `max_count` times.
std::vector<std::string> make_nested_terms(std::string_view unit, std::size_t max_count) {
  std::vector<std::string> terms;
  for (std::size_t count = 1; count <= max_count; ++count) terms.push_back(repeat(unit, count));
  return terms;
}

const match::Settings kPartitionedSettings[] = {
    {}, {.inflect = text::kInflectedLanguages, .short_forms = true}, {.mode = match::Mode::substring}};

TEST(ScopePartitions, NestedEntriesAddFewCandidatesToOtherScopes) {
  for (const match::Settings& settings : kPartitionedSettings) {
    for (const std::string_view unit : {"a ", "Иван ", "林", "한 "}) {
      const std::vector<std::string> terms = make_nested_terms(unit, 200);
      std::vector<match::Entry> entries = make_scoped_entries(terms, "other");
      entries.push_back({.term = "casino", .key = "1", .scope = "caller"});
      Dictionary dictionary(entries, settings);

      const std::size_t unit_count = 40'000 / unit.size();
      const std::string text = repeat(unit, unit_count) + " casino";
      // In `substring` mode, terms of one character have a start hash of their own.
      EXPECT_LE(CandidateCounter::count_candidates(dictionary, text, "caller"),
                (match::kMaxCommonTermsPerStart + 1) * unit_count + 1)
          << unit;
      EXPECT_EQ(dictionary.find(text, {.scope = "caller"}), std::vector<std::string>{"casino"}) << unit;
      // The owner finds every occurrence of every term.
      EXPECT_EQ(CandidateCounter::count_candidates(dictionary, repeat(unit, 40), "other"), 40 * 41 / 2)
          << unit;
    }
  }
}

TEST(ScopePartitions, VariantsOfOneWordAddFewCandidatesToOtherScopes) {
  constexpr std::string_view kWord = "government";
  std::vector<std::string> terms(1 << kWord.size(), std::string(kWord));
  for (std::size_t variant = 0; variant < terms.size(); ++variant) {
    for (std::size_t index = 0; index < kWord.size(); ++index)
      terms[variant][index] ^= (variant >> index & 1) != 0 ? 'a' - 'A' : 0;
  }
  for (const match::Settings& settings : kPartitionedSettings) {
    const Dictionary dictionary(make_scoped_entries(terms, "other"), settings);
    EXPECT_EQ(CandidateCounter::count_candidates(dictionary, kWord, "caller"),
              match::kMaxCommonTermsPerStart);
    EXPECT_EQ(CandidateCounter::count_candidates(dictionary, kWord, "other"), terms.size());
  }
}

// A long entry that fails at its last word emits no candidate, so count the interrupt polls of its walk.
TEST(ScopePartitions, ALongEntryAddsNoWorkToOtherScopes) {
  static std::size_t poll_count;
  const std::vector<std::string> terms{repeat("a ", 499) + "b", repeat("a ", 499) + "A"};
  const std::string text = repeat("a ", 20'000);
  for (const match::Settings& settings : kPartitionedSettings) {
    const auto count_polls = [&](std::vector<match::Entry> entries) {
      entries.push_back({.term = "casino", .key = "1", .scope = "caller"});
      Dictionary dictionary(entries, settings);
      poll_count = 0;
      const auto saved_poll = std::exchange(host.poll, [] { ++poll_count; });
      EXPECT_TRUE(dictionary.find(text, {.scope = "caller"}).empty());
      host.poll = saved_poll;
      return poll_count;
    };
    EXPECT_EQ(count_polls(make_scoped_entries(terms, "other")), count_polls({}));
  }
}

TEST(ScopePartitions, EachScopeMatchesItsOwnEntriesInBothLayers) {
  const std::string both = "a term that is too long for the common index";
  const std::string base_only = both + " of the base";
  const std::string overlay_only = both + " of the overlay";
  const std::string text = base_only + ". " + overlay_only + ". short";
  for (const match::Settings& settings : kPartitionedSettings) {
    const Dictionary base({{.term = both, .key = "1", .scope = "a"},
                           {.term = both, .key = "2", .scope = "b"},
                           {.term = base_only, .key = "3", .scope = "a"},
                           {.term = "short", .key = "4"}},
                          settings);
    const Dictionary overlay({{.term = overlay_only, .key = "5", .scope = "b"}}, settings);
    match::Matcher matcher({&base.image, &overlay.image});
    const auto find_keys = [&](std::optional<std::string_view> scope) {
      std::string keys;
      for (const match::Match& match : matcher.find(text, {.scope = scope}))
        keys += match.entry.key().value();
      return keys;
    };
    EXPECT_EQ(find_keys("a"), "314");
    EXPECT_EQ(find_keys("b"), "254");
    EXPECT_EQ(find_keys("c"), "4");
    EXPECT_EQ(find_keys("a"), "314");
    EXPECT_EQ(find_keys(std::nullopt), "4");

    std::size_t entry_count = 0;
    match::for_each_image_entry(base.image, [&](match::EntryRef /*entry*/) { ++entry_count; });
    EXPECT_EQ(entry_count, 4);
    EXPECT_EQ(base.image.term_count(), 4);
  }
}

}  // namespace
}  // namespace wordfilter::test
