// The rules of `short_forms`. In each text, brackets mark the expected matches.
#include <gmock/gmock.h>

#include "search/names/document_names.h"
#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using text::Language;

std::string bracket_matches(match::Matcher& matcher, const std::string& text,
                            const match::MatchOptions& options = {}) {
  std::string result;
  std::size_t copied_size = 0;
  for (const match::Match& match : matcher.find_spans(text, options)) {
    result += text.substr(copied_size, match.begin - copied_size) + "[" +
              std::string(get_matched_text(text, match)) + "]";
    copied_size = match.end;
  }
  return result + text.substr(copied_size);
}

void expect_bracketed_matches(const std::vector<std::string>& terms, const std::vector<std::string>& texts,
                              text::LanguageSet inflect = {}) {
  std::vector<match::Entry> entries;
  entries.reserve(terms.size());
  for (const std::string& term : terms) entries.push_back({term, term});
  Dictionary dictionary(entries, {.inflect = inflect, .short_forms = true});
  for_each_simd_target([&] {
    for (const std::string& expected : texts) {
      std::string text = expected;
      std::erase_if(text, [](char byte) { return byte == '[' || byte == ']'; });
      EXPECT_EQ(bracket_matches(dictionary.matcher, text), expected);
    }
  });
}

TEST(ShortForms, MiddleNamesAndInitials) {
  expect_bracketed_matches(
      {"John Kennedy", "George Bush", "Ludwig van Beethoven", "Gabriel García Márquez", "Jean-Paul Sartre"},
      {"by [John F. Kennedy].",
       "[John F Kennedy]",
       "[John F.Kennedy]",
       "President [John Fitzgerald Kennedy]",
       "[George H. W. Bush] and [George H.W. Bush]",
       "“[George Herbert Walker Bush],” he said",
       "the [John F. Kennedy] Airport",
       "[JOHN F. KENNEDY]",
       "[John\u00A0F.\u00A0Kennedy]",
       "[John F.\r\nKennedy]",
       "[Ludwig Maria van Beethoven] wrote",
       "[Gabriel José García Márquez]",
       "[Jean-Paul Charles Sartre]",
       "[John King Kennedy]",
       "John and Kennedy",
       "John met Kennedy",
       "John And Kennedy",
       "John Smith. Kennedy",
       "John Smith, Kennedy",
       "John (F) Kennedy",
       "John F.\n\nKennedy",
       "john f. kennedy"});
  expect_bracketed_matches(
      {"Борис Ельцин"},
      {"о [Борисе Николаевиче Ельцине]", "Президент [Борис Николаевич Ельцин]", "[Борис Н. Ельцин]"},
      {Language::ru});
  expect_bracketed_matches({"خالد العطية", "حمد آل ثاني"},
                           {"قال [خالد بن محمد العطية] إن", "ل[حمد بن خليفة بن عبد الله آل ثاني]"});
  expect_bracketed_matches({"Ada Lovelace", "Alan Turing", "Ada Turing", "Ada Alan", "Alan Lovelace"},
                           {"[Ada Lovelace] [Alan Turing]", "[Ada Lovelace], [Alan Turing]"});
}

TEST(ShortForms, SurnameFirst) {
  expect_bracketed_matches({"John Kennedy", "Gabriel García Márquez", "Marine Le Pen"},
                           {"[Kennedy, John]", "See [Kennedy, John F]. (1961)",
                            "[García Márquez, Gabriel]; [Le Pen, Marine]", "Robert Kennedy, John Smith",
                            "Kennedy, John Smith", "Kennedy John", "kennedy, john", "Kennedy. John"});
  expect_bracketed_matches({"Иван Петров"},
                           {"[Петров, Иван]", "[Петров Иван Сергеевич], 1980", "Олег Петров Иван Сидоров"});
}

TEST(ShortForms, SurnamesCountBesideTheFullName) {
  expect_bracketed_matches(
      {"Ada Lovelace", "Alan Turing"},
      {"[Ada Lovelace] wrote it. Ms [Lovelace] never met Turing.",
       "[Lovelace] died.\n\n[Ada Lovelace] was 36.",
       "[Ada Lovelace]; [LOVELACE]; [Lovelace]'s; lovelace; Lovelaces; Ada",
       "[Ada Lovelace], [A. Lovelace], [A. K. Lovelace] and B. Lovelace", "A. Lovelace and Lovelace",
       "[Ada Lovelace]. Yesterday [Lovelace] spoke. When [Lovelace] left, I told [Lovelace] I knew.",
       "[Ada Lovelace] and [Alan Turing]: the [Lovelace]-[Turing] test is anti-[Turing].",
       "[Lovelace] Wins Top Prize\nThe jury chose [Ada Lovelace].",
       "[Lovelace, Ada]: what [Lovelace] wrote"});
}

TEST(ShortForms, SurnamesOfSeveralWords) {
  expect_bracketed_matches(
      {"Marine Le Pen", "Ludwig van Beethoven", "Irène Joliot-Curie", "Bashar al-Assad",
       "Gabriel García Márquez", "Martin Luther King Jr.", "Xi Jinping", "Eugene O'Neill", "Al Gore",
       "Hopper, Grace", "John Smith (actor)"},
      {"[Marine Le Pen], or [Le Pen], but no Pen",
       "[Ludwig van Beethoven], or [van Beethoven], or [Beethoven]",
       "[Irène Joliot-Curie], or [Joliot-Curie], but no Curie",
       "[Bashar al-Assad], or [Assad], or [al-Assad]", "[Gabriel García Márquez], or [García Márquez]",
       "[Martin Luther King Jr]., or Dr [King], but not the King of Spain", "[Xi Jinping], or Mr [Xi]",
       "[Eugene O'Neill], or [O’Neill], but no Neill", "[Al Gore], or [Gore]",
       "[Hopper, Grace], or [Hopper], but no Grace"});
  expect_bracketed_matches({"The Game", "Bank of America", "Apollo 11", "Madonna"},
                           {"[The Game], a Game", "[Bank of America] in America"});
}

TEST(ShortForms, NotInSomeoneElsesName) {
  expect_bracketed_matches(
      {"Marie Curie", "Michael Jordan", "Theresa May"},
      {"[Marie Curie] married Pierre Curie.", "[Marie Curie] won. Pierre Curie too. Zbyszek Curie did not.",
       "[Marie Curie] and Irène Joliot-Curie", "[Marie Curie] at the Curie Institute",
       "[Marie Curie]; Curie, Pierre", "[Michael Jordan] met Jordan Peterson.",
       "[Marie Curie] wrote. Curie, P. did not. [CURIE] WINS, it said.",
       "[Theresa May] spoke on 5 May, and in May, as Mrs [May] does."});
  expect_bracketed_matches(
      {"Лев Толстой", "Юрий Лужков"},
      {"[Лев Толстой] и Алексей Толстой. Однако [Толстого] читают.",
       "[Юрий Лужков]: мэр Москвы [Лужков] и [Ю. М. Лужков]",
       "[Лев Толстой], он же [Лев Николаевич], но не Лев Давидович Троцкий", "[Лев Толстой] с толстой книгой",
       "[Лев Толстой] жил, и в Туле [Толстой] писал, а Эльдар Толстой нет"},
      {Language::ru});
  expect_bracketed_matches(
      {"Lech Kaczyński"},
      {"[Lech Kaczyński] i Jarosław Kaczyński. Słowa [Kaczyńskiego] padły.",
       "[Lech Kaczyński] mówił w Gdańsku, a w Warszawie [Kaczyński] Sejmu nie odwiedził.",
       "[Lech Kaczyński], czyli prezydent Rzeczypospolitej Polskiej [Kaczyński], mówił."},
      {Language::pl});
  expect_bracketed_matches(
      {"Gerhard Schröder"},
      {"[Gerhard Schröder] sagt, dass [Schroeder] Fehler machte: die Politik [Schröders]."}, {Language::de});
}

TEST(ShortForms, ASurnameOfTwoPeopleFitsNeither) {
  expect_bracketed_matches(
      {"Marie Curie", "Pierre Curie"},
      {"[Marie Curie] and [Pierre Curie]. Curie, or [P. Curie].", "[Marie Curie], or [Curie]"});
  expect_bracketed_matches({"Jan Nowak", "Anna Nowak"}, {"[Jan Nowak] i [Anna Nowak]: Nowak, dla [Nowaka]"},
                           {Language::pl});

  // Aliases have one key, and namesakes one spelling.
  Dictionary aliases({{"Bill Clinton", "1"}, {"William Clinton", "1"}}, {.short_forms = true});
  EXPECT_EQ(aliases.find("Bill Clinton, born William Clinton. Clinton won.").size(), 3);
  Dictionary namesakes({{"Ann Lee", "1"}, {"Ann Lee", "2"}}, {.short_forms = true});
  EXPECT_THAT(namesakes.find("Ann Lee, or Lee"), ElementsAre("Ann Lee", "Ann Lee", "Lee", "Lee"));
}

TEST(ShortForms, ScriptsWithoutCapitals) {
  expect_bracketed_matches(
      {"نوري المالكي", "محمود عباس", "أسامة بن لادن", "إيهود أولمرت", "ريتشارد غير", "ألفريد نوبل"},
      {"[نوري المالكي] و[المالكي] ول[لمالكي] و[المَالِكي]", "[محمود عباس] قال [عباس] لا ياسر عباس",
       "[أسامة بن لادن] أو [ابن لادن] ل[بن لادن] لا لادن", "[إيهود أولمرت] ثم [اولمرت]",
       "[ريتشارد غير] وهو غير معروف وقال [غير]", "[ألفريد نوبل] وجائزة نوبل", "قال المالكي"});
  expect_bracketed_matches({"בנימין נתניהו"}, {"[בנימין נתניהו] אמר ל[נתניהו] ולא שרה נתניהו"});
  expect_bracketed_matches(
      {"阿尔伯特·爱因斯坦", "ドナルド・トランプ", "마이클 잭슨"},
      {"[阿爾伯特·愛因斯坦]说，[愛因斯坦]的妻子米列娃·爱因斯坦",
       "[ドナルド・トランプ]氏と[トランプ]氏のトランプタワーとスーパートランプ", "[마이클 잭슨]은 [잭슨]의"});
}

TEST(ShortForms, OtherRowsComeFirst) {
  Dictionary dictionary({{"John Kennedy", "1"},
                         {"John F. Kennedy", "2"},
                         {"Ada Lovelace", "3"},
                         {"Lovelace", "4"},
                         {.term = "Kennedy space", .allow = true}},
                        {.short_forms = true});
  const auto find_keys = [&](std::string_view text) {
    std::string found;
    for (const match::Match& match : dictionary.matcher.find(text)) found += match.entry.key().value();
    return found;
  };
  EXPECT_EQ(find_keys("John F. Kennedy"), "2");
  EXPECT_EQ(find_keys("Ada Lovelace, or Lovelace"), "34");
  EXPECT_EQ(find_keys("John Kennedy and the Kennedy space centre"), "1");
}

TEST(ShortForms, RowsThatTheCallDoesNotSeeHaveNoEffect) {
  struct HidesPierre final : match::EntryFilter {
    bool hides(match::EntryRef entry) const override { return entry.key() == "2"; }
  };
  const HidesPierre filter;
  const std::string text = "Marie Curie and Pierre Curie met Niels Bohr. Curie and Bohr agreed.";
  Dictionary dictionary(
      {{"Marie Curie", "1"}, {"Pierre Curie", "2"}, {.term = "Niels Bohr", .key = "3", .scope = "a"}},
      {.short_forms = true});
  EXPECT_EQ(bracket_matches(dictionary.matcher, text, {.scope = "b", .invisible = &filter}),
            "[Marie Curie] and Pierre Curie met Niels Bohr. [Curie] and Bohr agreed.");
  EXPECT_EQ(bracket_matches(dictionary.matcher, text, {.scope = "a"}),
            "[Marie Curie] and [Pierre Curie] met [Niels Bohr]. Curie and [Bohr] agreed.");
}

TEST(ShortForms, ADocumentIsOneText) {
  Dictionary dictionary({{"Marie Curie", "1"}, {"Pierre Curie", "2"}, {"Niels Bohr", "3"}},
                        {.short_forms = true});
  match::DocumentNames document;
  document.add(dictionary.matcher.find_spans("Niels H. Bohr met Marie Curie."));
  document.add(dictionary.matcher.find_spans("Pierre Curie"));
  const match::MatchOptions options{.document_names = document.names()};
  EXPECT_EQ(bracket_matches(dictionary.matcher, "Curie meets Bohr", options), "Curie meets [Bohr]");
  EXPECT_TRUE(dictionary.matcher.has_match("Bohr", options));
  EXPECT_FALSE(dictionary.matcher.has_match("Nobody", options));
  EXPECT_THAT(dictionary.find("Bohr"), IsEmpty());
}

TEST(ShortForms, ManyKeysAndLongTexts) {
  std::vector<std::string> keys;
  std::vector<match::Entry> entries;
  keys.reserve(100);
  for (int key = 0; key < 100; ++key) keys.push_back(std::to_string(key));
  entries.reserve(keys.size());
  for (const std::string& key : keys) entries.push_back({"Ann Lee", key});
  Dictionary dictionary(entries, {.short_forms = true});
  EXPECT_EQ(dictionary.find("Ann B. Lee, or Lee").size(), 200);
  EXPECT_THAT(dictionary.find("Ann Lee", {.min_severity = 3}), IsEmpty());

  for (const std::string_view piece : {"A ", "Aa, ", "A", "A.", "Aa-", "Ж ", "بن ", "Lee "}) {
    std::string text = "Lee, or ";
    while (text.size() < 200'000) text += piece;
    EXPECT_GE(dictionary.matcher.find_spans(text + " so Ann Lee").size(), 2) << piece;
  }
}

}  // namespace
}  // namespace wordfilter::test
