// The engine against the oracle, on seeded texts of terms, their obfuscations and their near misses.
#include "oracle.h"

#include <map>
#include <random>
#include <set>

#include "profanity_dictionary.h"
#include "text/utf8.h"

namespace wordfilter::test {
namespace {

using profanity_oracle::Certainty;
using profanity_oracle::Found;
using Text = std::u32string;
using CodePointStrings = std::vector<Text>;

const CodePointStrings kOracleTerms{
    U"shit",        U"bastard",       U"*frak*",    U"smeg*",  U"*hole",  U"blow job", U"go to hell",
    U"motherlover", U"dirty scound*", U"сука",      U"ебать",  U"*пизд*", U"мудак",    U"иди лесом",
    U"كلب",         U"حمار",          U"ابن الوسخ", U"他妈的", U"傻逼",   U"병신",     U"개새끼"};
const CodePointStrings kOracleOtherWords{U"the",    U"blow", U"job",  U"go to",  U"shot", U"holes",
                                         U"mother", U"это",  U"иди",  U"барсук", U"ابن",  U"كتاب",
                                         U"他们",   U"的",   U"새끼", U"2024",   U"😂😂"};

// What may be attached to a word that begins with a letter from this one on, rightly or not.
const std::map<char32_t, std::pair<CodePointStrings, CodePointStrings>, std::greater<>> kAffixes{
    {0, {{U"un", U"@"}, {U"er", U"rel", U"12", U"2"}}},
    {U'а', {{U"за", U"отъ", U"пере", U"бар"}, {U"ми", U"ец", U"22"}}},
    {U'ا', {{U"ال", U"وال", U"لل", U"يا", U"ب", U"م", U"است"}, {U"ها", U"ك", U"ات", U"ين", U"ر", U"ان"}}},
    {U'一', {{U"你", U"他"}, {U"啊", U"的"}}},
    {U'가', {{U"그"}, {U"은", U"이", U"들아", U"에게", U"점"}}}};

class TextGenerator {
 public:
  explicit TextGenerator(unsigned seed) : random_(seed) {}

  bool is_one_in(unsigned count) { return random_() % count == 0; }

  Text generate_text(std::size_t words) {
    Text text;
    for (; words > 0; --words)
      text += generate_word() + pick({U" ", U" ", U" ", U"  ", U", ", U"\n", U"\n\n", U"? "});
    return text;
  }

 private:
  Text pick(const CodePointStrings& texts) { return texts[random_() % texts.size()]; }

  Text generate_word() {
    Text word = pick(is_one_in(3) ? kOracleOtherWords : kOracleTerms);
    std::erase(word, '*');
    const auto& [prefixes, suffixes] = kAffixes.lower_bound(word[0])->second;
    if (word[0] < U'一' && word.find(' ') == Text::npos && is_one_in(12)) return insert_spaces(word);
    if (is_one_in(2)) word = obfuscate(word);
    return (is_one_in(4) ? pick(prefixes) : U"") + word + (is_one_in(4) ? pick(suffixes) : U"");
  }

  // Between words, so that two runs never join.
  static Text insert_spaces(const Text& word) {
    Text text = U"so ";
    for (const char32_t letter : word) text += {letter, ' '};
    return text + U"so";
  }

  Text obfuscate(const Text& word) {
    static const std::map<char32_t, CodePointStrings> swaps{{'a', {U"4", U"@", U"а", U"A", U"ａ"}},
                                                            {'s', {U"5", U"$", U"S"}},
                                                            {'i', {U"1", U"!", U"0"}},
                                                            {'o', {U"0", U"о", U"O"}},
                                                            {'e', {U"3", U"е"}},
                                                            {'t', {U"7", U"T"}},
                                                            {U'у', {U"y", U"У"}},
                                                            {U'с', {U"c"}},
                                                            {U'е', {U"ё", U"e"}},
                                                            {U'а', {U"a"}},
                                                            {U'ا', {U"أ"}},
                                                            {U'ل', {U"لـــ"}},
                                                            {U'م', {U"م\u064e"}},
                                                            {U'妈', {U"媽"}},
                                                            {' ', {U"  ", U"\n", U"\n \n", U", "}}};
    Text text;
    for (std::size_t index = 0; index < word.size(); ++index) {
      const char32_t letter = word[index];
      const bool is_inner = index > 0 && index + 1 < word.size(), is_cjk = letter >= U'一';
      if (is_cjk && index > 0 && is_one_in(3)) text += pick({U"1", U"~", U"~~", U" ", U"1~1~", U"，"});
      if (swaps.contains(letter) && is_one_in(3)) {
        text += pick(swaps.at(letter));
      } else if (!is_cjk && letter != ' ' && is_one_in(6)) {
        text += pick({Text(2, letter), Text(4, letter), is_inner ? U"*" : U"", U"",
                      is_inner ? letter + Text(U"\u200b") : U""});
      } else {
        text += letter;
      }
    }
    return text;
  }

  std::mt19937 random_;
};

std::string to_utf8(const Text& text) {
  std::string bytes;
  for (const char32_t character : text) text::append_char(bytes, character);
  return bytes;
}

std::set<Found> find_candidates(ProfanityDictionary& dictionary, const Text& text) {
  const std::string bytes = to_utf8(text);
  text::CharCounter counter(bytes);
  std::set<Found> found;
  for (const match::Match& match : dictionary.matcher.explain(bytes)) {
    const auto term = std::ranges::find(kOracleTerms, match.entry.term(), to_utf8);
    std::size_t end = counter.count_chars_before(match.end);
    // The oracle's matches end at a letter.
    while (text[end - 1] == U'\u0640' || text[end - 1] == U'\u064e') --end;
    found.insert({counter.count_chars_before(match.begin), end, *term});
  }
  return found;
}

std::string format_found(const Text& text, const Found& found) {
  const std::size_t from = found.begin - std::min<std::size_t>(found.begin, 8);
  return to_utf8(found.term + U" in " + text.substr(from, found.begin - from) + U"‹" +
                 text.substr(found.begin, found.end - found.begin) + U"›" + text.substr(found.end, 8));
}

TEST(ProfanityOracle, TheEngineFindsWhatIsCertainAndNothingImpossible) {
  for_each_simd_target([] {
    TextGenerator generator(1);
    std::size_t certain = 0, open = 0;
    for (int round = 0; round < scale_rounds(10); ++round) {
      CodePointStrings terms;
      std::ranges::copy_if(kOracleTerms, std::back_inserter(terms),
                           [&](const Text& /*term*/) { return generator.is_one_in(2); });
      std::vector<std::string> bytes(terms.size());
      std::ranges::transform(terms, bytes.begin(), to_utf8);
      std::vector<match::Entry> entries;
      entries.reserve(bytes.size());
      for (const std::string& term : bytes) entries.push_back({.term = term});
      ProfanityDictionary dictionary(entries, {.mode = kProfanity});

      for (int count = 0; count < 60; ++count) {
        const Text text = generator.generate_text(count == 0 ? 600 : 1 + count % 12);
        const auto expected = profanity_oracle::find(terms, text);
        const std::set<Found> found = find_candidates(dictionary, text);
        for (const Found& one : found)
          EXPECT_TRUE(expected.contains(one)) << "found " << format_found(text, one);
        for (const auto& [one, certainty] : expected) {
          ++(certainty == Certainty::certain ? certain : open);
          EXPECT_TRUE(certainty == Certainty::possible || found.contains(one))
              << "lacks " << format_found(text, one);
        }
      }
    }
    EXPECT_GT(certain, 3 * open);
  });
}

}  // namespace
}  // namespace wordfilter::test
