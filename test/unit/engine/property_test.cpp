// Random dictionaries and texts, on every SIMD target, against the oracle.
#include <unicode/utf8.h>

#include <cstdlib>
#include <random>
#include <set>

#include "oracle.h"
#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

using Strings = std::vector<std::string>;

// Pieces of words. Those in one group are alike, so that texts often nearly spell an entry.
const std::vector<std::vector<Strings>>& get_script_pieces() {
  static const std::vector<std::vector<Strings>> all{
      {{"a", "A", "á", "a\u0301", "ａ", "𝐚"},
       {"b", "B", "ⓑ"},
       {"ss", "ß", "SS"},
       {"fi", "ﬁ", "Fİ", "fı"},
       {"o", "ø", "Ø"},
       {"1", "١"},
       {"abcdxyzabcd", "abcdzyxabcd"}},
      {{"ا", "أ", "إ", "ا\u0654", "ٱ"},
       {"ل", "لـ"},
       {"و", "وَ"},
       {"ب"},
       {"عبد"},
       {"أبو", "ابو"},
       {"ال"},
       {"لا", "ﻻ"},
       {"ي", "ى", "ی"},
       {"ه", "ة"},
       {"ك", "ک"}},
      {{"عبد"},
       {"أبو", "أبي", "أبا"},
       {"بن", "ابن"},
       {"الله"},
       {"الدين"},
       {"نور"},
       {"علي", "على"},
       {"في", "فى"},
       {"و"}},
      {{"J", "j"},
       {"K", "k"},
       {"A", "a"},
       {"The", "the", "THE"},
       {"Who", "who", "WHO"},
       {"Game", "game", "GAME"},
       {"Jr", "jr"}},
      {{"a", "A"},
       {"bc", "Bc"},
       {"1"},
       {"abcdxyzabcd", "abcdzyxabcd"},
       {"abcdxyzabcdabcdxyzabcdabcdxyzabcd"}},
      {{"ו"}, {"ש", "שָׁ"}, {"ל"}, {"ה"}, {"ד", "דּ"}, {"ן"}},
      {{"и", "И", "и\u0301"}, {"й", "Й", "и\u0306"}, {"е", "ё", "Е"}, {"σ", "ς", "Σ", "ά"}, {"𐐀", "𐐨"}},
      {{"林"}, {"鲁", "魯"}, {"𠮷"}, {"ガ", "ｶﾞ", "カ\u3099"}, {"カ", "ｶ"}, {"ー"}, {"a", "A"}},
      {{"ส"}, {"ม"}, {"มิ"}, {"น้ำ"}, {"า"}, {"๑", "1"}, {"री"}, {"र"}},
      {{"한", "\u1112\u1161\u11AB"}, {"서"}, {"씨"}, {"은"}, {"가"}, {"에게"}, {"k"}}};
  return all;
}

const Strings kSeparators{"  ",     "-",  ". ",  ".", ", ", "، ", "。", "’",    "\n", "_",
                          "\u00A0", "😀", "™ ",  "+", "++", " #", "…",  "\n\n", " (", ") ",
                          " «",     "\"", " | ", "·", "・", " $", "$",  ": "};
const Strings kInvisible{"\u200B", "\u200F", "\u00AD", "\uFE0F", "\U000E0041"};

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {
    groups_ = draw_element(get_script_pieces());
    if (draw_one_in(3)) std::ranges::copy(draw_element(get_script_pieces()), std::back_inserter(groups_));
    for (Word& word : words_) {
      word.resize(draw_one_in(3) ? 1 : 1 + draw_below(3));
      for (std::size_t& group : word) group = draw_below(groups_.size());
    }
  }

  std::size_t draw_below(std::size_t limit) { return random_() % limit; }
  bool draw_one_in(std::size_t one_in) { return draw_below(one_in) == 0; }

  std::string make_phrase(std::size_t word_count) {
    std::string text;
    for (std::size_t index = 0; index < word_count; ++index) {
      if (draw_one_in(8)) text += draw_element(draw_element(groups_));
      for (const std::size_t group : draw_element(words_)) {
        text += draw_one_in(2) ? groups_[group][0] : draw_element(groups_[group]);
        if (draw_one_in(20)) text += draw_element(kInvisible);
      }
      if (!draw_one_in(6)) text += draw_one_in(4) ? draw_element(kSeparators) : " ";
    }
    return text;
  }

 private:
  using Word = std::vector<std::size_t>;

  template <class List>
  const typename List::value_type& draw_element(const List& list) {
    return list[draw_below(list.size())];
  }

  std::mt19937 random_;
  std::vector<Strings> groups_;
  std::array<Word, 4> words_;
};

struct HiddenKeys final : match::KeySet {
  std::set<std::string, std::less<>> keys;
  bool contains(std::string_view key) const override { return keys.contains(key); }
};

match::Settings make_settings(const oracle::Rules& rules) {
  match::Settings settings{rules.substring ? match::Mode::substring : match::Mode::words,
                           rules.case_sensitive};
  if (rules.prefixes) settings.prefixes.emplace(rules.prefixes->begin(), rules.prefixes->end());
  return settings;
}

// Some keys' rows are in an overlay, with stale rows for them in the base.
void compare_with_oracle(unsigned seed, bool substring, std::size_t max_text_words) {
  Generator generator(seed);
  oracle::Rules rules{substring, generator.draw_one_in(5)};
  if (generator.draw_one_in(6)) rules.prefixes = {"A", "ss", "ل", "ab"};
  rules.overlapping = generator.draw_one_in(4);
  rules.min_severity = generator.draw_one_in(4) ? 2 : 1;

  std::vector<oracle::Row> rows(1 + generator.draw_below(generator.draw_one_in(8) ? 60 : 10));
  const std::size_t min_word_count = 1 + generator.draw_below(2);
  for (oracle::Row& row : rows) {
    row = {std::to_string(generator.draw_below(8)),
           generator.make_phrase(generator.draw_one_in(30) ? 1 : min_word_count + generator.draw_below(2)),
           static_cast<int>(1 + generator.draw_below(3)), generator.draw_one_in(12)};
  }
  HiddenKeys hidden;
  if (generator.draw_one_in(3)) hidden.keys = {"0", "1", "2"};
  const std::string stale = generator.make_phrase(1);
  std::vector<match::Entry> base;
  std::vector<match::Entry> overlay;
  std::string listing;
  for (const oracle::Row& row : rows) {
    const bool changed = hidden.contains(row.key);
    (changed ? overlay : base).push_back({row.term, row.key, {}, row.severity, row.allow});
    if (changed) base.push_back({stale, row.key, {}, row.severity, !row.allow});
    listing += row.key + (row.allow ? " allows [" : " is [") + row.term + "] ";
  }

  const std::string text = generator.make_phrase(generator.draw_below(max_text_words));
  const std::vector<oracle::Result> expected = oracle::find(rows, text, rules);
  for_each_simd_target([&] {
    const Dictionary base_layer(base, make_settings(rules));
    const Dictionary overlay_layer(overlay, make_settings(rules));
    match::Matcher matcher(
        {&base_layer.image, &overlay_layer.image, hidden.keys.empty() ? nullptr : &hidden});
    std::vector<oracle::Result> found;
    for (const match::Match& match : matcher.find(text, {rules.min_severity, rules.overlapping})) {
      found.push_back({match.begin, match.end, std::string(match.entry.key().value_or(""))});
    }
    ASSERT_TRUE(
        std::ranges::is_sorted(found, {}, [](const auto& row) { return std::pair(row.begin, row.end); }));
    std::ranges::sort(found);
    ASSERT_EQ(found, expected) << "seed " << seed << ": " << listing << "in [" << text.substr(0, 600) << "]";
    ASSERT_EQ(matcher.has_match(text, {.min_severity = rules.min_severity}), !expected.empty())
        << "seed " << seed;
  });
}

// WORDFILTER_ROUNDS multiplies the number of cases.
void compare_many_with_oracle(unsigned case_count, bool substring, std::size_t max_text_words) {
  const char* rounds = std::getenv("WORDFILTER_ROUNDS");  // NOLINT(concurrency-mt-unsafe)
  if (rounds != nullptr) case_count *= std::stoul(rounds);
  for (unsigned seed = 0; seed < case_count && !testing::Test::HasFailure(); ++seed)
    compare_with_oracle(seed, substring, max_text_words);
}

// No oracle knows every rule for short forms, but on any text they must be whole characters that don't
// overlap.
TEST(ShortForms, AreWellFormedInAnyText) {
  for (unsigned seed = 0; seed < 3000 && !HasFailure(); ++seed) {
    Generator generator(seed);
    std::vector<std::string> terms(1 + generator.draw_below(8));
    std::vector<match::Entry> entries;
    std::string text;
    for (std::string& term : terms) {
      term = generator.make_phrase(2 + generator.draw_below(2));
      entries.push_back({term, term});
      text += term + " " + generator.make_phrase(generator.draw_below(20));
    }
    Dictionary dictionary(
        entries,
        {.inflect = seed % 2 == 0 ? text::kInflectedLanguages : text::LanguageSet(), .short_forms = true});
    uint32_t end = 0;
    for (const match::Match& match : dictionary.matcher.find_spans(text)) {
      ASSERT_TRUE(end <= match.begin && match.begin < match.end && match.end <= text.size())
          << "seed " << seed;
      ASSERT_FALSE(U8_IS_TRAIL(text[match.begin]) || U8_IS_TRAIL(text[match.end])) << "seed " << seed;
      end = match.end;
    }
  }
}

// Where every row is a match, a scan prunes the hits that must lose an overlap. `explain` resolves them all.
TEST(Winners, AreThoseThatExplainKeeps) {
  for (unsigned seed = 0; seed < 600 && !HasFailure(); ++seed) {
    Generator generator(seed);
    std::set<std::string> terms;
    for (std::size_t count = 1 + generator.draw_below(40); count > 0; --count)
      terms.insert(generator.make_phrase(1 + generator.draw_below(4)));
    std::vector<match::Entry> entries;
    entries.reserve(terms.size());
    for (const std::string& term : terms) entries.push_back({term, term});
    const std::string text = generator.make_phrase(generator.draw_below(seed % 10 == 0 ? 4000 : 200));
    Dictionary dictionary(entries,
                          {.inflect = seed % 7 == 0 ? text::kInflectedLanguages : text::LanguageSet()});
    const auto get_kept_matches = [](std::span<const match::Match> matches) {
      std::vector<oracle::Result> found;
      for (const match::Match& match : matches) {
        if (match.status == match::MatchStatus::kept)
          found.push_back({match.begin, match.end, std::string(match.entry.term())});
      }
      return found;
    };
    const std::vector<oracle::Result> winners = get_kept_matches(dictionary.matcher.find(text));
    ASSERT_TRUE(winners == get_kept_matches(dictionary.matcher.explain(text))) << "seed " << seed;
  }
}

TEST(Oracle, WordsInShortTexts) { compare_many_with_oracle(3000, false, 40); }
TEST(Oracle, WordsAcrossWindows) { compare_many_with_oracle(25, false, 4000); }
TEST(Oracle, SubstringsInShortTexts) { compare_many_with_oracle(1500, true, 40); }
TEST(Oracle, SubstringsAcrossWindows) { compare_many_with_oracle(12, true, 3000); }

}  // namespace
}  // namespace wordfilter::test
