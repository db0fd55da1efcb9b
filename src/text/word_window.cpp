// The SIMD kernel of WordWindow. Each block of 64 bytes takes three steps; direct text skips the second:
//
//   1. Fold in place: ASCII by arithmetic, then the lead byte of each other character by table.
//   2. Compress away the bytes that yield no code.
//   3. List the positions where separators and letters alternate.
#include "text/word_window.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>

#include "base/bytes.h"
#include "base/simd.h"
#include "text/fold.h"
#include "text/utf8.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/word_window.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd_ops.h"

#ifndef WORDFILTER_TEXT_WORD_WINDOW_SHARED
#define WORDFILTER_TEXT_WORD_WINDOW_SHARED
namespace wordfilter::text {
namespace {

// The output arrays and their current sizes.
struct Output {
  void add_segment(std::size_t offset, bool is_direct) {
    segments[segment_count++] = {static_cast<uint32_t>(offset), static_cast<uint32_t>(letter_count),
                                 is_direct};
  }

  uint8_t* letters = nullptr;
  std::size_t letter_count = 0;
  uint32_t* edges = nullptr;
  std::size_t edge_count = 0;
  uint16_t* low_offsets = nullptr;
  WordWindow::Segment* segments = nullptr;
  std::size_t segment_count = 0;
  bool is_direct = true;
};

// Folds the characters that start in [begin, end) into `out`, which holds `count` codes. Returns the new
// count.
[[gnu::noinline]] std::size_t fold_scalar(std::string_view text, std::size_t begin, std::size_t end,
                                          const Output& out, std::size_t count) {
  const auto append_code = [&](uint8_t code) {
    out.low_offsets[count] = begin;
    out.letters[count++] = code;
  };
  while (begin < end && is_continuation(text[begin])) ++begin;
  for (std::size_t next = begin; begin < end; begin = next) {
    const FoldedChar folded = fold_char(read_next_char(text, next), Folding::words);
    if (folded.kind == SymbolKind::letter) {
      for (const Symbol letter : folded.symbols) append_code(get_letter_code(letter));
    } else if (folded.kind != SymbolKind::ignored) {
      append_code(kSeparatorCode);
    }
  }
  return count;
}

}  // namespace
}  // namespace wordfilter::text
#endif

HWY_BEFORE_NAMESPACE();
namespace wordfilter::text::HWY_NAMESPACE {

using namespace wordfilter::HWY_NAMESPACE;

namespace {

using ByteTag = BlockTag<uint8_t>;

HWY_INLINE uint64_t find_non_ascii(const uint8_t* block) {
  return find_bytes_below(BlockTag<int8_t>(), reinterpret_cast<const int8_t*>(block), 0);
}

// Folds the ASCII letters and digits, and returns their mask. All other bytes become separators.
HWY_INLINE uint64_t fold_ascii(const uint8_t* block, uint8_t* codes) {
  const ByteTag d;
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kBlockSize; index += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, block + index);
    const auto lower = hn::Or(bytes, hn::Set(d, 0x20));
    const auto is_letter = hn::Or(is_in_range(lower, 'a', 26), is_in_range(bytes, '0', 10));
    hn::StoreU(hn::IfThenElseZero(is_letter, lower), d, codes + index);
    bits |= mask_to_bits(d, is_letter) << index;
  }
  return bits;
}

// A row is 128 consecutive characters, with the lead bytes `lead` (even) and `lead` + 1. Most alphabets fit
// one.
HWY_INLINE auto is_in_row(hn::Vec<ByteTag> bytes, uint8_t lead) {
  return hn::Eq(hn::And(bytes, hn::Set(ByteTag(), 0xFE)), hn::Set(ByteTag(), lead));
}

// Folds the characters of the row of `lead`, and returns their mask.
HWY_INLINE uint64_t fold_row(const uint8_t* block, uint8_t lead, uint8_t* codes) {
  const ByteTag d;
  const uint8_t* const row = kLetterCodes + (lead & 0x1F) * 64;
  uint64_t bits = 0;
#pragma GCC unroll 2
  for (std::size_t index = 0; index < kBlockSize; index += hn::Lanes(d)) {
    const auto first = hn::LoadU(d, block + index);
    const auto column = hn::Or(hn::And(hn::LoadU(d, block + index + 1), hn::Set(d, 0x3F)),
                               hn::IfThenElseZero(hn::TestBit(first, hn::Set(d, 1)), hn::Set(d, 0x40)));
    const auto in_row = is_in_row(first, lead);
    hn::StoreU(hn::IfThenElse(in_row, look_up_128(row, column), hn::LoadU(d, codes + index)), d,
               codes + index);
    bits |= mask_to_bits(d, in_row) << index;
  }
  return bits;
}

// Returns the mask of characters whose bytes alone prove them separators: most of CJK and Thai.
HWY_INLINE uint64_t find_unspaced(const uint8_t* block) {
  return find_bytes_if(block, [cursor = block](auto first) mutable {
    const ByteTag d;
    const auto second = hn::LoadU(d, cursor + 1);
    const auto third = hn::LoadU(d, cursor + 2);
    cursor += hn::Lanes(d);
    const auto equals = [&](auto bytes, uint8_t value) { return hn::Eq(bytes, hn::Set(d, value)); };
    // Kana with CJK punctuation, and Thai without its digits.
    const auto kana =
        hn::Or(is_in_range(second, 0x81, 3), hn::And(equals(second, 0x80), is_in_range(third, 0x80, 0x20)));
    const auto thai =
        hn::Or(equals(second, 0xB8), hn::And(equals(second, 0xB9), is_in_range(third, 0x80, 0x10)));
    return hn::Or(hn::Or(is_in_range(first, 0xE4, 6), is_in_range(first, 0xEB, 3)),
                  hn::Or(hn::And(equals(first, 0xE3), kana), hn::And(equals(first, 0xE0), thai)));
  });
}

// Folds a block that is not all ASCII, reading three bytes past its end. Returns false, with `codes`
// incomplete, if it is known to hold only separators. `lead` caches the row of the text's main alphabet.
HWY_INLINE bool fold_block(const uint8_t* HWY_RESTRICT block, uint8_t& lead, uint8_t* HWY_RESTRICT codes) {
  constexpr int kMaxScalarCount = 8;
  const uint64_t ascii_letters = fold_ascii(block, codes);
  uint64_t two_byte_leads = find_bytes_in_range(block, 0xC0, 0x20);
  uint64_t long_leads = find_bytes_in_range(block, 0xE0, 0x20);
  const bool may_have_letters = (ascii_letters | two_byte_leads) != 0;
  if (std::popcount(two_byte_leads) > kMaxScalarCount) {
    two_byte_leads &= ~fold_row(block, lead, codes);
    if (std::popcount(two_byte_leads) > kMaxScalarCount) {
      lead = block[std::countr_zero(two_byte_leads)] & 0xFE;
      two_byte_leads &= ~fold_row(block, lead, codes);
    }
  }
  if (std::popcount(long_leads) > kMaxScalarCount) {
    long_leads &= ~find_unspaced(block);
    if (!may_have_letters && long_leads == 0) return false;
  }

  // Each sum includes the marker bits of UTF-8, which the constant subtracts.
  for (; two_byte_leads != 0; two_byte_leads &= two_byte_leads - 1) {
    const std::size_t index = std::countr_zero(two_byte_leads);
    codes[index] = kLetterCodes[std::size_t{block[index]} * 64 + block[index + 1] - 0x3080];
  }
  for (; long_leads != 0; long_leads &= long_leads - 1) {
    const std::size_t index = std::countr_zero(long_leads);
    const std::size_t sum = (std::size_t{block[index]} * 64 + block[index + 1]) * 64 + block[index + 2];
    if (block[index] < 0xF0) {
      codes[index] = kLetterCodes[sum - 0xE2080];
    } else {
      const SymbolKind kind = FoldTable(Folding::words)[sum * 64 + block[index + 3] - 0x3C82080].kind;
      codes[index] = kind == SymbolKind::letter    ? kExpansionCode
                     : kind == SymbolKind::ignored ? kIgnoredCode
                                                   : kSeparatorCode;
    }
  }
  return true;
}

// Appends all codes of a block, and their offsets.
HWY_INLINE void append_block(const uint8_t* codes, uint16_t offset, uint8_t* letters, uint16_t* offsets) {
  const BlockTag<uint16_t> d;
  std::memcpy(letters, codes, kBlockSize);
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kBlockSize; index += hn::Lanes(d))
    hn::StoreU(hn::Add(hn::Iota(d, 0), hn::Set(d, offset + index)), d, offsets + index);
}

// Appends the word edges among the positions [out.letter_count, count), for which `letter_bits` is a bitmap.
HWY_INLINE void append_edges(const uint64_t* letter_bits, std::size_t count, Output& out) {
  uint32_t* next = out.edges + out.edge_count;
  uint64_t in_word = out.edge_count % 2;
  for (std::size_t position = out.letter_count; position < count; position += kBlockSize) {
    const uint64_t bits = *letter_bits++;
    next = append_positions((bits ^ (bits << 1 | in_word)) & make_low_mask(count - position), position, next);
    in_word = bits >> 63;
  }
  out.letter_count = count;
  out.edge_count = next - out.edges;
}

// Appends the bytes [begin, end) of `text`. Each step is a separate loop: loading a vector right after
// storing single bytes defeats store forwarding, and a load may wait for the addresses of all earlier stores.
HWY_NOINLINE void split_general(std::string_view text, std::size_t begin, std::size_t end, Output& out) {
  constexpr std::size_t kLookahead = 3, kBatchBlocks = 48, kBatchSize = kBatchBlocks * kBlockSize;
  uint8_t* const letters = out.letters;
  uint16_t* const offsets = out.low_offsets;
  uint8_t lead = 0xD8;
  uint64_t keep_masks[kBatchBlocks];  // 0 if the block has a character that expands
  BlockReader reader;
  alignas(kBlockSize) uint8_t batch[kBatchSize];
  uint64_t letter_bits[kMaxSymbolsPerByte * (kBatchBlocks + 1)];
  for (; begin < end; begin += kBatchSize) {
    const std::size_t size = std::min(end - begin, kBatchSize);
    for (std::size_t index = 0; index < size; index += kBlockSize) {
      const std::size_t remaining = end - begin - index;
      const uint8_t* const source = reader.get_block({text.data(), end}, begin + index, kLookahead);
      uint64_t keep_mask = ~find_bytes_in_range(source, 0x80, 0x40) & make_low_mask(remaining);
      if (find_non_ascii(source) == 0) {
        fold_ascii(source, batch + index);
      } else if (!fold_block(source, lead, batch + index)) {
        keep_mask &= -keep_mask;  // one separator is enough
      }
      keep_masks[index / kBlockSize] = keep_mask;
    }

    for (std::size_t index = 0; index < size; index += kBlockSize) {
      uint64_t& keep_mask = keep_masks[index / kBlockSize];
      keep_mask = find_bytes_equal(batch + index, kExpansionCode) == 0
                      ? keep_mask & ~find_bytes_equal(batch + index, kIgnoredCode)
                      : 0;
    }

    std::size_t count = out.letter_count;
    for (std::size_t index = 0; index < size; index += kBlockSize) {
      const uint8_t* const codes = batch + index;
      const std::size_t offset = begin + index;
      const uint64_t keep_mask = keep_masks[index / kBlockSize];
      if (keep_mask == ~uint64_t{0}) {
        append_block(codes, offset, letters + count, offsets + count);
      } else if ((keep_mask & (keep_mask - 1)) != 0) {
        compress_bytes(keep_mask, codes, offset, letters + count, offsets + count);
      } else if (keep_mask != 0) {
        letters[count] = codes[std::countr_zero(keep_mask)];
        offsets[count] = offset + std::countr_zero(keep_mask);
      } else {
        count = fold_scalar(text, offset, std::min(offset + kBlockSize, end), out, count);
      }
      count += std::popcount(keep_mask);
    }

    uint64_t* bits = letter_bits;
    for (std::size_t index = out.letter_count; index < count; index += kBlockSize)
      *bits++ = ~find_bytes_equal(letters + index, kSeparatorCode);
    append_edges(letter_bits, count, out);
  }
  out.is_direct = false;
}

// Whether each byte of the characters at `leads` may become a separator, as for emoji and curly quotes.
// `block` is the block's offset in `text`, and `codes` its output from fold_ascii().
HWY_INLINE bool are_all_separators(std::string_view text, std::size_t block, uint64_t leads,
                                   const uint8_t* codes) {
  constexpr int kMaxLeadCount = 16;
  if (std::popcount(leads) > kMaxLeadCount) return false;
  for (; leads != 0; leads &= leads - 1) {
    const std::ptrdiff_t index = std::countr_zero(leads);
    std::size_t offset = block + index;
    const SymbolKind kind = FoldTable(Folding::words)[read_next_char(text, offset)].kind;
    if (kind == SymbolKind::letter || (kind == SymbolKind::ignored && codes[index - 1] != kSeparatorCode))
      return false;
  }
  return true;
}

// Folds the direct prefix of the bytes [begin, end), and sets a bit for each letter. Returns its size.
HWY_INLINE std::size_t fold_direct(std::string_view text, std::size_t begin, std::size_t end,
                                   uint8_t* letters, uint64_t* letter_bits) {
  BlockReader reader;
  const std::size_t size = end - begin;
  const auto* source = reinterpret_cast<const uint8_t*>(text.data()) + begin;
  if (!BlockReader::kHasMaskedLoads && size < kBlockSize) source = reader.copy(source, size);
  // Without masked loads, a short last block is read overlapping the previous one.
  const std::size_t last = std::max(size, kBlockSize) - kBlockSize;
  for (std::size_t index = 0; index < size; index += kBlockSize) {
    const std::size_t read_index = BlockReader::kHasMaskedLoads ? index : std::min(index, last);
    const uint8_t* const block =
        BlockReader::kHasMaskedLoads ? reader.copy(source + index, size - index) : source + read_index;
    const uint64_t non_ascii = find_non_ascii(block) >> (index - read_index);
    *letter_bits++ = fold_ascii(block, letters + read_index) >> (index - read_index);
    if (non_ascii != 0 &&
        !are_all_separators(text, begin + index,
                            find_bytes_in_range(block, 0xC0, 0x40) >> (index - read_index), letters + index))
      return index;
  }
  return size;
}

// Like split_general(), with a fast path for a direct prefix.
HWY_INLINE void split_chunk(std::string_view text, std::size_t begin, std::size_t end, Output& out) {
  constexpr std::size_t kMaxDirectSize = 8192;
  uint64_t letter_bits[kMaxDirectSize / kBlockSize];
  const std::size_t size = fold_direct(text, begin, std::min(end, begin + kMaxDirectSize),
                                       out.letters + out.letter_count, letter_bits);
  if (size > 0) out.add_segment(begin, true);
  append_edges(letter_bits, out.letter_count + size, out);
  begin += size;
  if (begin < end) {
    out.add_segment(begin, false);
    Output rest = out;  // so that `out` can stay in registers
    split_general(text, begin, end, rest);
    out = rest;
  }
}

void split_window(std::string_view text, std::size_t begin, std::size_t min_word_count,
                  WordWindow::State& state) {
  Output out;
  for (std::size_t end = 0;; begin = end) {
    end = find_window_end(text, begin);
    const std::size_t max_letter_count = kMaxSymbolsPerByte * (end - begin) + 2 * WordWindow::kPadding;
    const std::size_t preserved_count = out.letter_count == 0 ? 0 : WordWindow::kPadding + out.letter_count;
    out.letters =
        state.letters.reserve(WordWindow::kPadding + out.letter_count + max_letter_count, preserved_count) +
        WordWindow::kPadding;
    out.edges =
        state.edges.reserve(out.edge_count + (end - begin) + 2 * WordWindow::kPadding, out.edge_count);
    out.low_offsets = ensure_size(state.low_offsets, out.letter_count + max_letter_count);
    out.segments = ensure_size(state.segments, out.segment_count + 2);
    out.letters[-1] = kSeparatorCode;
    const Output previous = out;
    split_chunk(text, begin, end, out);
    state.reaches_text_end = end == text.size();
    if (state.reaches_text_end || out.edge_count / 2 >= min_word_count) break;

    poll_interrupts();
    // Drop the middle of a long word or run of separators.
    if (out.edge_count == previous.edge_count &&
        (previous.edge_count % 2 == 0 || out.letter_count == previous.letter_count ||
         previous.letter_count >= out.edges[previous.edge_count - 1] + WordWindow::kMaxExactWordLength)) {
      out.letter_count = previous.letter_count;
      out.segment_count = previous.segment_count;
    }
  }

  // Terminate the output with a separator and a vector of empty words.
  const auto last = static_cast<uint32_t>(out.letter_count);
  out.letters[last] = kSeparatorCode;
  const hn::CappedTag<uint32_t, 8> d;
#pragma GCC unroll 8
  for (std::size_t index = 0; index < 2 * hn::Lanes(BlockTag<uint32_t>()) + 3; index += hn::Lanes(d))
    hn::StoreU(hn::Set(d, last), d, out.edges + out.edge_count + index);
  out.low_offsets[last] = text.size();
  state.word_count = (out.edge_count + (state.reaches_text_end ? 1 : 0)) / 2;
  state.segment_count = out.segment_count;
  state.is_direct = out.is_direct;
}

}  // namespace
}  // namespace wordfilter::text::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordfilter::text {

void WordWindow::split(std::string_view text, std::size_t begin, std::size_t min_word_count) {
  assert(begin == text.size() || (begin < text.size() && !is_continuation(text[begin])));
  WORDFILTER_SIMD_DISPATCH(split_window)(text, begin, min_word_count, state_);
}

}  // namespace wordfilter::text
#endif
