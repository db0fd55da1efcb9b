// Random documents about a few people, compared with oracles: the regular expressions of oracle.h for
// `inflect`, and for `short_forms` one that is given the structure of each phrase.
#include <random>
#include <set>

#include "../engine/oracle.h"
#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

using Forms = std::vector<std::string>;  // the first is the entry's

struct Vocabulary {
  std::vector<Forms> given;
  std::vector<std::string> initials;  // of `given`
  std::vector<Forms> surnames;
  std::vector<std::string> lower_surnames;
  std::string title;
  std::vector<std::string> fillers;
  text::LanguageSet inflect;
};

const Vocabulary kEnglish{
    {{"Ada"}, {"Alan"}, {"Marie"}, {"Émile"}},
    {"A. ", "A. ", "M. ", "É. "},
    {{"Curie"}, {"Turing"}, {"Łukasiewicz"}},
    {"curie", "turing", "łukasiewicz"},
    "Dr ",
    {" met ", " wrote to ", " left, and then ", " smiled. So did ", " waved\n\nand so "},
    {}};
const Vocabulary kRussian{
    {{"Лев", "Льва", "Львом"}, {"Павел", "Павла", "Павлу"}, {"Пётр", "Петра", "Петре"}},
    {"Л. ", "П. ", "П. "},
    {{"Толстой", "Толстого", "Толстым"}, {"Кравец", "Кравца", "Кравцу"}, {"Цой", "Цоя", "Цое"}},
    {"толстой", "кравец", "цой"},
    "Господин ",
    {" видел ", " писал, что ", " ушёл. Пришёл же ", " молчал\n\nа вот "},
    {text::Language::ru}};

struct Person {
  std::size_t given;
  std::size_t surname;

  std::string key() const { return std::to_string(given) + "/" + std::to_string(surname); }
  friend auto operator<=>(const Person&, const Person&) = default;
};

// A surname, with its given names or initial.
struct Phrase {
  struct Given {
    std::size_t name;
    std::size_t begin;
  };

  std::vector<Given> given;
  std::optional<Given> initial;
  std::optional<std::size_t> given_after_comma;
  std::size_t surname = 0;
  std::size_t surname_begin = 0;
  std::size_t surname_end = 0;
  std::size_t end = 0;
};

class DocumentGenerator {
 public:
  DocumentGenerator(unsigned seed, const Vocabulary& vocabulary) : random_(seed), vocabulary_(vocabulary) {}

  std::size_t draw_below(std::size_t limit) { return random_() % limit; }

  Phrase add_phrase() {
    text += draw_element(vocabulary_.fillers);
    if (draw_below(6) == 0)
      text += draw_element(vocabulary_.lower_surnames) + draw_element(vocabulary_.fillers);
    if (draw_below(4) == 0) text += vocabulary_.title;
    Phrase phrase;
    const std::size_t shape = draw_below(8);
    for (std::size_t count = shape < 3 ? shape + 1 : 0; count > 0; --count) {
      phrase.given.push_back({draw_below(vocabulary_.given.size()), text.size()});
      text += draw_element(vocabulary_.given[phrase.given.back().name]) + " ";
    }
    if (shape == 0 && draw_below(2) == 0) text += draw_element(vocabulary_.initials);
    if (shape == 3) {
      phrase.initial = {draw_below(vocabulary_.given.size()), text.size()};
      text += vocabulary_.initials[phrase.initial->name];
    }
    phrase.surname = draw_below(vocabulary_.surnames.size());
    phrase.surname_begin = text.size();
    text += draw_element(vocabulary_.surnames[phrase.surname]);
    phrase.surname_end = text.size();
    if (shape == 4)
      text += ", " +
              draw_element(
                  vocabulary_.given[phrase.given_after_comma.emplace(draw_below(vocabulary_.given.size()))]);
    phrase.end = text.size();
    return phrase;
  }

  std::string text;

 private:
  const std::string& draw_element(const std::vector<std::string>& list) {
    return list[draw_below(list.size())];
  }

  std::mt19937 random_;
  const Vocabulary& vocabulary_;
};

std::optional<oracle::Result> match_full_name(const Phrase& phrase, const std::set<Person>& people,
                                              std::set<Person>& mentioned) {
  std::vector<Phrase::Given> given_names = phrase.given;
  if (phrase.given_after_comma) given_names.push_back({*phrase.given_after_comma, phrase.surname_begin});
  for (const auto [name, begin] : given_names) {
    const Person person{name, phrase.surname};
    if (!people.contains(person)) continue;
    mentioned.insert(person);
    return oracle::Result{begin, phrase.end, person.key()};
  }
  return std::nullopt;
}

std::vector<oracle::Result> match_short_forms(const std::vector<Phrase>& phrases,
                                              const std::set<Person>& people, const Vocabulary& vocabulary) {
  std::set<Person> mentioned;
  for (const Phrase& phrase : phrases) match_full_name(phrase, people, mentioned);
  std::vector<oracle::Result> found;
  for (const Phrase& phrase : phrases) {
    if (const auto full = match_full_name(phrase, people, mentioned)) {
      found.push_back(*full);
      continue;
    }
    std::vector<Person> matching_people;
    std::ranges::copy_if(mentioned, std::back_inserter(matching_people), [&](const Person& person) {
      return phrase.given.empty() && person.surname == phrase.surname &&
             (!phrase.initial ||
              vocabulary.initials[phrase.initial->name] == vocabulary.initials[person.given]);
    });
    if (matching_people.size() == 1)
      found.push_back({phrase.initial ? phrase.initial->begin : phrase.surname_begin, phrase.surname_end,
                       matching_people[0].key()});
  }
  return found;
}

struct DeletedKeys final : match::KeySet {
  std::set<std::string, std::less<>> keys;
  bool contains(std::string_view key) const override { return keys.contains(key); }
};

// Some rows are in an overlay, some have been deleted, and some are another tenant's.
void compare_names_with_oracle(unsigned seed, const Vocabulary& vocabulary, bool short_forms) {
  DocumentGenerator generator(seed, vocabulary);
  std::set<Person> people;
  std::vector<oracle::Row> all_rows;
  std::vector<oracle::Row> rows;
  all_rows.reserve(vocabulary.given.size() * vocabulary.surnames.size());
  std::vector<match::Entry> base;
  std::vector<match::Entry> overlay;
  DeletedKeys deleted;
  for (std::size_t number = 0; number < vocabulary.given.size() * vocabulary.surnames.size(); ++number) {
    const Person person{number % vocabulary.given.size(), number / vocabulary.given.size()};
    const oracle::Row& row = all_rows.emplace_back(oracle::Row{
        person.key(), vocabulary.given[person.given][0] + " " + vocabulary.surnames[person.surname][0]});
    const std::size_t row_state = generator.draw_below(5);
    (row_state == 0 ? overlay : base).push_back({row.term, row.key});
    if (row_state == 2 || row_state == 3) deleted.keys.insert(row.key);
    if (row_state == 4) base.back().scope = "other";
    if (row_state > 1) continue;
    people.insert(person);
    rows.push_back(row);
  }

  std::vector<Phrase> phrases(1 + generator.draw_below(seed % 50 == 0 ? 2000 : 12));
  for (Phrase& phrase : phrases) phrase = generator.add_phrase();
  const std::string text = generator.text + vocabulary.fillers[0];

  oracle::Rules rules;
  for (const auto* list : {&vocabulary.given, &vocabulary.surnames}) {
    for (const Forms& forms : *list) rules.forms[forms[0]] = {forms.begin() + 1, forms.end()};
  }
  const auto expected =
      short_forms ? match_short_forms(phrases, people, vocabulary) : oracle::find(rows, text, rules);
  const match::Settings settings{.inflect = vocabulary.inflect, .short_forms = short_forms};
  const Dictionary base_layer(base, settings);
  const Dictionary overlay_layer(overlay, settings);
  match::Matcher matcher({&base_layer.image, &overlay_layer.image, &deleted});
  for_each_simd_target([&] {
    std::vector<oracle::Result> found;
    for (const match::Match& match : matcher.find(text))
      found.push_back({match.begin, match.end, std::string(match.entry.key().value_or(""))});
    ASSERT_EQ(found, expected) << "seed " << seed << " in [" << text.substr(0, 600) << "]";
    ASSERT_EQ(matcher.has_match(text), !expected.empty()) << "seed " << seed;
  });
}

void compare_many_names_with_oracle(const Vocabulary& vocabulary, bool short_forms) {
  for (unsigned seed = 1; seed <= 500 && !testing::Test::HasFailure(); ++seed)
    compare_names_with_oracle(seed, vocabulary, short_forms);
}

TEST(Oracle, InflectedNames) { compare_many_names_with_oracle(kRussian, false); }
TEST(Oracle, ShortForms) { compare_many_names_with_oracle(kEnglish, true); }
TEST(Oracle, InflectedShortForms) { compare_many_names_with_oracle(kRussian, true); }

}  // namespace
}  // namespace wordfilter::test
