// Seeded random texts, made of obfuscated words and the characters that the rules turn on.
#include <map>
#include <random>

#include "engine/profanity/verifier.h"
#include "profanity_dictionary.h"
#include "search/builtin_images.h"
#include "text/utf8.h"

namespace wordfilter::test {
namespace {

using Strings = std::vector<std::string>;

const Strings kTerms{"ass",
                     "shit",
                     "*fuck*",
                     "bastard",
                     "slut*",
                     "*hole",
                     "tit",
                     "blow job",
                     "aal",
                     "a ho",
                     "69",
                     "s&m",
                     "f**k",
                     "🖕",
                     "他妈的",
                     "сука",
                     "хуй",
                     "ßig",
                     "*ing as",
                     "sit on*",
                     ":p",
                     "motherlover boy",
                     "lollipop sale",
                     "ssh",
                     "$lut",
                     "好",
                     "アバ",
                     "'tis",
                     ".x y",
                     "كلب",
                     "ابن الكلب",
                     "شرموطة",
                     "ебать",
                     "*пизд*",
                     "сук*",
                     "иди на хуй",
                     "씨발",
                     "개새*",
                     "ㅅㅂ",
                     "엿 먹어",
                     "傻b",
                     "*2货*",
                     "tm的",
                     "k*",
                     "गांड",
                     "mösen",
                     "œuf"};
const Strings kOtherWords{"الكلب",  "وكلبك",  "شرموطتك",    "وابن الكلب", "заебать", "cyka",   "аѕѕ",
                          "씨이발", "씨발은", "ㅆㅣ발",     "씨바ㄹ",     "गाण्ड",    "moesen", "sh0t",
                          "shit12", "slutß",  "class",      "the",        "I",       "a",      "it's",
                          "user",   "hit",    "blow",       "job",        "as",      "455",    "b",
                          "d",      "f",      "k",          "это",        "сор",     "好",     "가",
                          "naïve",  "他妈",   "我他妈的啊", "アハ\u3099", "ｱﾊﾞ",     "的的",   "dick",
                          "van",    "cunt",   "son",        "of"};
const Strings kSeparators{" ", " ", " ", " ",  " ",  " ",      ", ", ".", "-", "_", "*", "!",  "#",     "@",
                          "$", "'", "",  "  ", "\n", "\u00a0", "😂", "’", "+", "—", "/", "！", "\u200b"};

class RandomTexts {
 public:
  explicit RandomTexts(unsigned seed, Strings terms = kTerms) : random_(seed), terms_(std::move(terms)) {}

  bool is_one_in(unsigned count) { return random_() % count == 0; }
  const std::string& pick(const Strings& strings) { return strings[random_() % strings.size()]; }

  std::string generate_text(std::size_t max_words) {
    std::string text = is_one_in(4) ? pick(kSeparators) : "";
    for (std::size_t words = 1 + random_() % max_words; words > 0; --words) {
      std::string word = pick(is_one_in(2) ? terms_ : kOtherWords);
      if (!is_one_in(8)) std::erase(word, '*');
      text += (is_one_in(2) ? word : obfuscate(word)) + pick(kSeparators);
    }
    return text;
  }

 private:
  std::string obfuscate(std::string_view word) {
    static const std::map<std::string, Strings> swaps{{"a", {"4", "@", "а", "Á", "ａ"}},
                                                      {"s", {"5", "$", "ѕ", "S", "＄"}},
                                                      {"i", {"1", "!", "l", "|", "í"}},
                                                      {"o", {"0", "о", "Ο"}},
                                                      {"u", {"v", "ü", "@", "Υ"}},
                                                      {"t", {"7", "+", "T"}},
                                                      {"l", {"I", "1"}},
                                                      {"у", {"y", "У"}},
                                                      {"с", {"c"}}};
    const std::string separator = is_one_in(5) ? pick(kSeparators) : "";
    std::string text;
    for (std::size_t offset = 0; offset < word.size();) {
      std::string letter;
      text::append_char(letter, text::read_next_char(word, offset));
      if (swaps.contains(letter) && is_one_in(3)) letter = pick(swaps.at(letter));
      text += is_one_in(16) ? "*" : letter;
      while (is_one_in(10)) text += letter;
      if (is_one_in(12)) text += pick({"\u0301", "\u200b", ".", "-"});
      if (offset < word.size()) text += separator;
    }
    return is_one_in(12) ? text + text : text;
  }

  std::mt19937 random_;
  Strings terms_;
};

using Spans = std::vector<std::tuple<uint32_t, uint32_t, std::string_view, unsigned>>;

Spans make_spans(std::span<const match::Match> matches) {
  Spans spans;
  for (const auto& match : matches)
    spans.emplace_back(match.begin, match.end, match.entry.term(), match.deviations);
  return spans;
}

// Verifies every segment, with no filter and no cache.
Spans verify_everywhere(const match::Image& image, std::string_view text,
                        const match::MatchOptions& options = {}) {
  const match::profanity::IndexView index(
      image.settings().include_builtin
          ? match::get_builtin_image(image.settings(), match::select_builtin_lists(options)).index()
          : image.index());
  match::profanity::Verifier verifier({&index, 1}, image.settings());
  match::MatchResolver resolver({&image});
  resolver.start(text, options, match::ResultMode::matches);
  for (uint32_t offset = 0, offset_done = 0; offset < text.size();
       offset = std::max(offset_done, offset + 1)) {
    if (static_cast<uint8_t>(text[offset]) <= ' ') continue;
    auto segment = match::profanity::find_segment(text, offset, offset_done);
    for (const auto& candidate : verifier.verify(text, segment, &resolver))
      resolver.candidates.push_back(candidate.match);
    offset_done = segment.end;
  }
  return make_spans(resolver.finish());
}

// Drops characters for as long as the text still fails.
template <class Fails>
std::string shrink_failing_text(std::string text, Fails fails) {
  for (std::size_t step = text.size() / 2 + 1; step > 0; step /= 2) {
    for (std::size_t begin = 0; begin < text.size();) {
      std::size_t end = std::min(begin + step, text.size());
      while (end < text.size() && text::is_continuation(text[end])) ++end;
      std::string shorter = std::string(text).erase(begin, end - begin);
      fails(shorter) ? void(text = shorter) : void(begin = end);
    }
  }
  return text;
}

// Visits the built-in list and some small dictionaries, whose filters are too sparse to hide a mistake.
template <class Visit>
void for_each_dictionary(RandomTexts& texts, Visit visit) {
  ProfanityDictionary builtin_dictionary(std::vector<match::Entry>{},
                                         {.mode = kProfanity, .include_builtin = true});
  for (int round = 0; round < scale_rounds(30); ++round) {
    std::vector<match::Entry> entries;
    std::string names;
    for (const std::string& term : kTerms) {
      if (!texts.is_one_in(3)) continue;
      entries.push_back({.term = term});
      names += term + ", ";
    }
    SCOPED_TRACE(names);
    ProfanityDictionary own(
        entries, {.mode = kProfanity,
                  .case_sensitive = texts.is_one_in(6),
                  .inflect = texts.is_one_in(4) ? text::kInflectedLanguages : text::LanguageSet{}});
    visit(round % 5 == 0 ? builtin_dictionary : own);
  }
}

TEST(ProfanityProperties, ThePrefilterAndTheCacheChangeNothing) {
  RandomTexts texts(1);
  for_each_simd_target([&] {
    for_each_dictionary(texts, [&](ProfanityDictionary& dictionary) {
      const auto differs = [&](const std::string& text) {
        return make_spans(dictionary.matcher.find(text)) != verify_everywhere(dictionary.image, text);
      };
      for (int i = 0; i < 150; ++i) {
        const std::string text = texts.generate_text(i == 0 ? 1500 : i % 2 == 0 ? 3 : 20);
        ASSERT_FALSE(differs(text)) << shrink_failing_text(text, differs);
      }
    });
  });
}

TEST(ProfanityProperties, ThePrefilterHidesNoEntryOfAnyList) {
  constexpr std::string_view kCategories[] = {match::kAllCategories};
  const match::MatchOptions options{.languages = text::kListedLanguages, .categories = kCategories};
  Strings terms;
  for (const match::Entry& entry : match::get_builtin_entries()) terms.emplace_back(entry.term);
  RandomTexts texts(3, terms);
  ProfanityDictionary& dictionary = ProfanityDictionary::get_builtin();
  const auto differs = [&](const std::string& text) {
    return make_spans(dictionary.matcher.find(text, options)) !=
           verify_everywhere(dictionary.image, text, options);
  };
  for (const std::string& term : terms) EXPECT_FALSE(differs(term)) << term;
  for (int i = 0; i < scale_rounds(5000); ++i) {
    const std::string text = texts.generate_text(4);
    EXPECT_FALSE(differs(text)) << shrink_failing_text(text, differs);
  }
}

TEST(ProfanityProperties, TheEdgeOfAWindowHidesNothing) {
  ProfanityDictionary dictionary({"blow job", "shit", "*fuck*", "сука", "他妈的"});
  for (const std::string word :
       {"blow   job", "s h i t", "sh.it", "他妈的", "motherfucker", "сука", "$h!t", "shi\u0301t"}) {
    for (std::size_t padding_size = 2020; padding_size < 2060; ++padding_size) {
      EXPECT_EQ(dictionary.find("xx" + std::string(padding_size, ' ') + word + " on"), Strings{word})
          << padding_size;
      EXPECT_EQ(dictionary.find(std::string(padding_size, 'x') + "shit " + word), Strings{word})
          << padding_size;
    }
  }
}

TEST(ProfanityProperties, CensoringInvariantsHold) {
  RandomTexts texts(2);
  for_each_dictionary(texts, [&](ProfanityDictionary& dictionary) {
    const auto changes_again = [&](const std::string& text) {
      // A mask also changes what the rules for links and machine-made tokens see.
      const bool has_context = std::ranges::any_of(
          dictionary.matcher.explain(text),
          [](const match::Match& match) { return match.status >= match::MatchStatus::opaque_token; });
      return !has_context && dictionary.censor(dictionary.censor(text)) != dictionary.censor(text);
    };
    for (int i = 0; i < 500; ++i) {
      const std::string text = texts.generate_text(8);
      const std::string censored = dictionary.censor(text);

      std::string rebuilt;
      std::size_t offset_done = 0;
      for (const match::Match& match : dictionary.matcher.find(text)) {
        if (match.begin < offset_done) continue;
        rebuilt.append(text, offset_done, match.begin - offset_done);
        for (std::size_t offset = match.begin; offset < match.end;)
          rebuilt += text::read_next_char(text, offset) == '\n' ? '\n' : '*';
        offset_done = match.end;
      }
      ASSERT_EQ(censored, rebuilt.append(text, offset_done));
      ASSERT_EQ(dictionary.matcher.has_match(text), censored != text) << text;
      ASSERT_FALSE(changes_again(text)) << shrink_failing_text(text, changes_again) << " -> "
                                        << dictionary.censor(shrink_failing_text(text, changes_again));
    }
  });
}

}  // namespace
}  // namespace wordfilter::test
