// A dictionary term, or the text of a hit, folded and split into tokens; the separators between the tokens;
// and the symbols before and after them that a match must include.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/containers.h"
#include "dictionary/settings.h"
#include "text/folded_text.h"

namespace wordfilter::match::words {

// The kinds of characters between two tokens.
class Separator {
 public:
  static constexpr uint16_t kSpace = 1 << 0;  // or a hyphen
  static constexpr uint16_t kLineBreak = 1 << 1;
  static constexpr uint16_t kMiddleDot = 1 << 2;
  static constexpr uint16_t kOtherSymbol = 1 << 3;
  static constexpr uint16_t kLeadingDot = 1 << 4;  // a full stop right after the word
  static constexpr uint16_t kComma = 1 << 5;
  static constexpr uint16_t kOtherStop = 1 << 6;
  static constexpr uint16_t kBlankLine = 1 << 7;
  static constexpr uint16_t kBracket = 1 << 8;
  static constexpr uint16_t kQuote = 1 << 9;  // a double quotation mark
  static constexpr uint16_t kBar = 1 << 10;

  static constexpr uint16_t kStops = kLeadingDot | kComma | kOtherStop;
  // A match crosses these only where its entry has the same kind.
  static constexpr uint16_t kBarriers = kStops | kBlankLine | kBracket | kQuote | kBar;

  Separator() = default;
  // `chars` are characters of the original text.
  explicit Separator(std::string_view chars) : flags_(chars == " " ? kSpace : classify(chars)) {}

  bool empty() const { return flags_ == 0; }
  bool has(uint16_t flags) const { return (flags_ & flags) != 0; }
  bool has_only(uint16_t flags) const { return (flags_ & ~flags) == 0; }

  // The barriers that a text may have where an entry has this separator. Any stop mark allows all of kStops.
  uint16_t get_crossable_barriers() const { return (flags_ & kBarriers) | (has(kStops) ? kStops : 0); }

 private:
  static uint16_t classify(std::string_view chars);

  uint16_t flags_ = 0;
};

enum class Side : bool { before, after };

// The symbols on one side of a term's words that a text must have too: C++, Miss $, .NET.
class EdgeSymbols {
 public:
  EdgeSymbols() = default;
  // `edge` is the part of a term on `side` of its words. In a term of several words most symbols are
  // decoration, but beside a single word they distinguish the term from that word.
  EdgeSymbols(std::string_view edge, Side side, bool is_one_word);

  bool empty() const { return codes_.empty(); }
  std::size_t size() const { return codes_.size(); }

  // Returns how many bytes of `adjacent_text`, the text on this side of a match, spell the symbols, or
  // nullopt if it lacks them.
  std::optional<std::size_t> match_adjacent(std::string_view adjacent_text) const;

  // In UTF-8, with a space towards the words if the term has one.
  String spelling() const;

 private:
  SmallVector<char32_t, 4> codes_;  // from the words outwards
  Side side_ = Side::after;
  bool is_spaced_ = false;
};

// Whether `code` can be part of a name, as in C++, rather than punctuation.
bool is_edge_symbol(char32_t code);

text::Folding get_folding(const Settings& settings);

// A range of positions in a folded text.
struct SymbolRange {
  std::size_t begin;
  std::size_t end;
};

// A position is an index into the folded symbols.
class Term {
 public:
  explicit Term(text::Folding folding) : folding_(folding) {}

  // `term` must stay valid until the next call.
  void assign(std::string_view term);

  std::string_view source() const { return source_; }
  const text::FoldedText& folded() const { return folded_; }

  std::size_t token_count() const { return tokens_.size(); }
  std::size_t token_begin(std::size_t index) const { return tokens_.begins()[index]; }
  std::size_t token_end(std::size_t index) const { return tokens_.ends()[index]; }
  text::SymbolView token(std::size_t index) const {
    return folded_.view(token_begin(index), token_end(index));
  }

  // The original characters of the symbols [begin, end).
  std::string_view get_source_range(std::size_t begin, std::size_t end) const {
    return source_.substr(folded_.offsets()[begin], folded_.offsets()[end] - folded_.offsets()[begin]);
  }
  bool is_upper(std::size_t position) const;
  bool is_lower(std::size_t position) const;

  // These three require token_count() > 0.

  // The number of folded characters, counting each separator as one.
  std::size_t get_folded_length() const;

  EdgeSymbols get_edge_symbols(Side side) const;

  // The tokens in UTF-8, with one space wherever a space is required, followed by the trailing edge symbols.
  String spelling() const;

 private:
  char32_t get_char(std::size_t position) const;

  text::Folding folding_;
  std::string_view source_;
  text::FoldedText folded_;
  text::Tokens tokens_;
};

// A change to or from an unspaced script ends a word, with or without a space.
constexpr bool is_script_boundary(text::SymbolKind before, text::SymbolKind after) {
  return (before == text::SymbolKind::unspaced) != (after == text::SymbolKind::unspaced);
}

}  // namespace wordfilter::match::words
