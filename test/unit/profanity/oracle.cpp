#include "oracle.h"

#include <algorithm>
#include <set>
#include <string_view>

namespace wordfilter::test::profanity_oracle {
namespace {

using Text = std::u32string;
using View = std::u32string_view;

bool is_member(char32_t character, View set) { return set.find(character) != View::npos; }
bool is_latin(char32_t character) { return character >= 'a' && character <= 'z'; }
bool is_digit(char32_t character) { return character >= '0' && character <= '9'; }
bool is_russian(char32_t character) { return character >= U'а' && character <= U'я'; }
bool is_arabic(char32_t character) { return character >= U'ا' && character <= U'ي'; }
bool is_hangul(char32_t character) { return character >= U'가' && character <= U'힣'; }
bool is_chinese(char32_t character) { return character >= U'一' && character <= U'龥'; }
bool is_letter(char32_t character) {
  return is_latin(character) || is_russian(character) || is_arabic(character);
}
bool is_in_word(char32_t character) { return is_letter(character) || is_digit(character); }
bool is_consonant(char32_t character) { return is_latin(character) && !is_member(character, U"aeiouy"); }

char32_t fold_character(char32_t character) {
  if ((character >= 'A' && character <= 'Z') || (character >= U'А' && character <= U'Я'))
    return character + 32;
  if (character >= U'ａ' && character <= U'ｚ') return character - U'ａ' + 'a';
  const std::map<char32_t, char32_t> variants{{U'أ', U'ا'}, {U'ة', U'ه'}, {U'ё', U'е'}, {U'媽', U'妈'}};
  return variants.contains(character) ? variants.at(character) : character;
}

// What folding leaves of a text.
struct FoldedText {
  explicit FoldedText(View text) {
    for (std::size_t index = 0; index < text.size(); ++index) {
      if (is_member(text[index], U"\u200b\u0640\u064e")) continue;
      chars += fold_character(text[index]);
      offsets.push_back(index);
    }
  }

  Text chars;
  std::vector<std::size_t> offsets;
};

std::set<Text> concatenate_all(const std::vector<Text>& firsts, const std::vector<Text>& seconds) {
  std::set<Text> all;
  for (const Text& first : firsts) {
    for (const Text& second : seconds) all.insert(first + second);
  }
  return all;
}

bool accepts_prefix(View term, const Text& prefix) {
  static const auto arabic =
      concatenate_all({U"", U"و", U"ف"}, {U"", U"ب", U"ل", U"ك", U"ال", U"بال", U"كال", U"لل"});
  static const std::set<Text> vocatives{U"يا",   U"ويا",  U"يال",  U"ياال", U"هال",
                                        U"وهال", U"بهال", U"لهال", U"عال"};
  static const std::set<Text> russian{U"за", U"на", U"по", U"вы",  U"до",  U"у",
                                      U"с",  U"о",  U"в",  U"отъ", U"пере"};
  if (is_arabic(term.front())) return arabic.contains(prefix) || vocatives.contains(prefix);
  return prefix.empty() || (term.ends_with(U"ть") && russian.contains(prefix));
}

bool accepts_suffix(View term, const Text& suffix) {
  static const std::set<Text> arabic{U"ه",  U"ها", U"هم", U"هن", U"ك",  U"كم", U"كن",
                                     U"كي", U"ي",  U"نا", U"ات", U"ين", U"ون"};
  return suffix.empty() || (is_arabic(term.back()) && arabic.contains(suffix));
}

// How a range of the text was read.
struct Reading {
  int exact_count = 0;  // letters that are themselves
  int digits = 0;
  int punctuation_count = 0;
  int other_vowels = 0;
  int repeat_count = 0;  // characters that lengthen a run
  bool is_uncertain = false;
};

class Search {
 public:
  Search(View text, std::map<Found, Certainty>& found) : letters_(text), found_(found) {}

  void run(const Text& term) {
    term_ = term;
    open_start_ = term.starts_with('*');
    open_end_ = term.ends_with('*');
    core_ = FoldedText(View(term).substr(open_start_ ? 1 : 0,
                                         term.size() - (open_start_ ? 1 : 0) - (open_end_ ? 1 : 0)))
                .chars;
    for (start_ = 0; start_ < letters_.chars.size(); ++start_) {
      if (is_chinese(core_[0]) || is_hangul(core_[0])) {
        read_cjk();
      } else {
        read(start_, 0, {});
        read_spaced();
      }
    }
  }

 private:
  char32_t get_char(std::size_t position) const {
    return position < letters_.chars.size() ? letters_.chars[position] : 0;
  }
  Text get_substring(std::size_t begin, std::size_t end) const {
    return letters_.chars.substr(begin, end - begin);
  }

  std::size_t find_word_begin(std::size_t position) const {
    while (is_in_word(get_char(position)) && is_in_word(get_char(position - 1))) --position;
    return position;
  }
  std::size_t find_word_end(std::size_t position) const {
    while (is_in_word(get_char(position))) ++position;
    return position;
  }
  bool word_contains(std::size_t position, bool (*test)(char32_t)) const {
    return std::ranges::any_of(get_substring(find_word_begin(position), find_word_end(position)), test);
  }

  void record_match(std::size_t begin, std::size_t end, bool is_certain) {
    Certainty& known = found_[{letters_.offsets[begin], letters_.offsets[end - 1] + 1, term_}];
    if (is_certain) known = Certainty::certain;
  }

  // Whether the character at `position` can be the letter.
  bool can_read_as(std::size_t position, char32_t letter, Reading& reading) const {
    static const std::map<char32_t, Text> leet{{'0', U"o"}, {'1', U"il"}, {'3', U"e"}, {'4', U"a"},
                                               {'5', U"s"}, {'7', U"t"},  {'$', U"s"}, {'@', U"a"}};
    constexpr View kLatin = U"acepoxy", kRussian = U"асероху";
    const char32_t character = get_char(position), before = get_char(position - 1),
                   after = get_char(position + 1);
    if (character == letter) return ++reading.exact_count != 0;
    if (is_member(character, kRussian) && kLatin[kRussian.find(character)] == letter) {
      reading.is_uncertain |= !word_contains(position, is_latin);
      return true;
    }
    if (is_member(character, kLatin) && kRussian[kLatin.find(character)] == letter) {
      reading.is_uncertain |= !word_contains(position, is_russian);
      return true;
    }
    if (is_member(character, U"*!") && position > start_) {
      std::size_t next = position;
      while (get_char(next) == '*') ++next;
      reading.is_uncertain |=
          !is_in_word(get_char(position - 1)) || !is_in_word(get_char(std::max(next, position + 1)));
      return (character == '*' || letter == 'i') && ++reading.punctuation_count != 0;
    }
    if (leet.contains(character) && is_member(letter, leet.at(character)))
      return ++(is_digit(character) ? reading.digits : reading.punctuation_count) != 0;
    if (character == '@' && is_in_word(before) && is_in_word(after))
      return is_member(letter, U"aeiouy") && ++reading.punctuation_count != 0;
    if (!is_consonant(before) || !is_consonant(after)) return false;
    if (is_member(character, U"0134")) return is_member(letter, U"aeiou") && ++reading.other_vowels != 0;
    // A capital L is no i.
    reading.is_uncertain |= character == 'l';
    return (character == 'v' && letter == 'u') || (character == 'l' && letter == 'i');
  }

  // `matched_count` letters of the term have been read, up to `position`.
  void read(std::size_t position, std::size_t matched_count, Reading reading) {  // NOLINT(misc-no-recursion)
    if (matched_count == core_.size()) finish(position, reading);
    if (matched_count < core_.size() && core_[matched_count] == ' ') {
      std::size_t next = position;
      while (is_member(get_char(next), U" \n")) ++next;
      if (next > position && std::ranges::count(get_substring(position, next), '\n') < 2)
        read(next, matched_count + 1, reading);
    } else if (Reading moved = reading;
               matched_count < core_.size() && can_read_as(position, core_[matched_count], moved)) {
      read(position + 1, matched_count + 1, moved);
    }
    if (Reading longer = reading; matched_count > 0 && core_[matched_count - 1] != ' ' &&
                                  get_char(position) != '*' &&
                                  can_read_as(position, core_[matched_count - 1], longer)) {
      longer.repeat_count += open_start_ && matched_count == 1 ? 0 : 1;  // or a wildcard takes it in
      longer.is_uncertain |= get_char(position) != get_char(position - 1) || !is_letter(get_char(position));
      read(position + 1, matched_count, longer);
    }
  }

  void finish(std::size_t position, const Reading& reading) {
    const std::size_t begin = find_word_begin(start_), end = find_word_end(position);
    const Text before = get_substring(begin, start_), after = get_substring(position, end);
    const bool has_number = !after.empty() && std::ranges::all_of(after, is_digit);
    if (!open_start_ && !accepts_prefix(core_, before)) return;
    if (!open_end_ && !accepts_suffix(core_, after) && !has_number) return;

    const bool may_be_code = reading.digits > 1 || reading.other_vowels > 0 ||
                             std::ranges::any_of(before + after, is_digit) ||
                             (reading.digits > 0 && reading.exact_count < 4);
    const bool ends_in_punctuation = !is_in_word(get_char(position - 1)) || !is_in_word(get_char(start_));
    const bool is_plain_number = has_number && after.size() <= 4 && core_.size() > 3 &&
                                 !is_member(' ', core_) &&
                                 reading.exact_count == static_cast<int>(position - start_) &&
                                 reading.repeat_count == 0 && before.empty() && !open_start_ && !open_end_;
    record_match(begin, end,
                 is_plain_number || !(reading.is_uncertain || reading.repeat_count == 1 || may_be_code ||
                                      ends_in_punctuation));
  }

  // The whole run of letters, each between single spaces.
  void read_spaced() {
    const auto is_isolated = [&](std::size_t position) {
      return is_letter(get_char(position)) && !is_in_word(get_char(position - 1)) &&
             !is_in_word(get_char(position + 1));
    };
    Text run;
    std::size_t position = start_;
    for (; is_isolated(position) && (position == start_ || get_char(position - 1) == ' '); position += 2)
      run += get_char(position);
    if (run == core_) record_match(start_, position - 1, !is_isolated(start_ - 2) && !is_isolated(position));
  }

  void read_cjk() {
    static const std::set<Text> endings{U"", U"은", U"이", U"들아", U"에게"};
    std::size_t position = start_;
    bool has_space = false, has_filler = false;
    for (const char32_t letter : core_) {
      for (int fillers = 0; position > start_ && fillers < 3 && is_member(get_char(position), U"1~ ");
           ++fillers, ++position) {
        has_filler = true;
        has_space |= get_char(position) == ' ';
      }
      if (get_char(position++) != letter) return;
    }
    if (is_chinese(core_[0])) return record_match(start_, position, !has_space);
    std::size_t end = position;
    while (is_hangul(get_char(end))) ++end;
    if (is_hangul(get_char(start_ - 1)) || !endings.contains(get_substring(position, end))) return;
    record_match(start_, end, !has_filler || (!has_space && !is_digit(get_char(start_ - 1))));
  }

  FoldedText letters_;
  std::map<Found, Certainty>& found_;
  Text term_, core_;
  bool open_start_ = false, open_end_ = false;
  std::size_t start_ = 0;
};

}  // namespace

std::map<Found, Certainty> find(const std::vector<std::u32string>& terms, const std::u32string& text) {
  std::map<Found, Certainty> found;
  Search search(text, found);
  for (const Text& term : terms) search.run(term);
  return found;
}

}  // namespace wordfilter::test::profanity_oracle
