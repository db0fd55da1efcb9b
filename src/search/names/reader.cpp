#include "search/names/reader.h"

#include <unicode/uchar.h>

#include <algorithm>

#include "text/char_steps.h"
#include "text/language/orthography.h"
#include "text/utf8.h"

namespace wordfilter::match::names {
namespace {

using text::Direction;
using text::FoldCell;
using text::Step;
using text::SymbolKind;
using text::WordClass;

// In bytes. Words with a longer separator are not adjacent.
constexpr std::size_t kMaxSeparatorSize = 16;
// In bytes, allowing a few marks on each letter. Bounds the work at any offset.
constexpr std::size_t kMaxWordSize = 8 * Word::kMaxLength;

bool is_upper(char32_t code) {
  if (code < 0x80) return code - U'A' < 26;
  if (code >= U'Ѐ' && code <= U'џ') return code <= U'Я';
  return (code < U'א' || code > U'ۿ') && u_isupper(static_cast<UChar32>(code)) != 0;
}

bool is_lower(char32_t code) {
  if (code < 0x80) return code - U'a' < 26;
  if (code >= U'Ѐ' && code <= U'џ') return code > U'Я';
  return (code < U'א' || code > U'ۿ') && u_islower(static_cast<UChar32>(code)) != 0;
}

bool is_letter(SymbolKind kind) { return kind != SymbolKind::separator && kind != SymbolKind::ignored; }

bool is_blank(char32_t code) {
  return code == ' ' || (code >= 0x80 && u_isblank(static_cast<UChar32>(code)) != 0);
}

// text::skip_chars, for the characters that begin within kMaxSeparatorSize bytes of `offset`.
template <Direction kDirection>
[[gnu::always_inline]] inline bool skip_separator(std::string_view text, std::size_t& offset,
                                                  const auto& classify) {
  const std::size_t limit = kDirection == Direction::forward
                                ? std::min(text.size(), offset + kMaxSeparatorSize + 1)
                                : offset - std::min(offset, kMaxSeparatorSize + 1);
  return text::skip_chars<kDirection>(text, offset, limit, classify);
}

}  // namespace

text::WordClasses Word::classes() const {
  if (cached_classes) return *cached_classes;
  text::WordClasses classes = text::get_word_classes(letters());
  if (classes.empty() && has_lower_letter) classes = text::get_suffix_classes(letters());
  return cached_classes.emplace(classes);
}

bool Word::is_non_name_word() const {
  return !classes().has(WordClass::given) &&
         classes().has(WordClass::function, WordClass::ordinary, WordClass::preposition, WordClass::title,
                       WordClass::speech);
}

Word WordReader::read_word(std::size_t offset) const {
  Word word;
  word.begin = word.end = offset;
  const std::string_view text = text_.substr(0, offset + kMaxWordSize);
  if (offset == text.size()) return word;
  std::size_t end = offset;
  const char32_t first = text::read_next_char(text, end);
  const SymbolKind kind = table_[first].kind;
  if (!is_letter(kind)) return word;
  word.kind = kind;
  word.is_capitalised = is_upper(first);
  bool has_lower_letter = is_lower(first);
  const bool has_case = word.is_capitalised || has_lower_letter || first < 0x80;

  std::size_t size = 0;
  while (offset < text.size() && size + text::CharSymbols::kCapacity <= Word::kMaxLength) {
    const char32_t code = text::read_next_char(text_, offset);
    const FoldCell cell = table_[code];
    if (cell.kind != kind) {
      if (cell.kind != SymbolKind::ignored) break;
      if (const text::Symbol composed = size == 0 ? 0 : text::compose(word.symbols[size - 1], code))
        word.symbols[size - 1] = composed;
      if (!text::is_invisible(code)) end = offset;
      continue;
    }
    if (has_case && !has_lower_letter) has_lower_letter = is_lower(code);
    end = offset;
    if ((cell.flags & FoldCell::kOneSymbol) != 0) [[likely]] {
      word.symbols[size++] = static_cast<text::Symbol>(code + cell.value);
    } else {
      for (const text::Symbol symbol : text::fold_char(code, text::Folding::words).symbols)
        word.symbols[size++] = symbol;
    }
  }
  word.end = end;
  word.size = size;
  word.has_lower_letter = has_lower_letter;
  return word;
}

Word WordReader::read_word_ending(std::size_t offset) const {
  std::size_t begin = offset;
  SymbolKind word_kind = SymbolKind::separator;
  for (std::size_t position = offset; position > 0 && offset - position < kMaxWordSize;) {
    const SymbolKind kind = table_[text::read_previous_char(text_, position)].kind;
    if (kind == SymbolKind::ignored) continue;
    if (kind == SymbolKind::separator || (word_kind != SymbolKind::separator && kind != word_kind)) break;
    word_kind = kind;
    begin = position;
  }
  return begin == offset ? Word() : read_word(begin);
}

Word WordReader::read_next_word(std::size_t offset) const {
  std::size_t begin = offset;
  if (!skip_separator<Direction::forward>(text_, begin, [&](char32_t code) {
        return is_letter(table_[code].kind) ? Step::found : Step::skip;
      }))
    return {};
  Word word = read_word(begin);
  word.separator = classify_separator(offset, begin);
  return word;
}

Word WordReader::read_previous_word(std::size_t offset) const {
  std::size_t end = offset;
  if (!skip_separator<Direction::backward>(
          text_, end, [&](char32_t code) { return is_letter(table_[code].kind) ? Step::found : Step::skip; }))
    return {};
  Word word = read_word_ending(end);
  word.separator = classify_separator(end, offset);
  return word;
}

SeparatorKind WordReader::classify_separator(std::size_t begin, std::size_t end) const {
  if (end == begin + 1 && text_[begin] == ' ') return SeparatorKind::space;
  std::size_t blank_count = 0;
  std::size_t line_break_count = 0;
  char32_t mark = 0;
  while (begin < end) {
    const char32_t code = text::read_next_char(text_, begin);
    if (is_blank(code)) {
      ++blank_count;
    } else if (code == '\n') {
      ++line_break_count;
    } else if (code != '\r' && table_[code].kind == SymbolKind::separator && !(mark == '.' && code == '-')) {
      if (std::exchange(mark, code) != 0) return SeparatorKind::other;
    }
  }
  if (line_break_count > 1) return SeparatorKind::other;
  if (mark == 0)
    return line_break_count > 0 ? SeparatorKind::line_break
           : blank_count > 0    ? SeparatorKind::space
                                : SeparatorKind::other;
  if (mark == '.') return SeparatorKind::dot;
  if (mark == ',' || mark == U'،') return SeparatorKind::comma;
  if (text::chinese::is_middle_dot(mark)) return SeparatorKind::middle_dot;
  if (blank_count + line_break_count > 0) return SeparatorKind::other;
  if (std::u32string_view(U"-‐‑־").contains(mark)) return SeparatorKind::hyphen;
  return std::u32string_view(U"'’ʼ׳").contains(mark) ? SeparatorKind::apostrophe : SeparatorKind::other;
}

bool WordReader::begins_sentence(std::size_t offset) const {
  return !skip_separator<Direction::backward>(text_, offset, [&](char32_t code) {
    if (is_letter(table_[code].kind) || code == ',') return Step::found;
    return std::u32string_view(U".!?:…\n«“„—").contains(code) ? Step::stop : Step::skip;
  });
}

bool WordReader::is_in_headline(std::size_t offset) const {
  constexpr std::size_t kMaxHeadlineSize = 240;  // bytes
  constexpr std::size_t kMinHeadlineWords = 3;
  const std::size_t window_begin = offset - std::min(offset, kMaxHeadlineSize);
  const std::string_view window = text_.substr(window_begin, offset - window_begin + kMaxHeadlineSize);
  const std::size_t begin = window_begin + (window.substr(0, offset - window_begin).rfind('\n') + 1);
  const std::size_t end = window_begin + std::min(window.find('\n', offset - window_begin), window.size());
  if (end - begin >= kMaxHeadlineSize) return false;

  std::size_t capitalised_count = 0;
  Word word = read_next_word(begin);
  for (; !word.empty() && word.end <= end; word = read_next_word(word.end)) {
    capitalised_count += word.is_capitalised && !word.is_initial() ? 1 : 0;
    if (!word.is_capitalised && word.has_lower_letter && word.separator != SeparatorKind::apostrophe &&
        !word.classes().has(WordClass::function, WordClass::particle)) {
      return false;
    }
  }
  // A list of names, or a sentence of little else, has commas or a full stop.
  const std::string_view line = text::trim(text_.substr(begin, end - begin));
  return capitalised_count >= kMinHeadlineWords && !line.ends_with('.') && std::ranges::count(line, ',') < 2;
}

text::Symbol WordReader::read_letter_slow_path(std::size_t& offset) const {
  for (const std::size_t limit = std::min(text_.size(), offset + kMaxSeparatorSize); offset < limit;) {
    const char32_t code = text::read_next_char(text_, offset);
    const FoldCell cell = table_[code];
    if (!is_letter(cell.kind)) continue;
    return (cell.flags & FoldCell::kOneSymbol) != 0 ? static_cast<text::Symbol>(code + cell.value)
                                                    : text::fold_char(code, text::Folding::words).symbols[0];
  }
  return 0;
}

std::size_t WordReader::skip_letters_backward(std::size_t offset, std::size_t count) const {
  const std::size_t limit = offset - std::min(offset, count * kMaxSeparatorSize);
  while (count > 0 && offset > limit)
    count -= is_letter(table_[text::read_previous_char(text_, offset)].kind) ? 1 : 0;
  return offset;
}

std::size_t WordReader::skip_letters(std::size_t offset, std::size_t count) const {
  while (count > 0 && read_letter(offset) != 0) --count;
  for (std::size_t position = offset, limit = std::min(text_.size(), offset + kMaxSeparatorSize);
       position < limit;) {
    const char32_t code = text::read_next_char(text_, position);
    if (table_[code].kind != SymbolKind::ignored) break;
    if (!text::is_invisible(code)) offset = position;
  }
  return offset;
}

}  // namespace wordfilter::match::names
