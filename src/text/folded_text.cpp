// The SIMD kernels of folded_text.h.
//
// Folding reads blocks of 64 bytes. An ASCII block is folded by arithmetic. Any other block is decoded, and
// its characters are looked up in FoldTable one vector at a time. Only a vector with a character that is
// ignored, expands, composes or has four bytes falls back to scalar code.
#include "text/folded_text.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>
#include <utility>

#include "base/bytes.h"
#include "base/simd.h"
#include "text/fold_table.h"
#include "text/utf8.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/folded_text.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd_ops.h"

#ifndef WORDFILTER_FOLDED_TEXT_SHARED
#define WORDFILTER_FOLDED_TEXT_SHARED
namespace wordfilter::text {
namespace {

struct Output {
  Symbol* symbols;
  SymbolKind* kinds;
  uint32_t* offsets;
};

struct FoldResult {
  std::size_t size;
  bool is_one_to_one;
};

// Folds the character at `offset` into `out`, which holds `size` symbols. Returns the new size.
[[gnu::noinline]] std::size_t fold_irregular(std::string_view text, std::size_t offset, Folding folding,
                                             const Output& out, std::size_t size) {
  std::size_t next = offset;
  const char32_t code = read_next_char(text, next);
  const FoldedChar folded = fold_char(code, folding);
  if (folded.may_compose && size > 0) {
    if (const Symbol letter =
            compose(out.symbols[size - 1], folded.symbols.empty() ? code : folded.symbols[0])) {
      out.symbols[size - 1] = letter;
      return size;
    }
  }
  for (const Symbol symbol : folded.symbols) {
    out.symbols[size] = symbol;
    out.kinds[size] = folded.kind;
    out.offsets[size++] = offset;
  }
  return size;
}

}  // namespace
}  // namespace wordfilter::text
#endif

HWY_BEFORE_NAMESPACE();
namespace wordfilter::text::HWY_NAMESPACE {

using namespace wordfilter::HWY_NAMESPACE;

namespace {

class AsciiFolder {
 public:
  explicit AsciiFolder(Folding folding)
      : case_bit_(folding == Folding::words || folding == Folding::case_only ? 0x20 : 0),
        has_words_(folding == Folding::words || folding == Folding::cased_words) {}

  HWY_INLINE void fold_block(const uint8_t* block, uint32_t offset, Output out) const {
    const BlockTag<uint8_t> d8;
    const auto word_kind =
        hn::Set(d8, static_cast<uint8_t>(has_words_ ? SymbolKind::letter : SymbolKind::unspaced));
    const auto other_kind =
        hn::Set(d8, static_cast<uint8_t>(has_words_ ? SymbolKind::separator : SymbolKind::unspaced));
#pragma GCC unroll 8
    for (std::size_t index = 0; index < kBlockSize; index += hn::Lanes(d8)) {
      const auto bytes = hn::LoadU(d8, block + index);
      const auto is_word =
          hn::Or(is_in_range(hn::Or(bytes, hn::Set(d8, 0x20)), 'a', 26), is_in_range(bytes, '0', 10));
      hn::StoreU(hn::IfThenElse(is_word, word_kind, other_kind), d8,
                 reinterpret_cast<uint8_t*>(out.kinds + index));
    }
    const BlockTag<int16_t> d16;
#pragma GCC unroll 8
    for (std::size_t index = 0; index < kBlockSize; index += hn::Lanes(d16)) {
      const auto codes = hn::PromoteTo(d16, hn::LoadU(hn::Rebind<uint8_t, decltype(d16)>(), block + index));
      const auto is_upper =
          hn::And(hn::Gt(codes, hn::Set(d16, 'A' - 1)), hn::Lt(codes, hn::Set(d16, 'Z' + 1)));
      hn::StoreU(hn::Or(codes, hn::IfThenElseZero(is_upper, hn::Set(d16, case_bit_))), d16,
                 reinterpret_cast<int16_t*>(out.symbols + index));
    }
    const BlockTag<uint32_t> d32;
    auto offsets = hn::Add(hn::Iota(d32, 0), hn::Set(d32, offset));
#pragma GCC unroll 8
    for (std::size_t index = 0; index < kBlockSize; index += hn::Lanes(d32)) {
      hn::StoreU(offsets, d32, out.offsets + index);
      offsets = hn::Add(offsets, hn::Set(d32, hn::Lanes(d32)));
    }
  }

 private:
  int16_t case_bit_;
  bool has_words_;
};

// Decodes the character that would start at each byte of `block`, reading two bytes past its end.
// A four-byte character yields a surrogate.
HWY_INLINE void decode_block(const uint8_t* block, uint16_t* codes) {
  const BlockTag<int16_t> d;
  const hn::Rebind<uint8_t, decltype(d)> d8;
  const auto payload = hn::Set(d, 0x3F);
  const std::size_t lanes = hn::Lanes(d);
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kBlockSize; index += lanes) {
    const auto first = hn::PromoteTo(d, hn::LoadU(d8, block + index));
    const auto second = hn::And(hn::PromoteTo(d, hn::LoadU(d8, block + index + 1)), payload);
    const auto third = hn::And(hn::PromoteTo(d, hn::LoadU(d8, block + index + 2)), payload);
    const auto two_byte_code = hn::Or(hn::ShiftLeft<6>(hn::And(first, hn::Set(d, 0x1F))), second);
    const auto three_byte_code = hn::Or(hn::ShiftLeft<6>(two_byte_code), third);
    auto code = hn::IfThenElse(hn::Gt(first, hn::Set(d, 0x7F)), two_byte_code, first);
    code = hn::IfThenElse(hn::Gt(first, hn::Set(d, 0xDF)), three_byte_code, code);
    code = hn::IfThenElse(hn::Gt(first, hn::Set(d, 0xEF)), hn::Set(d, static_cast<int16_t>(0xD800)), code);
    hn::StoreU(code, d, reinterpret_cast<int16_t*>(codes + index));
  }
}

// The cells of a vector of characters.
struct Cells {
  hn::Vec<BlockTag<uint16_t>> values;
  hn::Vec<BlockTag<uint16_t>> attributes;  // the kind in the low byte, the flags in the high byte
};

HWY_INLINE Cells look_up_cells(const uint32_t* cells, const uint16_t* codes) {
  const BlockTag<uint16_t> d;
  const BlockTag<uint32_t> d32;
  const auto get_cell = [=](std::size_t lane) { return cells[codes[lane]]; };
  const auto lower = hn::BitCast(d, gather_lanes(d32, get_cell));
  const auto upper = hn::BitCast(d, gather_lanes(d32, get_cell, hn::Lanes(d32)));
  return {hn::ConcatEven(d, upper, lower), hn::ConcatOdd(d, upper, lower)};
}

// Collects decoded characters, and folds them in batches.
class TableFolder {
 public:
  TableFolder(std::string_view text, Folding folding) : text_(text), folding_(folding) {}

  bool is_empty() const { return count_ == 0; }
  bool is_full() const { return count_ >= kBatchSize; }
  bool is_one_to_one() const { return is_one_to_one_; }

  // Bit i of `starts` is set if a character starts at block[i].
  HWY_INLINE void add_block(const uint8_t* block, uint64_t starts, uint32_t offset) {
    uint16_t decoded[kBlockSize];
    decode_block(block, decoded);
    compress_codes(starts, decoded, codes_ + count_);
    count_ = append_positions(starts, offset, offsets_ + count_) - offsets_;
  }

  // Folds the batch into `shared_out`, which holds `size` symbols. Returns the new size.
  HWY_NOINLINE std::size_t flush(const Output& shared_out, std::size_t size) {
    const Output out = shared_out;
    const uint32_t* const cells = FoldTable(folding_).basic_plane();
    const BlockTag<uint16_t> d;
    const hn::Rebind<uint8_t, decltype(d)> d8;
    const BlockTag<uint32_t> d32;
    const auto flags = [=](uint8_t bits) {
      return hn::Set(d, bits << (FoldCell::kFlagsShift - FoldCell::kKindShift));
    };
    const std::size_t count = std::exchange(count_, 0);
    hn::StoreU(hn::Set(d, ' '), d, codes_ + count);
    auto all_attributes = hn::Zero(d);
    for (std::size_t index = 0; index < count; index += hn::Lanes(d)) {
      const std::size_t lanes = std::min(hn::Lanes(d), count - index);
      const auto [values, attributes] = look_up_cells(cells, codes_ + index);
      if (!hn::AllTrue(d, hn::Eq(hn::And(attributes, flags(FoldCell::kOneSymbol | FoldCell::kIrregular)),
                                 flags(FoldCell::kOneSymbol)))) {
        size = fold_scalar(index, index + lanes, cells, shared_out, size);
        continue;
      }
      all_attributes = hn::Or(all_attributes, attributes);
      hn::StoreU(hn::Add(hn::LoadU(d, codes_ + index), values), d,
                 reinterpret_cast<uint16_t*>(out.symbols + size));
      hn::StoreU(hn::DemoteTo(d8, hn::BitCast(hn::RebindToSigned<decltype(d)>(),
                                              hn::And(attributes, hn::Set(d, 0xFF)))),
                 d8, reinterpret_cast<uint8_t*>(out.kinds + size));
      for (std::size_t lane = 0; lane < hn::Lanes(d); lane += hn::Lanes(d32))
        hn::StoreU(hn::LoadU(d32, offsets_ + index + lane), d32, out.offsets + size + lane);
      size += lanes;
    }
    is_one_to_one_ &= hn::AllTrue(
        d, hn::Eq(hn::And(all_attributes, flags(FoldCell::kMark | FoldCell::kInvisible)), hn::Zero(d)));
    return size;
  }

 private:
  static constexpr std::size_t kBatchSize = 512;

  HWY_NOINLINE std::size_t fold_scalar(std::size_t begin, std::size_t end, const uint32_t* cells,
                                       const Output& out, std::size_t size) {
    is_one_to_one_ = false;
    for (std::size_t index = begin; index < end; ++index) {
      const FoldCell cell = FoldCell::unpack(cells[codes_[index]]);
      if ((cell.flags & FoldCell::kIrregular) != 0) {
        size = fold_irregular(text_, offsets_[index], folding_, out, size);
      } else if ((cell.flags & FoldCell::kOneSymbol) != 0) {
        out.symbols[size] = codes_[index] + cell.value;
        out.kinds[size] = cell.kind;
        out.offsets[size++] = offsets_[index];
      }
    }
    return size;
  }

  std::string_view text_;
  Folding folding_;
  bool is_one_to_one_ = true;
  std::size_t count_ = 0;
  uint16_t codes_[kBatchSize + 2 * kBlockSize];
  uint32_t offsets_[kBatchSize + 2 * kBlockSize];
};

FoldResult fold_blocks(std::string_view text, std::size_t begin, Folding folding, const Output& shared_out,
                       std::size_t size) {
  constexpr std::size_t kLookahead = 2;
  const Output out = shared_out;
  const AsciiFolder ascii_folder(folding);
  TableFolder table_folder(text, folding);
  const BlockTag<int8_t> d;
  BlockReader reader;

  for (std::size_t offset = begin; offset < text.size(); offset += kBlockSize) {
    poll_interrupts(offset / kBlockSize);
    const std::size_t remaining = text.size() - offset;
    const uint8_t* const bytes = reader.get_block(text, offset, kLookahead);
    const auto* block = reinterpret_cast<const int8_t*>(bytes);
    if (find_bytes_below(d, block, 0) == 0) {
      if (!table_folder.is_empty()) size = table_folder.flush(shared_out, size);
      ascii_folder.fold_block(bytes, offset, {out.symbols + size, out.kinds + size, out.offsets + size});
      size += std::min(remaining, kBlockSize);
    } else {
      table_folder.add_block(bytes, ~find_bytes_below(d, block, -0x40) & make_low_mask(remaining), offset);
      if (table_folder.is_full()) size = table_folder.flush(shared_out, size);
    }
  }
  if (!table_folder.is_empty()) size = table_folder.flush(shared_out, size);
  return {size, table_folder.is_one_to_one()};
}

// Writes the bounds of each token, and returns the token count. `kinds` must have separators as padding.
std::size_t split_tokens(const SymbolKind* kinds, std::size_t size, uint32_t* begins, uint32_t* ends) {
  static_assert(SymbolKind::separator < SymbolKind::letter && SymbolKind::letter < SymbolKind::unspaced &&
                SymbolKind::letter < SymbolKind::syllable);
  const BlockTag<int8_t> d;
  assert(kinds[size] == SymbolKind::separator);
  const uint32_t* const first = begins;
  uint64_t letter_carry = 0;
  uint64_t single_carry = 0;
  for (std::size_t base = 0; base <= size; base += kBlockSize) {
    poll_interrupts(base / kBlockSize);
    const auto* block = reinterpret_cast<const int8_t*>(kinds + base);
    const uint64_t singles = ~find_bytes_below(d, block, static_cast<int8_t>(SymbolKind::unspaced));
    const uint64_t letters = ~find_bytes_below(d, block, static_cast<int8_t>(SymbolKind::letter)) & ~singles;
    const uint64_t after_letter = letters << 1 | letter_carry;
    begins = append_positions((letters & ~after_letter) | singles, base, begins);
    ends = append_positions((after_letter & ~letters) | singles << 1 | single_carry, base, ends);
    letter_carry = letters >> 63;
    single_carry = singles >> 63;
  }
  return begins - first;
}

// Only characters of three or four bytes can be unspaced letters.
bool find_unspaced_letter(std::string_view text) {
  BlockReader reader;
  for (std::size_t offset = 0; offset < text.size(); offset += kBlockSize) {
    poll_interrupts(offset / kBlockSize);
    const uint8_t* const block = reader.get_block(text, offset);
    for (uint64_t bits = find_bytes_in_range(block, 0xE0, 0x20); bits != 0; bits &= bits - 1) {
      std::size_t char_offset = offset + std::countr_zero(bits);
      const SymbolKind kind = FoldTable(Folding::words)[read_next_char(text, char_offset)].kind;
      if (kind == SymbolKind::unspaced || kind == SymbolKind::syllable) return true;
    }
  }
  return false;
}

// Writes the letters among the symbols from `begin` on, with their indexes. Returns their count.
std::size_t compact_letters(const FoldedText& folded, std::size_t begin, Symbol* letters,
                            uint32_t* symbol_indexes) {
  const auto* kinds = reinterpret_cast<const uint8_t*>(folded.kinds());
  const auto* symbols = reinterpret_cast<const uint16_t*>(folded.symbols());
  std::size_t count = 0;
  for (std::size_t index = begin, end = folded.size(); index < end; index += kBlockSize) {
    const uint64_t bits = ~find_bytes_equal(kinds + index, static_cast<uint8_t>(SymbolKind::separator));
    compress_codes(bits, symbols + index, reinterpret_cast<uint16_t*>(letters) + count);
    count = append_positions(bits, index, symbol_indexes + count) - symbol_indexes;
  }
  return count;
}

// Clears the bit of each Hangul syllable that directly follows another. Returns whether there is one.
bool mark_word_starts(SymbolView letters, const uint32_t* symbol_indexes, uint64_t* starts) {
  constexpr int32_t kFirstSyllable = u'가', kLastSyllable = u'힣';
  const BlockTag<int32_t> d;
  const hn::Rebind<uint16_t, decltype(d)> d16;
  const auto* symbols = reinterpret_cast<const uint16_t*>(letters.data());
  const auto* signed_indexes = reinterpret_cast<const int32_t*>(symbol_indexes);
  uint64_t any = 0;
  uint64_t carry = 0;
  for (std::size_t first = 0; first < letters.size(); first += 64) {
    uint64_t syllables = 0;
    uint64_t adjacent = 0;  // no separator before the next letter
    for (std::size_t index = first; index < first + 64; index += hn::Lanes(d)) {
      const auto codes = hn::PromoteTo(d, hn::LoadU(d16, symbols + index));
      const auto distances =
          hn::Sub(hn::LoadU(d, signed_indexes + index + 1), hn::LoadU(d, signed_indexes + index));
      syllables |= mask_to_bits(d, hn::And(hn::Gt(codes, hn::Set(d, kFirstSyllable - 1)),
                                           hn::Lt(codes, hn::Set(d, kLastSyllable + 1))))
                   << index % 64;
      adjacent |= mask_to_bits(d, hn::Eq(distances, hn::Set(d, 1))) << index % 64;
    }
    const uint64_t inside =
        syllables & ((syllables & adjacent) << 1 | carry) & make_low_mask(letters.size() - first);
    carry = (syllables & adjacent) >> 63;
    starts[first / 64] = ~inside;
    any |= inside;
  }
  return any != 0;
}

}  // namespace
}  // namespace wordfilter::text::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordfilter::text {

void FoldedText::append(std::string_view text, Folding folding) {
  const std::size_t capacity = size_ + kMaxSymbolsPerByte * (text.size() - source_offset_) + 3 * kPadding;
  const Output out{ensure_size(symbols_, capacity) + kPadding, ensure_size(kinds_, capacity) + kPadding,
                   ensure_size(offsets_, capacity)};
  const FoldResult result = WORDFILTER_SIMD_DISPATCH(fold_blocks)(text, source_offset_, folding, out, size_);
  size_ = result.size;
  source_offset_ = text.size();
  if (!result.is_one_to_one) one_to_one_begin_ = size_ + 1;
  out.kinds[-1] = SymbolKind::separator;
  std::memset(out.kinds + size_, static_cast<int>(SymbolKind::separator), kPadding);
  out.symbols[size_] = ' ';
  out.offsets[size_] = text.size();
}

void FoldedText::drop_front(std::size_t count) {
  assert(count <= size_);
  size_ -= count;
  one_to_one_begin_ -= std::min(one_to_one_begin_, count);
  std::memmove(symbols_.data() + kPadding, symbols() + count, (size_ + 1) * sizeof *symbols());
  std::memmove(kinds_.data() + kPadding, kinds() + count, (size_ + 1) * sizeof *kinds());
  std::memmove(offsets_.data(), offsets() + count, (size_ + 1) * sizeof *offsets());
}

void Tokens::assign(const FoldedText& text) {
  const std::size_t capacity = text.size() + FoldedText::kPadding;
  size_ = WORDFILTER_SIMD_DISPATCH(split_tokens)(text.kinds(), text.size(), begins_.reserve(capacity),
                                                 ends_.reserve(capacity));
}

bool has_unspaced_letter(std::string_view text) {
  return WORDFILTER_SIMD_DISPATCH(find_unspaced_letter)(text);
}

bool LetterWindow::read_next_chunk(std::string_view text, std::size_t min_letter_count) {
  for (;; poll_interrupts()) {
    const std::size_t previous_size = folded_.size();
    const bool has_ended = folded_.read_next_chunk(text, Folding::words);
    // The last letter may have composed with what followed it.
    if (size_ > 0) letters_[size_ - 1] = folded_.symbols()[symbol_indexes_[size_ - 1]];
    const std::size_t capacity = size_ + folded_.size() - compacted_symbol_count_ + 2 * FoldedText::kPadding;
    size_ += WORDFILTER_SIMD_DISPATCH(compact_letters)(folded_, compacted_symbol_count_,
                                                       ensure_size(letters_, capacity) + size_,
                                                       ensure_size(symbol_indexes_, capacity) + size_);
    if (has_ended || size_ >= min_letter_count) {
      compacted_symbol_count_ = folded_.size();
      return has_ended;
    }
    if (size_ == 0 || symbol_indexes_[size_ - 1] < previous_size) {
      // One symbol of the run of separators is enough.
      const std::size_t required_size = size_ == 0 ? 1 : symbol_indexes_[size_ - 1] + 2;
      folded_.truncate(std::min(required_size, folded_.size()));
    }
    compacted_symbol_count_ = folded_.size();
  }
}

const uint64_t* LetterWindow::find_word_starts() {
  uint64_t* const starts = word_starts_.reserve(size_ / 64 + 1);
  return WORDFILTER_SIMD_DISPATCH(mark_word_starts)(view(), symbol_indexes(), starts) ? starts : nullptr;
}

}  // namespace wordfilter::text
#endif
