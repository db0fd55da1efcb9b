// The linguistic rules for surnames: which words of a term are its surname (FullName), and whether a surname
// in a text refers to that person or is part of another name (SurnameContext).
#pragma once

#include <boost/container/static_vector.hpp>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "base/containers.h"
#include "engine/engine.h"
#include "search/names/reader.h"

namespace wordfilter::match::names {

// A term parsed as a person's name.
class FullName {
 public:
  // The indexes of the words that, only together, can stand for the whole name: Lovelace, Le Pen,
  // Joliot-Curie, آل ثاني.
  struct Surname {
    std::size_t first;
    std::size_t last;
    bool needs_patronymic = false;  // it is the given name, as in the polite Борис Николаевич
  };

  explicit FullName(std::string_view term);

  // Each word's `separator` is the one before it.
  std::span<const Word> words() const { return as_span(words_); }
  // Empty if the term is one word, or not a person's name. Has a second element if the first word can stand
  // for the name too.
  std::span<const Surname> surnames() const { return as_span(surnames_); }

  std::string_view get_spelling(Surname surname) const {
    return term_.substr(words_[surname.first].begin, words_[surname.last].end - words_[surname.first].begin);
  }

  // A woman's surname does not decline if it ends in a consonant.
  bool is_declinable(Surname surname) const;

 private:
  static constexpr std::size_t kMaxWordCount = 9;

  bool may_be_person() const;
  bool needs_word_before(std::size_t index) const;
  void find_surnames();

  std::string_view term_;
  boost::container::static_vector<Word, kMaxWordCount> words_;
  boost::container::static_vector<Surname, 2> surnames_;
};

class SurnameContext {
 public:
  // `is_mentioned(word)` returns whether a word of the text is the surname of another person whom the text
  // mentions.
  SurnameContext(const WordReader& reader, text::LanguageSet inflect,
                 std::function<bool(const Word&)> is_mentioned)
      : reader_(reader), inflect_(inflect), is_mentioned_(std::move(is_mentioned)) {}

  // Returns whether `match`, an occurrence of `surname`, refers to `name`. Extends it over the person's other
  // names and initials, but not to before `limit`.
  bool accept_surname(Match& match, const FullName& name, FullName::Surname surname, uint32_t limit) const;

 private:
  bool extend_over_patronymic(Match& match, const FullName& name) const;
  bool is_same_word(const Word& word, const Word& name_part) const;
  bool extend_over_initials(Match& match, Word& before, std::span<const Word> name_words) const;
  bool has_free_order(const Word& word) const;
  bool is_cue(const Word& word) const;
  bool ends_other_name(const Word& before, const Word& surname, bool is_inflected) const;
  bool is_other_given_name(const Word& before, const Word& surname, bool is_inflected) const;
  bool begins_other_name(const Word& surname, const Word& after, const FullName& name) const;
  bool is_in_other_caseless_name(const Match& match, const Word& before, const Word& surname,
                                 const Word& after) const;

  const WordReader& reader_;
  text::LanguageSet inflect_;
  std::function<bool(const Word&)> is_mentioned_;
};

}  // namespace wordfilter::match::names
