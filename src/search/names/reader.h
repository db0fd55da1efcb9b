// Reads the words around an offset in a text, one at a time, without folding the rest of the text. Each call
// reads a bounded number of bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "text/fold.h"
#include "text/language/lexicon.h"
#include "text/utf8.h"

namespace wordfilter::match::names {

// The characters between two words.
enum class SeparatorKind : uint8_t {
  space,
  line_break,  // a single one, which may only wrap a line
  hyphen,
  apostrophe,
  middle_dot,
  dot,    // a full stop, as after an initial
  comma,  // and a space
  other,  // also if there is no adjacent word
};

struct Word {
  // In symbols. No part of a name is longer, so a longer word is truncated.
  static constexpr std::size_t kMaxLength = 32;

  uint32_t begin = 0;  // bytes
  uint32_t end = 0;
  SeparatorKind separator =
      SeparatorKind::other;  // between this word and the offset that was passed to the reader
  bool is_capitalised = false;
  bool has_lower_letter = false;
  text::SymbolKind kind = text::SymbolKind::separator;
  uint8_t size = 0;
  mutable std::optional<text::WordClasses> cached_classes;
  std::array<text::Symbol, kMaxLength> symbols;  // NOLINT(cppcoreguidelines-pro-type-member-init)

  bool empty() const { return size == 0; }
  text::SymbolView letters() const { return {symbols.data(), size}; }  // in Folding::words
  // The word's classes in the lexicon, or else those that its ending implies.
  text::WordClasses classes() const;
  bool is_non_name_word() const;

  bool is_initial() const { return size == 1 && is_capitalised; }
  bool is_number() const { return !empty() && symbols[0] >= '0' && symbols[0] <= '9'; }
  bool is_cyrillic() const { return !empty() && symbols[0] >= u'а' && symbols[0] <= u'ӿ'; }
  bool is_caseless() const { return !empty() && !is_capitalised && !has_lower_letter && !is_number(); }
};

class WordReader {
 public:
  explicit WordReader(std::string_view text) : text_(text) {}

  std::string_view text() const { return text_; }

  // The word that starts at `offset`, and the word that ends there. Empty if there is none.
  Word read_word(std::size_t offset) const;
  Word read_word_ending(std::size_t offset) const;
  // The word after the one that ends at `offset`, and the word before the one that starts there.
  Word read_next_word(std::size_t offset) const;
  Word read_previous_word(std::size_t offset) const;

  // Whether a word at `offset` starts a sentence, so that its capital is no evidence of a name.
  bool begins_sentence(std::size_t offset) const;
  // Whether the line that contains `offset` capitalises every content word.
  bool is_in_headline(std::size_t offset) const;

  // Skips separators and marks, returns the next folded letter and moves `offset` past it. Returns 0 if there
  // is none nearby.
  text::Symbol read_letter(std::size_t& offset) const {
    if (offset < text_.size()) {
      std::size_t next = offset;
      const char32_t code = text::read_next_char(text_, next);
      const text::FoldCell cell = table_[code];
      if (cell.kind == text::SymbolKind::letter && (cell.flags & text::FoldCell::kOneSymbol) != 0) {
        offset = next;
        return static_cast<text::Symbol>(code + cell.value);
      }
    }
    return read_letter_slow_path(offset);
  }
  // The offset of the letter that is `count` letters before `offset`.
  std::size_t skip_letters_backward(std::size_t offset, std::size_t count) const;
  // The offset after the next `count` letters and their marks.
  std::size_t skip_letters(std::size_t offset, std::size_t count) const;

 private:
  text::Symbol read_letter_slow_path(std::size_t& offset) const;
  SeparatorKind classify_separator(std::size_t begin, std::size_t end) const;

  std::string_view text_;
  text::FoldTable table_{text::Folding::words};
};

}  // namespace wordfilter::match::names
