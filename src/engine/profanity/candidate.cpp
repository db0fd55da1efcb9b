#include "engine/profanity/candidate.h"

#include <algorithm>

#include "engine/profanity/pattern.h"
#include "engine/profanity/text_reader.h"
#include "text/language/orthography.h"

namespace wordfilter::match::profanity {

// ---- Substitutions

namespace {

bool is_in_set(const DecodedChar& character, LetterSet letters) {
  return (get_letter_bit(character.symbol) & letters) != 0;
}
bool is_consonant(const DecodedChar& character) { return is_in_set(character, kAllLetters & ~kVowels); }
bool is_lower_letter(const DecodedChar& character) {
  return character.kind == CharKind::letter && !character.is_upper;
}

template <class Step>
DecodedChar find_nearest_letter(DecodedChar character, Step step) {
  constexpr int kMaxChars = 4;
  for (int distance = 1;
       distance < kMaxChars && character.kind != CharKind::out_of_text && !character.is_word_char();
       ++distance) {
    character = step(character);
  }
  return character;
}

}  // namespace

LetterSet get_substitutes(const Cursor& cursor) {
  const DecodedChar &before = cursor.previous, &character = cursor.current, &after = cursor.next;
  switch (character.symbol) {
    case 'v':  // cvnt
      return is_consonant(before) && is_consonant(after) ? get_letter_bit('u') : 0;
    case 'l':  // shlt
      return !character.is_upper && is_consonant(before) && is_consonant(after) ? get_letter_bit('i') : 0;
    case 'i':  // sIut
      return character.is_upper && before.is_word_char() &&
                     (is_lower_letter(before) || is_lower_letter(after))
                 ? get_letter_bit('l')
                 : 0;
    case '@':  // f@ck
      return before.is_word_char() && after.is_word_char() ? kVowels : character.substitutes;
    case '!':
      return before.is_letter_like() && after.is_letter_like() ? character.substitutes : 0;
    default:
      return character.substitutes;
  }
}

bool may_replace_vowel(const Cursor& cursor) {
  return cursor.current.kind == CharKind::digit && (cursor.current.substitutes & kVowels) != 0 &&
         is_consonant(cursor.previous) && is_consonant(cursor.next);
}

bool is_common_double(const DecodedChar& word_start, const DecodedChar& before_previous,
                      const Cursor& cursor) {
  const DecodedChar &before = before_previous, &character = cursor.current, &after = cursor.next;
  if (before.symbol == character.symbol || after.symbol == character.symbol) return false;
  if (text::arabic::is_letter(character.symbol)) {
    // Arabic doubles a letter after a prefix, after the article, and at the end of a short root.
    constexpr uint32_t kMaxRootFormSize = 8;  // bytes
    return character.symbol != U'ا' &&
           (!before.is_word_char() || (character.symbol == U'ل' && before.symbol == U'ا') ||
            (!after.is_word_char() && character.end - word_start.begin <= kMaxRootFormSize));
  }
  if (std::u32string_view(U"ауый").contains(character.symbol)) return false;  // never twice in Russian
  if (get_letter_bit(character.symbol) == 0 || cursor.previous.symbol != character.symbol)
    return character.is_word_char();
  if (is_in_set(character, make_letter_set("eo"))) return true;  // looser
  const bool in_name = word_start.is_upper && !character.is_upper;
  if (is_in_set(character, make_letter_set("ai"))) return in_name || !after.is_word_char();  // Shiite, radii
  if (!before.is_word_char()) return character.symbol == 'l';                                // Lloyd
  return is_in_set(character, make_letter_set("bcdfgklmnprstz")) &&
         is_in_set(before, kVowels) &&  // Bonner, assess
         (!is_consonant(after) || is_in_set(after, make_letter_set("lrs")));
}

bool is_likely_code(const SubstitutionCounts& counts, const WordInfo& word) {
  constexpr uint32_t kMinHashLength = 6;
  if (word.hexadecimal && word.digits > 0 && counts.digits > 0 && word.length >= kMinHashLength) return true;
  if (word.digits >= counts.digits + 3U && (counts.digits > 0 || counts.letters <= 3) &&
      word.length > word.digits + counts.letters) {
    return true;  // a wildcard's match in x7Fck20b9
  }
  if (counts.swapped_letters > 0 && word.length > 0 && word.length <= 3) return true;  // CVM
  if (counts.letters + counts.homoglyphs == 0 && counts.stars > 1) return true;        // ||##||
  if (counts.digits == 0) return false;
  if (counts.letters + counts.homoglyphs == 0) return true;  // 455, $455
  if (counts.punctuation_count > 0) return false;
  if (counts.letters + counts.homoglyphs == 1 && counts.digits > 1) return true;           // a55, 45s
  return counts.letters <= 3 && !counts.has_lower_case && !counts.has_letter_after_digit;  // SH17
}

bool accepts_allow_entry(std::string_view term, const SubstitutionCounts& counts, const DecodedChar& first) {
  if ((counts.punctuation_count | counts.stars | counts.other_vowels | counts.repeats) != 0 ||
      counts.digits > 1)
    return false;
  return !TextReader(term).get_at(0).is_upper || (first.is_upper && counts.has_lower_case);
}

NeighborAlphabets find_neighbor_alphabets(const TextReader& whole_text, uint32_t begin, uint32_t end) {
  // In bytes. Without it, each candidate in a word would read a long run of invisible characters again.
  constexpr uint32_t kMaxDistance = 256;
  const uint32_t min_offset = begin - std::min(begin, kMaxDistance);
  const TextReader reader = whole_text.clip({min_offset, end + kMaxDistance});
  const DecodedChar left = find_nearest_letter(reader.get_previous(begin), [&](const DecodedChar& character) {
    return reader.get_previous(character.begin);
  });
  const DecodedChar right = find_nearest_letter(
      reader.get_at(end), [&](const DecodedChar& character) { return reader.get_next(character); });
  const auto is_latin = [](const DecodedChar& character) {
    return character.kind == CharKind::letter && !character.foreign;
  };
  const std::string_view text = reader.text();
  const auto has_mask = [&](uint32_t from, uint32_t to) {
    return text.substr(from, to - from).contains("**");
  };
  return {is_latin(left) || is_latin(right), left.foreign || right.foreign,
          has_mask(std::max(left.begin, min_offset), begin) || has_mask(end, right.end)};
}

// ---- Diacritics

namespace {

struct DiacriticDiff {
  DiacriticSet in_term = 0;
  DiacriticSet added = 0;  // in the text
  DiacriticSet omitted = 0;
  unsigned letters = 0;
  bool has_cluster = false;  // two consonants at an end, a doubled one, or three in a row
};

DiacriticDiff compare_diacritics(std::string_view term, std::string_view text, unsigned stem_size) {
  DiacriticDiff result;
  const TextReader term_reader(term), text_reader(text);
  const auto skip_to_letter = [](const TextReader& reader, DecodedChar character) {
    while (character.kind != CharKind::out_of_text && !character.is_word_char())
      character = reader.get_next(character);
    return character;
  };
  unsigned consonants = 0;
  char32_t previous = 0;
  for (DecodedChar expected = skip_to_letter(term_reader, term_reader.get_at(0)),
                   actual = skip_to_letter(text_reader, text_reader.get_at(0));
       expected.is_word_char(); expected = skip_to_letter(term_reader, term_reader.get_next(expected)),
                   actual = skip_to_letter(text_reader, text_reader.get_next(actual))) {
    for (std::size_t step = 0; actual.symbol == previous && expected.symbol != previous;
         poll_interrupts(step++))
      actual = skip_to_letter(text_reader, text_reader.get_next(actual));  // a repeated letter
    result.in_term |= expected.diacritics;
    // The upper case of ı is I.
    const bool is_upper_i = actual.symbol == 'i' && actual.is_upper && expected.diacritics == kStroke;
    if (result.letters++ < stem_size && !is_upper_i) {
      result.added |= actual.diacritics & ~expected.diacritics;
      result.omitted |= expected.diacritics & ~actual.diacritics;
    }
    consonants = (get_letter_bit(expected.symbol) & ~kVowels) != 0 ? consonants + 1 : 0;
    result.has_cluster |=
        consonants > 2 || (consonants == 2 && (result.letters == 2 || expected.symbol == previous));
    previous = expected.symbol;
  }
  result.has_cluster |= consonants == 2;
  return result;
}

}  // namespace

// Short words with simple syllables have many minimal pairs that differ by one diacritic. Other words have
// almost none.
bool is_same_word(std::string_view term, std::string_view text, unsigned stem_size,
                  DiacriticSet ignored_diacritics) {
  const DiacriticDiff diff = compare_diacritics(term, text, stem_size);
  const auto is_negligible = [&](DiacriticSet diacritics) {
    return diacritics == 0 || (diff.letters >= 5 && (diacritics & ~kAccents) == 0);
  };
  if ((diff.added & kDecorative) != 0) return true;
  // A term with diacritics is from a language in which other diacritics form other words.
  const bool has_no_minimal_pairs = diff.in_term == 0 && (diff.has_cluster || diff.letters >= 7);
  return (is_negligible(diff.added & ~ignored_diacritics) || has_no_minimal_pairs) &&
         (is_negligible(diff.omitted) || diff.letters >= 6);
}

bool has_same_diacritics(std::string_view term, std::string_view text) {
  const DiacriticDiff diff = compare_diacritics(term, text, UINT32_MAX);
  return (diff.added | diff.omitted) == 0;
}

// ---- Validation

namespace {

class CandidateValidator {
 public:
  CandidateValidator(const AcceptState& state, bool& depends_on_neighbors)
      : cursor_(state.position),
        thread_(state.thread),
        counts_(state.thread.counts),
        output_(state.output),
        entry_(state.entry),
        inflect_(state.inflect),
        depends_on_neighbors_(depends_on_neighbors) {}

  std::optional<Candidate> validate() {
    if (thread_.prefix != 0 && (thread_.prefix & output_.affixes) == 0) return std::nullopt;
    if (!find_end()) return std::nullopt;
    const bool is_builtin_allow = output_.is_builtin_allow;
    if (!(current().is_cjk() ? accepts_cjk() : accepts_alphabetic()) || !accepts_diacritics(is_builtin_allow))
      return std::nullopt;
    if (is_builtin_allow && (cursor_.separator_mode() == SeparatorMode::split ||
                             !accepts_allow_entry(entry_.term(), counts_, reader().get_at(thread_.begin))))
      return std::nullopt;

    Candidate candidate{{},
                        thread_.open_start || output_.open_end != 0,
                        counts_.other_vowels > 0,
                        is_builtin_allow && counts_.digits > 0};
    Match& match = candidate.match;
    match.entry = entry_;
    match.begin = thread_.begin;
    match.end = end_;
    match.folded_length = compute_length();
    match.deviations =
        std::clamp<int64_t>(int64_t{thread_.deviations} - output_.non_ascii_count, 0, UINT16_MAX);
    match.layer = thread_.layer;
    match.transforms = collect_transforms();
    return candidate;
  }

 private:
  const DecodedChar& current() const { return cursor_.current; }
  const TextReader& reader() const { return cursor_.reader(); }
  bool accepts_affix(AffixFlags affixes) const { return (output_.affixes & affixes) != 0; }

  bool extend_to_word_end(uint16_t transform) {
    end_ = cursor_.word().end;
    end_index_ = cursor_.word().end_index;
    transforms_ |= transform;
    return true;
  }

  // Extends the match over a suffix, an inflection, trailing digits or a wildcard's letters. Returns false if
  // the word continues with anything else.
  bool find_end() {
    const bool is_repeat = static_cast<bool>(thread_.repeated);
    if (accepts_affix(kInflection))
      return !is_repeat && cursor_.separator_mode() == SeparatorMode::written && read_inflection();
    if (output_.open_end) {
      if (are_in_one_word(current(), current())) return !is_repeat && extend_to_word_end(0);
      for (Cursor ahead = cursor_; current().is_letter_like() && ahead.next.is_word_char();
           ahead.step(), poll_interrupts(++end_index_))
        end_ = ahead.next.end;
      return !is_repeat;
    }
    if (!splits_word(current(), cursor_.next)) return !accepts_affix(kFeminineSuffix);
    if (!are_in_one_word(current(), cursor_.next)) return false;
    if (cursor_.next.kind == CharKind::digit)
      return has_digits_after() && extend_to_word_end(TransformFlags::kDigitsAfter);
    return accepts_affix(kSuffixes) && !is_repeat && has_suffix() &&
           extend_to_word_end(TransformFlags::kEnding);
  }

  bool read_inflection() {
    const Inflection inflection(entry_.term(), inflect_);
    Cursor ahead = cursor_;
    if (!inflection.read_rest(ahead, output_.size, thread_.node.symbol() & ~kUpperCaseFlag)) return false;
    end_ = ahead.current.end;
    end_index_ = ahead.index + 1;
    transforms_ |= TransformFlags::kInflection;
    stem_size_ = std::min<unsigned>(output_.size, inflection.first_word_size() - 1);
    return true;
  }

  bool has_suffix() {
    if (cursor_.word().end_index - end_index_ > kMaxSuffixLength) return false;
    text::Symbols rest;
    for (Cursor ahead = cursor_; are_in_one_word(current(), ahead.next); ahead.step())
      rest += static_cast<text::Symbol>(std::min<char32_t>(ahead.next.symbol, 0xFFFF));
    return accepts_affix(classify_suffix(rest));
  }

  // Digits count as obfuscation only in a single word without separators, punctuation or stars.
  bool is_simple_word() const {
    return cursor_.separator_mode() == SeparatorMode::written && !thread_.is_phrase &&
           (counts_.punctuation_count | counts_.stars) == 0;
  }

  // Whether the word ends in digits, as in dick1. Three letters and one digit, or three upper-case letters
  // and digits, are more often a product code.
  bool has_digits_after() {
    constexpr uint32_t kMaxDigits = 4;
    const uint32_t count = cursor_.word().end_index - end_index_;
    if (current().kind != CharKind::letter || !is_simple_word() || accepts_affix(kFeminineSuffix) ||
        count > kMaxDigits || cursor_.word().digits != count) {
      return false;
    }
    Cursor ahead = cursor_;
    while (ahead.next.kind == CharKind::digit) ahead.step();
    return ahead.index + 1 == cursor_.word().end_index &&
           (output_.size > 3 || (output_.size == 3 && count > 1 && counts_.has_lower_case));
  }

  // Whether the match is an obfuscated entry rather than an ordinary word, number or code.
  bool accepts_alphabetic() {
    constexpr unsigned kMinUnambiguousLength = 4;
    if (counts_.repeats == 1 && counts_.has_common_double && !counts_.has_substitutes()) return false;
    if (is_likely_code(counts_, cursor_.word())) return false;
    if (counts_.other_vowels > 0 && (!is_simple_word() || cursor_.word().digits > 1 ||
                                     output_.size < kMinUnambiguousLength || accepts_affix(kInflection)))
      return false;
    if (counts_.is_latin_word && thread_.is_phrase) return false;
    if (counts_.is_latin_word)
      return output_.size >= kMinUnambiguousLength ||
             is_surrounded_by(&NeighborAlphabets::foreign);  // cyka, but not pot
    return counts_.homoglyphs == 0 || counts_.letters > 0 || is_surrounded_by(&NeighborAlphabets::latin);
  }

  // Whether the adjacent words are all in `alphabet`.
  bool is_surrounded_by(bool NeighborAlphabets::* alphabet) {
    depends_on_neighbors_ = true;
    const NeighborAlphabets neighbors = find_neighbor_alphabets(reader(), thread_.begin, end_);
    return neighbors.*alphabet && neighbors.latin != neighbors.foreign && !neighbors.masked;
  }

  bool accepts_cjk() const {
    const bool is_kana = current().katakana || is_hiragana(current().symbol);
    if (output_.size == 1 && !is_kana && current().kind == CharKind::unspaced)
      return accepts_single_character();
    if (counts_.filler_runs == 0 && !is_kana && !counts_.katakana) return true;

    const DecodedChar first = reader().get_at(thread_.stem);
    const DecodedChar before = reader().get_previous(thread_.stem);
    const DecodedChar& after = cursor_.next;
    if (counts_.filler_runs > 0 && !accepts_fillers(before)) return false;
    // Katakana runs are words: バカ is not in バカンス.
    if ((first.katakana && before.katakana && !thread_.open_start) ||
        (current().katakana && after.katakana && !output_.open_end))
      return false;
    // A few hiragana next to other hiragana, or after a kanji, are mostly inflection: カス is not in かすか
    // or 動かす.
    constexpr unsigned kMaxAmbiguousLength = 3;
    const auto in_hiragana = [](const DecodedChar& info) {
      return is_hiragana(info.symbol) && !info.katakana;
    };
    return !output_.katakana || counts_.katakana || output_.size > kMaxAmbiguousLength ||
           !((is_hiragana(first.symbol) && before.is_cjk() && !before.katakana) ||
             (is_kana && in_hiragana(after)));
  }

  // Several traditional characters may share one simplified form, which is then another word: 幹 and 干.
  bool accepts_single_character() const {
    const std::string_view term = strip_wildcards(entry_.term());
    std::size_t term_offset = term.size() <= 4 ? 0 : TextReader(term).get_at(0).begin,
                text_offset = current().begin;
    const char32_t written = text::read_next_char(term, term_offset);
    return written == current().symbol || written == text::read_next_char(reader().text(), text_offset);
  }

  // Spaces also separate ordinary words, so if one filler is a space, every letter must be separated.
  bool accepts_fillers(const DecodedChar& before) const {
    const bool is_hangul = current().kind == CharKind::syllable;
    if (is_hangul && before.kind == CharKind::syllable) return false;
    if (!counts_.has_space_filler) return true;
    if (counts_.filler_runs + 1U < std::min<unsigned>(output_.size, UINT8_MAX)) return false;
    if (is_hangul) return cursor_.next.kind != CharKind::syllable;
    return output_.size > 2 || !before.is_cjk() || !cursor_.next.is_cjk();
  }

  bool accepts_diacritics(bool is_builtin_allow) const {
    // With these transforms the text is no real word, so its diacritics don't matter.
    constexpr uint16_t kObfuscations =
        TransformFlags::kAltered & ~(TransformFlags::kRepeatedLetters | TransformFlags::kRepeatedWord);
    // The same holds with hundreds of repeats, which the comparison would reread after each further one.
    if ((!counts_.diacritics && !output_.has_diacritics) || output_.is_transliterated ||
        counts_.repeats == UINT8_MAX || (thread_.transforms & kObfuscations) != 0)
      return !(is_builtin_allow && counts_.diacritics);
    const std::string_view text = reader().text().substr(thread_.stem, end_ - thread_.stem);
    if (is_builtin_allow) return has_same_diacritics(entry_.term(), text);
    // English has no umlauts, and the context rules know the languages that do.
    const bool is_english = entry_.attributes().languages == text::LanguageSet{text::Language::en};
    return is_same_word(entry_.term(), text, stem_size_, is_english ? kUmlaut : 0);
  }

  uint32_t compute_length() const {
    // A split word loses to any piece that matches by itself, unless it was read across that piece's mask.
    if (cursor_.separator_mode() == SeparatorMode::split && !(reader().has_masks() && counts_.stars > 0))
      return 0;
    // An exact spelling wins over a form of another entry.
    const bool is_form =
        thread_.prefix != 0 || (transforms_ & (TransformFlags::kEnding | TransformFlags::kInflection)) != 0;
    return end_index_ - thread_.begin_index - (is_form ? 1 : 0);
  }

  uint16_t collect_transforms() const {
    const bool by_wildcard =
        (thread_.open_start && thread_.begin != thread_.stem) || (output_.open_end && end_ != current().end);
    const bool is_variant = output_.is_transliterated || output_.katakana != counts_.katakana;
    return thread_.transforms | transforms_ | (by_wildcard ? TransformFlags::kWildcard : 0) |
           (thread_.prefix != 0 ? TransformFlags::kPrefix : 0) | (is_variant ? TransformFlags::kVariant : 0);
  }

  WordCursor& cursor_;
  const Thread& thread_;
  const SubstitutionCounts& counts_;
  const TrieOutput& output_;
  EntryRef entry_;
  text::LanguageSet inflect_;
  bool& depends_on_neighbors_;

  uint32_t end_ = cursor_.current.end;
  uint32_t end_index_ = cursor_.index + 1;
  uint16_t transforms_ = 0;
  unsigned stem_size_ = UINT32_MAX;
};

}  // namespace

std::optional<Candidate> validate_candidate(const AcceptState& state, bool& depends_on_neighbors) {
  return CandidateValidator(state, depends_on_neighbors).validate();
}

}  // namespace wordfilter::match::profanity
