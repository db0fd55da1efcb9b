#include "search/names/surname_rules.h"

#include <algorithm>

#include "text/language/inflection.h"
#include "text/language/orthography.h"

namespace wordfilter::match::names {
namespace {

namespace arabic = text::arabic;
using text::WordClass;

using text::Language;
using text::WordClasses;

}  // namespace

FullName::FullName(std::string_view term) : term_(term) {
  const WordReader reader(term);
  for (Word word = reader.read_next_word(0); !word.empty(); word = reader.read_next_word(word.end)) {
    if (words_.size() == kMaxWordCount) return;
    // A parenthesised qualifier is not part of the name: John Smith (footballer).
    if (!words_.empty() && term.substr(words_.back().end, word.begin - words_.back().end).ends_with('('))
      break;
    words_.push_back(word);
  }
  if (words_.size() > 1 && may_be_person()) find_surnames();
}

// False for The Game, Bank of America and Apollo 11.
bool FullName::may_be_person() const {
  for (const Word& word : words_) {
    if (word.is_number()) return false;
    if (word.size == 1 || !word.has_lower_letter || (word.is_capitalised && word.letters() != u"the"))
      continue;
    // An, He and No are given names too, so of the capitalised function words only "The" disqualifies a term.
    const text::WordClasses classes = word.classes();
    const bool is_article = &word == &words_.front() && word.letters() == u"the";
    if (is_article || (!word.is_capitalised && word.separator == SeparatorKind::space &&
                       classes.has(WordClass::function) && !classes.has(WordClass::particle))) {
      return false;
    }
  }
  return true;
}

bool FullName::needs_word_before(std::size_t index) const {
  const Word& word = words_[index];
  const Word& before = words_[index - 1];
  // A particle in lower case may be left out: Beethoven, Assad.
  const bool is_optional = !before.is_capitalised && before.has_lower_letter && word.is_capitalised;
  if (word.separator == SeparatorKind::hyphen || word.separator == SeparatorKind::apostrophe)
    return !is_optional;
  if (arabic::is_compound_prefix(before.letters()) ||
      arabic::get_compound_suffix_length(word.letters()) == word.size)
    return true;
  // The first word of Al Gore and of Ben Stiller is no particle.
  return !is_optional && !before.is_initial() && (index > 1 || before.is_caseless()) &&
         before.classes().has(WordClass::particle);
}

void FullName::find_surnames() {
  std::size_t last = words_.size() - 1;
  while (last > 0 && words_[last].classes().has(WordClass::generation)) --last;
  const auto add = [this](std::size_t first, std::size_t end) {
    if (words_[end].size > 1 || first < end) surnames_.push_back({first, end});
  };

  // Lovelace, Ada
  const auto comma = std::find_if(words_.begin() + 1, words_.nth(last + 1),
                                  [](const Word& word) { return word.separator == SeparatorKind::comma; });
  if (comma != words_.nth(last + 1)) return add(0, words_.index_of(comma) - 1);
  // Путин В. В.
  while (last > 0 && words_[last].is_initial()) --last;

  std::size_t first = last;
  while (first > 0 && needs_word_before(first)) --first;
  if (first > 0 || last + 1 < words_.size()) add(first, last);
  if (first == 0) return;

  // Xi Jinping and Иванов Иван Иванович begin with the family's name, and عثمان بن عفان has none.
  const bool has_patronymic_marker = first == 1 && arabic::is_patronymic_marker(words_[1].letters());
  const bool ends_in_patronymic = last == 2 && words_[1].classes().has(WordClass::given) &&
                                  !words_[0].classes().has(WordClass::given) &&
                                  words_[2].classes().has(WordClass::patronymic);
  if (ends_in_patronymic) surnames_.clear();
  if (has_patronymic_marker || ends_in_patronymic ||
      (words_[1].separator == SeparatorKind::space && words_[0].classes().has(WordClass::family)))
    return add(0, 0);
  if (words_[0].is_cyrillic() && words_[0].size > 1) surnames_.push_back({0, 0, true});
}

bool FullName::is_declinable(Surname surname) const {
  const auto ends_in = [](const Word& word, text::SymbolView letters) {
    return letters.contains(word.letters().back());
  };
  return !ends_in(words_.front(), u"aая") || ends_in(words_[surname.last], u"aiyаяй");
}

namespace {

// The word's classes or, if it has none, those that it has without an Arabic or Hebrew prefix.
WordClasses get_classes_without_prefix(const Word& word) {
  const text::SymbolView letters = word.letters();
  WordClasses classes = word.classes();
  for (std::size_t size = 1; classes.empty() && size + 1 < letters.size(); ++size) {
    if (!arabic::is_prefix(letters.substr(0, size)) && !text::hebrew::is_prefix(letters.substr(0, size)))
      break;
    classes = text::get_word_classes(letters.substr(size));
  }
  return classes;
}

bool is_inside_name(SeparatorKind separator) {
  return separator == SeparatorKind::space || separator == SeparatorKind::line_break ||
         separator == SeparatorKind::hyphen || separator == SeparatorKind::apostrophe ||
         separator == SeparatorKind::middle_dot;
}

// Few given names end as these Slavic feminine and plural forms do.
bool may_be_genitive(const Word& word) {
  return text::SymbolView(u"iyиы").contains(word.letters().back()) || word.letters().ends_with(u"ej") ||
         word.letters().ends_with(u"ой");
}

}  // namespace

bool SurnameContext::accept_surname(Match& match, const FullName& name, FullName::Surname surname,
                                    uint32_t limit) const {
  if (surname.needs_patronymic) return extend_over_patronymic(match, name);
  const uint32_t surname_begin = match.begin;
  const Word word = reader_.read_word(match.begin);
  Word before = match.prefixed ? Word() : reader_.read_previous_word(match.begin);
  // Any of the earlier words may be there, in their order: García Márquez, van Beethoven.
  std::span<const Word> name_words = name.words().first(surname.first);
  while (is_inside_name(before.separator) && !before.is_initial() && before.begin >= limit) {
    const auto matching_word = std::find_if(name_words.rbegin(), name_words.rend(),
                                            [&](const Word& part) { return is_same_word(before, part); });
    if (matching_word == name_words.rend()) break;
    name_words = name_words.first(name_words.rend() - matching_word - 1);
    match.begin = before.begin;
    before = reader_.read_previous_word(before.begin);
  }
  const bool has_given_name = name_words.empty() && surname.first > 0;
  if (!has_given_name && before.begin >= limit && !extend_over_initials(match, before, name_words))
    return false;

  const Word after = reader_.read_next_word(match.end);
  if (word.is_caseless()) return has_given_name || !is_in_other_caseless_name(match, before, word, after);
  if (has_given_name) return true;
  // A common word such as Young, King or May needs evidence that it is a name.
  if (match.begin == surname_begin && surname.first == surname.last &&
      word.classes().has(WordClass::function, WordClass::ordinary, WordClass::title, WordClass::everyday) &&
      !is_cue(before) &&
      !(after.separator == SeparatorKind::apostrophe ||
        (after.separator == SeparatorKind::space && after.classes().has(WordClass::speech))) &&
      (reader_.begins_sentence(word.begin) || before.is_number() ||
       (after.is_number() && after.separator == SeparatorKind::space) ||
       before.classes().has(WordClass::function))) {
    return false;
  }
  return !ends_other_name(before, word, (match.transforms & TransformFlags::kInflection) != 0) &&
         !begins_other_name(word, after, name);
}

bool SurnameContext::extend_over_patronymic(Match& match, const FullName& name) const {
  const auto is_patronymic = [](const Word& word) {
    return word.separator == SeparatorKind::space && word.is_capitalised &&
           word.classes().has(WordClass::patronymic);
  };
  const Word word = reader_.read_next_word(match.end);
  const Word& name_part = name.words()[1];
  if (!is_patronymic(word) ||
      (name.words().size() > 2 && is_patronymic(name_part) && !is_same_word(word, name_part)))
    return false;
  // Many surnames end like a patronymic, so this may be all of someone else's name: Роман Абрамович.
  if (is_mentioned_(word)) return false;
  const Word before = reader_.read_previous_word(match.begin);
  const Word after = reader_.read_next_word(word.end);
  match.end = word.end;
  return !(after.separator == SeparatorKind::space && after.is_capitalised) &&
         !(before.separator == SeparatorKind::space && before.is_capitalised &&
           !reader_.begins_sentence(before.begin));
}

bool SurnameContext::is_same_word(const Word& word, const Word& name_part) const {
  if (name_part.is_capitalised && !word.is_capitalised && !name_part.classes().has(WordClass::particle))
    return false;
  return arabic::get_canonical_spelling(word.letters()) ==
             arabic::get_canonical_spelling(name_part.letters()) ||
         text::is_inflected_form(word.letters(), name_part.letters(), inflect_, {});
}

// Extends `match` over the initials that end at `before`. Returns false if they belong to another person.
bool SurnameContext::extend_over_initials(Match& match, Word& before,
                                          std::span<const Word> name_words) const {
  constexpr std::size_t kMaxInitialCount = 4;
  // Without a full stop, I, A, В and У are words.
  const auto is_initial = [](const Word& word) {
    return word.is_initial() && (word.separator == SeparatorKind::dot ||
                                 (word.separator == SeparatorKind::space && !word.is_non_name_word()));
  };
  bool has_initial = false;
  bool has_matching_initial = false;
  Word word = before;
  for (std::size_t count = 0; count < kMaxInitialCount && is_initial(word); ++count) {
    has_initial = true;
    has_matching_initial = std::ranges::any_of(name_words, [&](const Word& part) {
      return part.symbols[0] == word.symbols[0] && (part.is_capitalised || &part == name_words.data());
    });
    if (has_matching_initial) match.begin = word.begin;
    word = reader_.read_previous_word(word.begin);
  }
  if (has_initial) before = word;
  return !has_initial || has_matching_initial;
}

bool SurnameContext::is_cue(const Word& word) const {
  return (word.separator == SeparatorKind::space || word.separator == SeparatorKind::dot ||
          word.separator == SeparatorKind::line_break) &&
         get_classes_without_prefix(word).has(WordClass::title, WordClass::speech);
}

bool SurnameContext::ends_other_name(const Word& before, const Word& surname, bool is_inflected) const {
  if (!is_inside_name(before.separator)) return false;
  if (before.is_capitalised) return is_other_given_name(before, surname, is_inflected);
  // Vincent van Gogh
  if (!before.has_lower_letter || !before.classes().has(WordClass::particle)) return false;
  const Word earlier = reader_.read_previous_word(before.begin);
  return earlier.separator == SeparatorKind::space && earlier.is_capitalised &&
         earlier.classes().has(WordClass::given);
}

// `before` is a capitalised word directly before `surname`.
bool SurnameContext::is_other_given_name(const Word& before, const Word& surname, bool is_inflected) const {
  const WordClasses classes = get_classes_without_prefix(before);
  if (classes.has(WordClass::given)) return true;
  if (before.separator == SeparatorKind::apostrophe) return before.is_initial();
  if (before.is_cyrillic() != surname.is_cyrillic()) return false;
  if (before.is_non_name_word() || before.separator == SeparatorKind::line_break || is_mentioned_(before))
    return false;
  if (before.separator == SeparatorKind::hyphen || classes.has(WordClass::patronymic, WordClass::particle))
    return true;
  // A capital is no evidence in an abbreviation, a dateline or a headline.
  if (!before.has_lower_letter || reader_.is_in_headline(before.begin)) return false;

  if (!has_free_order(before)) return true;
  if (reader_.begins_sentence(before.begin)) return false;
  Word earlier = reader_.read_previous_word(before.begin);
  // szef Platformy Obywatelskiej Tusk
  if (earlier.separator == SeparatorKind::space && earlier.is_capitalised && earlier.classes().empty() &&
      may_be_genitive(before))
    earlier = reader_.read_previous_word(earlier.begin);
  if (earlier.separator != SeparatorKind::space) return true;
  // в Москве Путин, мэр Москвы Лужков, die Politik Merkels
  const WordClasses earlier_classes = earlier.classes();
  if (earlier_classes.has(WordClass::preposition) && !is_inflected) return false;
  if (earlier_classes.has(WordClass::title) && (!earlier.is_capitalised || earlier.is_cyrillic()))
    return false;
  return !inflect_.contains(Language::de) || !earlier_classes.has(WordClass::function, WordClass::ordinary);
}

// Whether the language seems to have free word order, so that a capitalised noun or toponym is often next to
// a surname.
bool SurnameContext::has_free_order(const Word& word) const {
  return word.is_cyrillic() ||
         !(inflect_ & text::LanguageSet{Language::pl, Language::cs, Language::de}).empty();
}

bool SurnameContext::begins_other_name(const Word& surname, const Word& after, const FullName& name) const {
  if (!after.is_capitalised) return false;
  const Word& given = name.words().front();
  if ((after.separator == SeparatorKind::space || after.separator == SeparatorKind::comma) &&
      after.is_initial() && reader_.text().substr(after.end).starts_with('.')) {
    return after.symbols[0] != given.symbols[0] && after.letters() != u"i";
  }
  if (after.separator == SeparatorKind::comma) {
    // Curie, Pierre
    if (!after.classes().has(WordClass::given) || is_same_word(after, given)) return false;
    const Word next = reader_.read_next_word(after.end);
    return next.separator != SeparatorKind::space && next.separator != SeparatorKind::hyphen &&
           next.separator != SeparatorKind::apostrophe;
  }
  if (after.separator != SeparatorKind::space && after.separator != SeparatorKind::hyphen) return false;
  const WordClasses classes = get_classes_without_prefix(after);
  if (after.is_non_name_word() || after.is_cyrillic() != surname.is_cyrillic() ||
      is_same_word(after, given) || is_mentioned_(after))
    return false;
  if (after.separator == SeparatorKind::hyphen || classes.has(WordClass::memorial) ||
      surname.classes().has(WordClass::given, WordClass::family))
    return true;
  if (has_free_order(after)) return classes.has(WordClass::given, WordClass::patronymic);
  return after.has_lower_letter && !reader_.is_in_headline(after.begin);
}

bool SurnameContext::is_in_other_caseless_name(const Match& match, const Word& before, const Word& surname,
                                               const Word& after) const {
  if (before.separator == SeparatorKind::middle_dot || after.separator == SeparatorKind::middle_dot)
    return true;
  if (surname.kind == text::SymbolKind::unspaced) {
    // A run of katakana is one word.
    const auto is_katakana = [](char32_t letter) { return letter >= U'ァ' && letter <= U'ー'; };
    std::size_t offset = match.begin;
    return is_katakana(surname.symbols[0]) &&
           ((offset > 0 && is_katakana(text::read_previous_char(reader_.text(), offset))) ||
            (after.begin == match.end && !after.empty() && is_katakana(after.symbols[0])));
  }
  if (surname.kind != text::SymbolKind::letter) return false;

  const WordClasses surname_classes = surname.classes();
  const WordClasses earlier_classes =
      before.separator == SeparatorKind::space ? get_classes_without_prefix(before) : WordClasses();
  const bool is_preposition = earlier_classes.has(WordClass::function) &&
                              arabic::ends_in_alef_maksura(reader_.text().substr(0, before.end));
  if (earlier_classes.has(WordClass::given, WordClass::particle, WordClass::memorial) && !is_preposition &&
      !is_cue(before))
    return true;
  if (after.separator == SeparatorKind::space) {
    const bool is_name = after.classes().has(WordClass::given, WordClass::particle) ||
                         arabic::get_compound_suffix_length(after.letters()) == after.size;
    if (is_name && (surname_classes.has(WordClass::given) || arabic::is_patronymic_marker(after.letters())))
      return true;
  }
  const bool is_one_word = surname.end >= match.end;
  return is_one_word &&
         (surname.size < 3 ||
          surname_classes.has(WordClass::everyday, WordClass::function, WordClass::particle)) &&
         !is_cue(before);
}

}  // namespace wordfilter::match::names
