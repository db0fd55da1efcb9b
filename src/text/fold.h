// Unicode folding of single characters, by tables that tools/ generates from ICU.
//
// A character folds to at most seven symbols, which are UTF-16 code units, and has a SymbolKind.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>

#include "base/containers.h"
#include "text/fold_table.h"

namespace wordfilter::text {

using Symbols = BasicString<Symbol>;

// The symbols of one character.
class CharSymbols {
 public:
  static constexpr std::size_t kCapacity = kMaxSymbolsPerChar;

  void push_back(Symbol symbol) {
    assert(size_ < kCapacity);
    symbols_[size_++] = symbol;
  }

  const Symbol* begin() const { return symbols_.data(); }
  const Symbol* end() const { return begin() + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Symbol operator[](std::size_t index) const { return symbols_[index]; }

 private:
  std::array<Symbol, kCapacity> symbols_{};
  uint16_t size_ = 0;
};

struct FoldedChar {
  CharSymbols symbols;
  SymbolKind kind;
  bool may_compose;  // it can be the second argument of compose()
};

FoldedChar fold_char(char32_t code, Folding folding);

// Returns the letter that `base` and the following character compose to (и and a breve, カ and a voicing
// mark, Hangul jamo), or 0. `next` is that character's symbol or, if it has none, its code point.
Symbol compose(Symbol base, char32_t next);

// Whether `code` is a visible combining mark. A match includes those that follow its last letter.
bool is_combining_mark(char32_t code);

// Whether `code` has the property Default_Ignorable_Code_Point.
bool is_invisible(char32_t code);

String to_utf8(SymbolView symbols);

// Whether a separator's symbol is one of . , ; : ! ?
constexpr bool is_clause_punctuation(Symbol symbol) {
  return symbol == '.' || symbol == ',' || symbol == ';' || symbol == ':' || symbol == '!' || symbol == '?';
}

}  // namespace wordfilter::text
