// The rules of `words` and `substring` mode that test/cases does not cover, and extreme inputs.
#include <gmock/gmock.h>

#include "base/error.h"
#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

using match::Mode;
using testing::ElementsAre;
using testing::IsEmpty;
using Strings = std::vector<std::string>;

struct MatchCase {
  std::string_view term;
  std::string_view text;
  std::string_view expected_match;  // empty for no match
};

void expect_matches(std::initializer_list<MatchCase> cases, const match::Settings& settings = {}) {
  for (const MatchCase& row : cases) {
    EXPECT_EQ(Dictionary({{row.term}}, settings).find(row.text),
              Strings(row.expected_match.empty() ? 0 : 1, std::string(row.expected_match)))
        << row.term << " in " << row.text;
  }
}

TEST(Words, Folding) {
  expect_matches({{"Acme", "Acme™ rockets", "Acme"},
                  {"Lech Walesa", "said Lech Wałęsa", "Lech Wałęsa"},
                  {"Nguyen Thi Binh", "Nguyễn Thị Bình", "Nguyễn Thị Bình"},
                  {"Yıldız", "YILDIZ", "YILDIZ"},
                  {"Семён", "СЕМЕН", "СЕМЕН"},
                  {"Андрей", "Андреи", ""},
                  {"Андрей", "Андреи\u0306", "Андреи\u0306"},
                  {"カキ", "ガキ", ""},
                  {"Route 66", "Route ٦٦", "Route ٦٦"},
                  {"Zoe", "Zoe\u0301\u200B\u200E and", "Zoe\u0301"},
                  {"Hawai'i", "Hawaiʻi", "Hawaiʻi"},
                  {"محمد", "محمدﷺ", "محمد"}});
}

TEST(Words, Punctuation) {
  expect_matches({{"Al Gore, Jr.", "Al Gore Jr spoke", "Al Gore Jr"},
                  {"Al Gore Jr", "Al Gore, Jr.", "Al Gore, Jr"},
                  {"John F Kennedy", "John F. Kennedy", "John F. Kennedy"},
                  {"John F Kennedy", "John F., Kennedy", ""},
                  {"Apollo 1 crew", "Apollo 1. Crew", ""},
                  {"林若岚", "林。若岚", ""},
                  {"C++", "Ｃ＋＋", "Ｃ＋＋"},
                  {"C++", "C+", ""},
                  {"Disney +", "Disney+ shows", "Disney+"},
                  {"卡拉OK", "唱卡拉 OK 吧", "卡拉 OK"}});
}

TEST(Words, Affixes) {
  expect_matches({{"أبوبكر عبد الله", "وأبو بكر عبدالله", "أبو بكر عبدالله"},
                  {"خالد", "فبخالد", "خالد"},
                  {"خالد", "بوخالد", ""},
                  {"الطيب", "وللطيب", "لطيب"},
                  {"الطيب", "بلطيب", ""},
                  {"דנה", "וכשלדנה", "דנה"},
                  {"אל לוי", "שמואל לוי", ""},
                  {"한서율", "한서율님에게는", "한서율"},
                  {"한서율", "한서율동", ""},
                  {"서율", "한서율", ""},
                  {"สม", "สมิ", ""}});
  expect_matches({{"Hara", "OHara", "Hara"}, {"خالد", "وخالد", ""}},
                 {.prefixes = Vector<String>{"o", "mac"}});
  expect_matches({{"خالد", "وخالد", ""}}, {.prefixes = Vector<String>{}});
}

TEST(Words, Barriers) {
  expect_matches({{"Paris Hilton", "Paris\n \nHilton", ""},
                  {"Paris Hilton", "Paris\r\nHilton", "Paris\r\nHilton"},
                  {"Paris Hilton", "Paris [Hilton]", ""},
                  {"Paris Hilton", "Paris “Hilton”", ""},
                  {"Paris Hilton", "Paris | Hilton", ""},
                  {"Dwayne \"Rock\" Johnson", "Dwayne «Rock» Johnson", "Dwayne «Rock» Johnson"},
                  {"Dwayne \"Rock\" Johnson", "Dwayne (Rock) Johnson", ""}});
}

TEST(Words, CommonPhrasesNeedCapitals) {
  expect_matches({{"The Game", "lost the game", ""},
                  {"The Game", "The game was lost", ""},
                  {"The Game", "by the Game", "the Game"},
                  {"The Who", "the who and the why", ""},
                  {"the game", "lost the game", "the game"},
                  {"علي سلامة", "حفاظا على سلامة الركاب في المطار", ""},
                  {"محمد علي", "زار محمد على المتحف فى القاهرة", "محمد على"}});
}

TEST(Words, SpellingsOfOneName) {
  expect_matches({{"طارق ابن زياد", "طارق بن زياد", "طارق بن زياد"},
                  {"أبو بكر", "لأبي بكر", "أبي بكر"},
                  {"أبي بكر", "أبوبكر", "أبوبكر"},
                  {"أباالله", "اباالله", "اباالله"},
                  {"حسن نصرالله", "حسن نصر الله", "حسن نصر الله"},
                  {"JK Rowling", "J.K. Rowling", "J.K. Rowling"},
                  {"A. L. Gore", "Al Gore", ""},
                  {"阿尔伯特爱因斯坦", "阿爾伯特・愛因斯坦", "阿爾伯特・愛因斯坦"},
                  {"한서율", "한서율대표님께서", "한서율"},
                  {"한서율", "한서율씨나오셨다", "한서율"},
                  {"한서율", "한서율ㅋㅋ", "한서율"},
                  {"서율", "서율씨나오셨다", ""}});
}

TEST(Words, CaseSensitive) {
  expect_matches({{"Apple", "apple Apple APPLE", "Apple"}, {"Zoé", "zoe Zoe", "Zoe"}},
                 {.case_sensitive = true});
  Dictionary namesakes({{"Léa Strauß", "1"}, {"Lea Strauß", "2"}}, {.case_sensitive = true});
  EXPECT_THAT(namesakes.find("Lea Strauß"), ElementsAre("Lea Strauß", "Lea Strauß"));
}

TEST(Words, ANameWithoutAPrefixBeatsOneWith) {
  Dictionary dictionary({{"ليد حسن"}, {"حسن علي"}});
  EXPECT_THAT(dictionary.find("وليد حسن علي"), ElementsAre("حسن علي"));
}

TEST(Words, AllowRowsProtectWhatIsInsideThem) {
  Dictionary dictionary({{"Mark Twain"}, {.term = "Mark Twain Prize", .allow = true}});
  EXPECT_THAT(dictionary.find("the Mark Twain Prize honours MARK TWAIN"), ElementsAre("MARK TWAIN"));
}

TEST(Words, SkipsEntriesThatCannotMatch) {
  Dictionary dictionary({{""}, {" \r"}, {"?!"}, {"\uFEFFword\r"}});
  EXPECT_EQ(dictionary.image.term_count(), 1);
  EXPECT_THAT(dictionary.find("?! word"), ElementsAre("word"));
  EXPECT_THAT(dictionary.find(""), IsEmpty());
  EXPECT_THAT(Dictionary({}).find("any text"), IsEmpty());
}

TEST(Words, LongEntriesAndWordsAndMatchesLongerThanAWindow) {
  const std::string word = repeat("x", 1000);
  const std::string phrase = repeat("many words ", 90) + "end";
  const std::string padded_phrase = repeat("many" + repeat(" ", 200) + "words ", 90) + "end";
  const std::string separated = "far" + repeat(" ", 100'000) + "apart";
  const std::string text = repeat("- ", 9000) + repeat("x", 1 << 20) + " " + word + "y " + word +
                           " many words " + padded_phrase + " " + separated;
  Dictionary dictionary({{word}, {phrase}, {"far apart"}});
  for_each_simd_target([&] { EXPECT_EQ(dictionary.find(text), (Strings{word, padded_phrase, separated})); });
}

TEST(Words, ManyKeysShareASpelling) {
  Strings keys;
  for (int key = 0; key < 50'000; ++key) keys.push_back(std::to_string(key / 2));
  std::vector<match::Entry> entries;
  for (const std::string& key : keys) entries.push_back({"Same Name", key});
  EXPECT_EQ(Dictionary(entries).find("a same name").size(), 25'000);
}

TEST(Words, OneChainOfOverlapsThroughAWholeText) {
  EXPECT_EQ(Dictionary({{"a a"}}).find(repeat("a ", 100'001)).size(), 50'000);
}

TEST(Substrings, LeftmostLongestOrOverlapping) {
  Dictionary dictionary({{"he"}, {"her"}, {"his"}, {"him"}}, {Mode::substring});
  const std::string_view text = "He is him and she is HER";
  EXPECT_THAT(dictionary.find(text), ElementsAre("He", "him", "he", "HER"));
  EXPECT_THAT(dictionary.find(text, {.overlapping = true}), ElementsAre("He", "him", "he", "HE", "HER"));
}

TEST(Substrings, FoldOnlyCase) {
  const std::string long_term = repeat("ab", 40) + "c";
  expect_matches({{"cafe", "café", ""},
                  {"strasse", "Hauptstraße", "straße"},
                  {"stras", "straße", ""},
                  {"a-b", "a b a-b", "a-b"},
                  {"😀", "a😁😀", "😀"},
                  {long_term, "abab" + long_term, long_term}},
                 {Mode::substring});
}

struct Cancelled {};

TEST(Matcher, AnswersInterruptsAndStaysUsable) {
  Dictionary dictionary({{"needle"}});
  const Host saved_host = std::exchange(host, {.poll = [] { throw Cancelled(); }});
  EXPECT_THROW(dictionary.find(repeat("needle ", 10'000)), Cancelled);
  host = saved_host;
  EXPECT_THAT(dictionary.find("a needle"), ElementsAre("needle"));
}

TEST(Image, KeepsSettingsAndMetadata) {
  const match::Settings settings{Mode::words, true, false, Vector<String>{"al", "el"}};
  const Vector<char> bytes = match::ImageBuilder(settings).finish("metadata");
  const match::Image image({bytes.data(), bytes.size()});
  EXPECT_EQ(image.settings(), settings);
  EXPECT_EQ(image.metadata(), "metadata");
  EXPECT_TRUE(image.is_intact());
}

TEST(Image, DetectsAnyCorruptByte) {
  Vector<char> bytes = build_image({{"one"}, {"two words"}});
  const auto is_valid_image = [&](std::size_t size) {
    try {
      return match::Image({bytes.data(), size}).is_intact();
    } catch (const Error&) {
      return false;
    }
  };
  ASSERT_TRUE(is_valid_image(bytes.size()));
  for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
    EXPECT_FALSE(is_valid_image(offset));
    bytes[offset] ^= 0x10;
    EXPECT_FALSE(is_valid_image(bytes.size())) << offset;
    bytes[offset] ^= 0x10;
  }
}

}  // namespace
}  // namespace wordfilter::test
