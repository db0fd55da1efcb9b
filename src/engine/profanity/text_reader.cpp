#include "engine/profanity/text_reader.h"

#include <algorithm>

#include "engine/profanity/scripts.h"
#include "text/fold.h"

namespace wordfilter::match::profanity {

inline const CharInfo& TextReader::consume_char(std::size_t& offset) const {
  const bool is_masked = !is_unmasked(offset);
  const char32_t code = text::read_next_char(text_, offset);
  return get_char_info(is_masked && code != '\n' && code != '\r' ? U'*' : code);
}

// Returns the letter that `character` forms together with the one at `offset`, or 0. Advances `offset` past
// that one.
char32_t TextReader::compose_letter(const DecodedChar& character, std::size_t& offset) const {
  std::size_t start = offset;
  const CharInfo second = consume_char(offset);
  if (second.may_compose && character.symbol <= 0xFFFF) {
    return text::compose(static_cast<text::Symbol>(character.symbol),
                         second.is_ignored() ? text::read_next_char(text_, start) : second.symbol);
  }
  const bool is_half_nasal = second.symbol == kVirama && is_nasal(character.symbol);
  const char32_t closed_syllable = add_final_consonant(character.symbol, second.symbol);
  if (!is_half_nasal && closed_syllable == 0) return 0;

  std::size_t ahead = offset;
  const char32_t third = ahead < text_.size() ? consume_char(ahead).symbol : 0;
  if (is_half_nasal) return is_stop_consonant(third) ? kAnusvara : 0;
  // The consonant may begin the next syllable instead, or an abbreviation such as ㅅㅂ.
  const bool begins_initials = !character.is_composed && is_consonant_jamo(third) && !is_emoticon_jamo(third);
  return is_vowel_jamo(third) || begins_initials ? 0 : closed_syllable;
}

DecodedChar TextReader::decode(uint32_t offset) const {
  DecodedChar character;
  std::size_t position = offset;
  std::size_t skipped = 0;
  do {
    poll_interrupts(skipped++);
    character.begin = character.end = character.next = position;
    if (position >= text_.size()) {
      static_cast<CharInfo&>(character) = {};
      return character;
    }
    static_cast<CharInfo&>(character) = consume_char(position);
  } while (character.is_ignored());

  character.end = character.next = position;
  character.non_ascii_count = character.end - character.begin > 1 ? 1 : 0;
  while (position < text_.size() && static_cast<uint8_t>(text_[position]) >= 0x80) {
    poll_interrupts(skipped++);
    std::size_t after_pair = position;
    const CharInfo& info = consume_char(position);
    const bool may_join = info.may_compose || info.symbol == kVirama || is_consonant_jamo(info.symbol);
    if (!may_join && !info.is_ignored()) break;
    const CharInfo following = info;
    if (const char32_t letter = may_join ? compose_letter(character, after_pair) : 0) {
      const CharInfo first = character;
      static_cast<CharInfo&>(character) = get_char_info(letter);
      character.is_upper = first.is_upper;
      character.katakana = first.katakana;
      character.is_composed = !following.is_ignored();
      character.end = character.next = position;
      continue;
    }
    if (!following.is_ignored()) break;
    character.next = position;
    if (following.kind != CharKind::accent) continue;
    character.end = position;
    if (get_letter_bit(character.symbol) != 0) character.diacritics |= following.diacritics;
    if (character.non_ascii_count < UINT8_MAX) ++character.non_ascii_count;
  }
  return character;
}

DecodedChar TextReader::get_next_part(DecodedChar character) const {
  std::size_t offset = character.begin;
  static_cast<CharInfo&>(character) =
      compute_char_info(text::read_next_char(text_, offset), ++character.part);
  character.non_ascii_count = 0;
  return character;
}

DecodedChar TextReader::get_previous(uint32_t offset) const {
  for (std::size_t position = offset, skipped = 0; position > min_offset_; poll_interrupts(skipped++)) {
    text::read_previous_char(text_, position);
    std::size_t ahead = position;
    const CharInfo& info = consume_char(ahead);
    if (info.is_ignored()) continue;
    // A voicing mark or a jamo may be the end of a longer letter.
    if (!info.may_compose || position == 0) return get_at(position);
    std::size_t base = position;
    while (get_char_info(text::read_previous_char(text_, base)).is_ignored() && base > min_offset_)
      poll_interrupts(skipped++);
    const DecodedChar letter = get_at(base);
    return letter.end > position ? letter : get_at(position);
  }
  return {};
}

// ---- Reading across separators

namespace {

// Stars and ! stand for a letter only inside a word.
bool is_inner_only(const DecodedChar& character) { return character.is_star() || character.symbol == '!'; }

bool is_standalone_letter(const DecodedChar& character) {
  return character.is_letter_like() && !is_inner_only(character);
}

bool can_separate_run(const DecodedChar& character) {
  if (character.kind == CharKind::space) return true;
  return character.kind == CharKind::punctuation && character.symbol != '\'' &&
         (!is_standalone_letter(character) || character.symbol == '+' || character.symbol == '|');
}

bool begins_piece_with_letter(const TextReader& reader, DecodedChar character) {
  for (std::size_t step = 0; character.is_letter_like();
       character = reader.get_next(character), poll_interrupts(step++)) {
    if (character.kind == CharKind::letter) return true;
  }
  return false;
}

// Fast path for a spaced run: a space, an ASCII letter and another space follow `piece`.
bool is_letter_after_space(const TextReader& reader, const DecodedChar& piece) {
  const std::string_view text = reader.text();
  return piece.extra_part_count == 0 && !reader.has_masks() && piece.next + 3 < text.size() &&
         text[piece.next] == ' ' && is_ascii_letter(text[piece.next + 1]) && text[piece.next + 2] == ' ';
}

}  // namespace

bool is_isolated_letter(const TextReader& reader, const DecodedChar& before, const DecodedChar& character) {
  if (!is_standalone_letter(character) || (is_standalone_letter(before) && !can_separate_run(before)))
    return false;
  const DecodedChar after = reader.get_next(character);
  if (is_standalone_letter(after) && !can_separate_run(after)) return false;
  // Excludes the s of it's, also after masking, and the I of I'm.
  if (before.symbol == '\'' && reader.get_previous(before.begin).is_letter_like()) return false;
  return !(character.symbol == 'i' && after.symbol == '\'' && reader.get_next(after).is_word_char());
}

std::optional<DecodedChar> find_next_in_run(const TextReader& reader, const DecodedChar& piece) {
  constexpr int kMaxSeparatorWidth = 3;
  if (is_letter_after_space(reader, piece)) return reader.get_at(piece.next + 1);
  DecodedChar separator = reader.get_next(piece);
  for (int width = 1;
       width <= kMaxSeparatorWidth && can_separate_run(separator) && !reader.ends_blank_line(separator);
       ++width) {
    const DecodedChar character = reader.get_next(separator);
    if (separator.symbol == ',' && character.kind == CharKind::space) break;  // a list
    if (is_isolated_letter(reader, separator, character)) return character;
    if (is_inner_only(character) && !is_inner_only(separator) &&
        reader.get_next(character).symbol == separator.symbol)
      return character;
    separator = character;
  }
  return std::nullopt;
}

Cursor::Cursor(const TextReader& reader, SeparatorMode separator_mode, uint32_t begin, uint32_t end)
    : current(reader.get_at(begin)), reader_(&reader), separator_mode_(separator_mode), end_(end) {
  read_next();
}

void Cursor::skip_run_separator() {
  const bool continues = current.kind != CharKind::out_of_text && current.end < end_;
  if (continues && is_letter_after_space(*reader_, current)) {
    const DecodedChar space = next;
    return reader_->read_next_into(space, next);
  }
  next = (continues ? find_next_in_run(*reader_, current) : std::nullopt)
             .value_or(DecodedChar{{}, end_, end_, end_});
}

void Cursor::skip_joiner() {
  if (!current.is_letter_like() || has_skipped_before()) {
    piece_has_letter_ = false;
    piece_is_suffix_ = current.symbol == '\'' && previous.is_letter_like();
  }
  piece_has_letter_ |= current.kind == CharKind::letter;

  if (!next.is_joiner() || !is_standalone_letter(current) || !piece_has_letter_ || piece_is_suffix_) return;
  const DecodedChar character = reader_->get_next(next);
  if (is_standalone_letter(character) && begins_piece_with_letter(*reader_, character)) next = character;
}

// ---- Segments

namespace {

// Whether `offset` is between two letters of a script without spaces.
bool is_unspaced_boundary(std::string_view text, std::size_t offset) {
  constexpr uint8_t kFirstLead = 0xE0;  // of the characters with three bytes or more
  if (static_cast<uint8_t>(text[offset]) < kFirstLead || offset == 0) return false;
  std::size_t after = offset;
  const CharInfo right = get_char_info(text::read_next_char(text, after));
  return right.kind == CharKind::unspaced && !right.may_compose &&
         get_char_info(text::read_previous_char(text, offset)).kind == CharKind::unspaced;
}

// Whether a spaced run may continue across the white space [begin, end): neither side has a longer word.
bool may_continue_run(std::string_view text, uint32_t begin, uint32_t end) {
  if (begin == 0 || begin == end || end == text.size() || end - begin > 3) return false;
  if (begin >= 2 && end + 1 < text.size() && text[begin - 2] == ' ' && text[end + 1] == ' ' &&
      is_ascii_letter(text[begin - 1]) && is_ascii_letter(text[end]))
    return true;
  if (begin >= 2 && is_ascii_letter(text[begin - 1]) && is_ascii_letter(text[begin - 2])) return false;
  if (end + 1 < text.size() && is_ascii_letter(text[end]) && is_ascii_letter(text[end + 1])) return false;
  const TextReader reader(text);
  const DecodedChar left = reader.get_previous(begin), right = reader.get_at(end);
  const auto in_longer_word = [](const DecodedChar& near, const DecodedChar& far) {
    return near.is_word_char() && far.is_word_char();
  };
  return !left.is_cjk() && !right.is_cjk() && !in_longer_word(left, reader.get_previous(left.begin)) &&
         !in_longer_word(right, reader.get_next(right));
}

}  // namespace

Segment find_segment(std::string_view text, uint32_t offset, uint32_t min_begin) {
  uint32_t begin = offset, end = offset;
  for (std::size_t step = 0;; poll_interrupts(step++)) {
    while (begin > min_begin && !text::is_space_or_control(text[begin - 1]) &&
           !is_unspaced_boundary(text, begin))
      poll_interrupts(--begin);
    uint32_t space = begin;
    while (space > min_begin && text::is_space_or_control(text[space - 1])) poll_interrupts(--space);
    if (space == min_begin || !may_continue_run(text, space, begin)) break;
    begin = space;
  }
  for (std::size_t step = 0;; poll_interrupts(step++)) {
    while (end < text.size() && !text::is_space_or_control(text[end]) &&
           (end == offset || !is_unspaced_boundary(text, end)))
      poll_interrupts(++end);
    uint32_t space = end;
    while (space < text.size() && text::is_space_or_control(text[space])) poll_interrupts(++space);
    if (!may_continue_run(text, end, space)) break;
    end = space;
  }
  return {begin, end};
}

}  // namespace wordfilter::match::profanity
