// Bounds on a scan's memory and candidate count for extreme inputs, and the correctness of large
// dictionaries.
#include <memory_resource>
#include <random>
#include <set>

#include "test/unit/test_dictionary.h"
#include "text/utf8.h"

namespace wordfilter::test {
namespace {

using match::Mode;

// Counts the bytes that the core allocates during this object's lifetime.
class AllocationCounter final : public std::pmr::memory_resource {
 public:
  AllocationCounter() : upstream_(std::exchange(host.memory, this)) {}
  ~AllocationCounter() override { host.memory = upstream_; }

  std::size_t allocated_bytes = 0;

 private:
  void* do_allocate(std::size_t size, std::size_t alignment) override {
    allocated_bytes += size;
    return upstream_->allocate(size, alignment);
  }
  void do_deallocate(void* block, std::size_t size, std::size_t alignment) override {
    upstream_->deallocate(block, size, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::pmr::memory_resource* upstream_;
};

constexpr std::size_t kMegabyte = 1 << 20;

TEST(Growth, ALongWordOrSeparatorTakesBoundedMemory) {
  for (const Mode mode : {Mode::words, Mode::substring}) {
    for (const std::string_view piece : {"x", "ж", "ß", " ", "😀", "\u0301", "岚", "한"}) {
      Dictionary dictionary({{"Ada Lovelace"}, {"鲁迅"}}, {mode});
      const std::string text = "鲁迅 Ada Lovelace " + repeat(piece, 4 * kMegabyte) + " Ada Lovelace 鲁迅";
      const AllocationCounter counter;
      EXPECT_EQ(dictionary.matcher.find(text).size(), 4) << piece;
      EXPECT_LT(counter.allocated_bytes, kMegabyte) << piece;
    }
  }
}

TEST(Growth, AWindowMayEndFarInsideAWord) {
  Dictionary dictionary({{"Ada Lovelace"}}, {.inflect = {text::Language::en}});
  const std::string text = "Ada Lovelace a b c d " + repeat("x", 20'000) + " Ada Lovelace";
  for_each_simd_target([&] { EXPECT_EQ(dictionary.matcher.find(text).size(), 2); });
}

TEST(Growth, ALongSeparatorInsideAMatchTakesBoundedMemory) {
  Dictionary dictionary({{"Ada Lovelace"}});
  for (const std::string_view piece : {" ", "😀", " \u0301"}) {
    const std::string text = "Ada" + repeat(piece, 4 * kMegabyte) + "Lovelace";
    const std::string interrupted = std::string(text).insert(3 + 2 * kMegabyte * piece.size(), ".");
    const AllocationCounter counter;
    EXPECT_EQ(dictionary.matcher.find(text).size(), 1) << piece;
    EXPECT_EQ(dictionary.matcher.find(interrupted).size(), 0) << piece;
    EXPECT_LT(counter.allocated_bytes, 3 * kMegabyte) << piece;
  }
}

TEST(Growth, NamesakesCostAsMuchAsTheResult) {
  constexpr std::size_t kPeople = 2000, kMentions = 20'000;
  std::vector<std::string> keys;
  keys.reserve(kPeople);
  for (std::size_t key = 0; key < kPeople; ++key) keys.push_back(std::to_string(key));
  std::vector<match::Entry> entries;
  entries.reserve(keys.size());
  for (const std::string& key : keys) entries.push_back({"John Smith", key});
  const std::string text = repeat("John Smith, ", kMentions);

  for (const Mode mode : {Mode::words, Mode::substring, Mode::profanity}) {
    Dictionary dictionary(entries, {mode});
    const AllocationCounter counter;
    const std::span<const match::Match> spans = dictionary.matcher.find_spans(text);
    ASSERT_EQ(spans.size(), kMentions);
    EXPECT_EQ(dictionary.matcher.get_entries(spans.front()).size(), kPeople);
    EXPECT_EQ(dictionary.matcher.get_entries(spans.back()).data(),
              dictionary.matcher.get_entries(spans.front()).data());
    EXPECT_LT(counter.allocated_bytes, kPeople * kMentions * sizeof(match::Match) / 16);
  }
}

TEST(Growth, TenantsWhoListOneWordAreOneCandidate) {
  std::vector<std::string> tenants;
  tenants.reserve(10'000);
  for (int tenant = 0; tenant < 10'000; ++tenant) tenants.push_back(std::to_string(tenant));
  std::vector<match::Entry> entries;
  entries.reserve(tenants.size());
  for (const std::string& tenant : tenants)
    entries.push_back({.term = "casino", .key = tenant, .scope = tenant});
  const std::string text = repeat("casino ", 100);

  for (const Mode mode : {Mode::words, Mode::substring}) {
    Dictionary dictionary(entries, {mode});
    const AllocationCounter counter;
    const std::span<const match::Match> matches = dictionary.matcher.find(text, {.scope = "4711"});
    ASSERT_EQ(matches.size(), 100);
    EXPECT_EQ(matches.back().entry.key(), "4711");
    EXPECT_LT(counter.allocated_bytes, kMegabyte / 8);
  }
}

TEST(Tenants, AnAllowRowDoesNotAffectAnotherTenantsRow) {
  Dictionary dictionary({{.term = "The Game", .key = "1", .allow = true, .scope = "a"},
                         {.term = "The Game", .key = "2", .scope = "b"}});
  EXPECT_EQ(dictionary.matcher.find("The Game", {.scope = "b"}).size(), 1);
  EXPECT_EQ(dictionary.matcher.find("the game", {.scope = "b"}).size(), 0);
}

// The oracle's dictionaries are too small to use the phrase filter or a dense trie. Here each entry is a
// sequence of pieces, so a set of the terms serves as the oracle.
TEST(Growth, LargeDictionariesFindEveryPhrase) {
  struct Script {
    char32_t first;
    std::string_view space;
    Mode mode;
  };
  for (const Script script :
       {Script{U'а', " ", Mode::words}, {U'ぁ', "", Mode::words}, {U'一', "", Mode::substring}}) {
    for (const std::size_t min_length : {1, 2, 3, 9}) {
      std::mt19937 random(min_length);
      std::vector<std::string> pieces(6000);
      for (std::string& piece : pieces) {
        for (std::size_t size = script.space.empty() ? 1 : 1 + random() % 12; size > 0; --size)
          text::append_char(
              piece, script.first + random() % (script.mode == Mode::substring ? 1 + random() % 3000 : 8));
      }
      const auto join_pieces = [&](std::size_t first, std::size_t size) {
        std::string phrase = pieces[first];
        for (std::size_t index = first + 1; index < first + size; ++index)
          (phrase += script.space) += pieces[index];
        return phrase;
      };
      std::set<std::string> terms;
      for (std::size_t first = 0; first < 4000; ++first)
        terms.insert(join_pieces(first, min_length + random() % 4));
      std::vector<match::Entry> entries;
      entries.reserve(terms.size());
      for (const std::string& term : terms) entries.push_back({term});

      std::vector<std::string> expected;
      for (std::size_t first = 0; first < pieces.size(); ++first) {
        for (std::size_t size = 1; size < min_length + 4 && first + size <= pieces.size(); ++size) {
          if (terms.contains(join_pieces(first, size))) expected.push_back(join_pieces(first, size));
        }
      }
      const std::string text = join_pieces(0, pieces.size());
      for_each_simd_target([&] {
        Dictionary dictionary(entries, {script.mode});
        EXPECT_TRUE(dictionary.find(text, {.overlapping = true}) == expected) << min_length;

        // `find` may prune overlapped hits during the scan, but `explain` resolves them all.
        std::vector<std::string> winners;
        for (const match::Match& match : dictionary.matcher.explain(text)) {
          if (match.status == match::MatchStatus::kept) winners.emplace_back(get_matched_text(text, match));
        }
        EXPECT_TRUE(dictionary.find(text) == winners) << min_length;
      });
    }
  }
}

// The scanner stems words with SIMD code, and the builder with scalar code.
TEST(Growth, StemsAgreeInSmallAndLargeDictionaries) {
  for (const std::size_t count : {50, 3000}) {
    std::mt19937 random(count);
    std::set<std::string> terms;
    while (terms.size() < count) {
      std::string word;
      for (std::size_t size = 1 + random() % (random() % 200 == 0 ? 700 : 14); size > 0; --size)
        text::append_char(word, std::u32string_view(U"аеиоуыямхвкbse")[random() % 14]);
      // A phrase of two long words would exceed the limit of 1,000 characters.
      terms.insert(terms.size() % 2 == 0 || text::count_chars(word) >= 500
                       ? word
                       : std::string(word).append(" ").append(word));
    }
    std::vector<match::Entry> entries;
    std::string text;
    for (const std::string& term : terms) {
      entries.push_back({term});
      text += term + ";\n\n";
    }
    Dictionary dictionary(entries, {.inflect = {text::Language::ru, text::Language::en}});
    for_each_simd_target(
        [&] { EXPECT_TRUE(dictionary.find(text) == std::vector(terms.begin(), terms.end())); });
  }
}

}  // namespace
}  // namespace wordfilter::test
