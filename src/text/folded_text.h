// A text folded into symbols, with their source offsets, and two views of it: tokens and letters.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/containers.h"
#include "text/fold.h"
#include "text/utf8.h"

namespace wordfilter::text {

// Holds a whole text (assign), or a sliding window on a long one (clear, read_next_chunk, drop_front).
class FoldedText {
 public:
  // The arrays are readable for this many elements past their ends, and symbols() and kinds() for one
  // element before their starts. The padding's kind is `separator`.
  static constexpr std::size_t kPadding = 64;

  void assign(std::string_view text, Folding folding) {
    clear();
    append(text, folding);
  }

  void clear() { size_ = source_offset_ = one_to_one_begin_ = 0; }
  // Appends the next few kilobytes of `text`. Returns true at the end of `text`.
  bool read_next_chunk(std::string_view text, Folding folding) {
    append(text.substr(0, find_window_end(text, source_offset_)), folding);
    return source_offset_ == text.size();
  }
  void drop_front(std::size_t symbol_count);
  // Invalidates the padding, so the next call must be read_next_chunk().
  void truncate(std::size_t size) {
    assert(size <= size_);
    size_ = size;
  }

  std::size_t size() const { return size_; }
  const Symbol* symbols() const { return symbols_.data() + kPadding; }
  const SymbolKind* kinds() const { return kinds_.data() + kPadding; }
  // The source offset of each symbol's character. offsets()[size()] is the end of the bytes read.
  const uint32_t* offsets() const { return offsets_.data(); }
  // True only if each character folded to one symbol, and none is a mark or invisible.
  bool is_one_to_one() const { return one_to_one_begin_ == 0; }
  // Whether symbols `index` - 1 and `index` come from one character, as in ß.
  bool splits_char(std::size_t index) const { return index > 0 && offsets_[index - 1] == offsets_[index]; }

  SymbolView view(std::size_t begin, std::size_t end) const { return {symbols() + begin, end - begin}; }

 private:
  // Folds the bytes of `text` from `source_offset_` on.
  void append(std::string_view text, Folding folding);

  Vector<Symbol> symbols_;
  Vector<SymbolKind> kinds_;
  Vector<uint32_t> offsets_;
  std::size_t size_ = 0;
  std::size_t source_offset_ = 0;
  std::size_t one_to_one_begin_ = 0;  // all symbols from this index on are one to one
};

// The tokens of a folded text: each run of letters is one, and so is each unspaced or Hangul symbol.
class Tokens {
 public:
  void assign(const FoldedText& text);

  std::size_t size() const { return size_; }
  // Token i consists of the symbols [begins()[i], ends()[i]).
  const uint32_t* begins() const { return begins_.data(); }
  const uint32_t* ends() const { return ends_.data(); }

 private:
  AlignedBuffer<uint32_t> begins_;
  AlignedBuffer<uint32_t> ends_;
  std::size_t size_ = 0;
};

// Whether `text` has a letter of the kind `unspaced` or `syllable`.
bool has_unspaced_letter(std::string_view text);

// A sliding window on a text in Folding::words, with its letters compacted into one array:
//
//   folded           林  ,  ␣  o  k
//   view             林  o  k
//   symbol_indexes   0   3  4
class LetterWindow {
 public:
  void clear() {
    folded_.clear();
    compacted_symbol_count_ = size_ = 0;
  }

  // Reads a few kilobytes, and more until size() >= `min_letter_count`. Returns true at the end of `text`.
  // The middle of a long run of separators is dropped, to bound memory.
  bool read_next_chunk(std::string_view text, std::size_t min_letter_count);

  // Drops everything before the letter at `letter_index`. The next call must be read_next_chunk().
  void drop_front(std::size_t letter_index) {
    folded_.drop_front(symbol_indexes_[letter_index]);
    compacted_symbol_count_ = size_ = 0;
  }

  const FoldedText& folded() const { return folded_; }
  std::size_t size() const { return size_; }
  // Readable for FoldedText::kPadding symbols past its end.
  SymbolView view() const { return {letters_.data(), size_}; }
  // The index of each letter in folded().
  const uint32_t* symbol_indexes() const { return symbol_indexes_.data(); }

  // Returns a bitmap of the letters in which those inside a Korean word are clear, or null if there are none.
  const uint64_t* find_word_starts();

 private:
  FoldedText folded_;
  std::size_t compacted_symbol_count_ = 0;
  std::size_t size_ = 0;
  Vector<Symbol> letters_;
  Vector<uint32_t> symbol_indexes_;
  AlignedBuffer<uint64_t> word_starts_;
};

}  // namespace wordfilter::text
