// SIMD primitives on blocks of 64 bytes: comparisons that yield 64-bit masks, compression by such masks, and
// table lookups. Highway includes this header once for each target.
#if defined(WORDFILTER_BASE_SIMD_OPS_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDFILTER_BASE_SIMD_OPS_H
#undef WORDFILTER_BASE_SIMD_OPS_H
#else
#define WORDFILTER_BASE_SIMD_OPS_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/bytes.h"

#ifndef WORDFILTER_BASE_SIMD_OPS_TABLES
#define WORDFILTER_BASE_SIMD_OPS_TABLES
namespace wordfilter {

// For each byte, the positions of its set bits.
inline constexpr auto kBitPositions = [] {
  std::array<std::array<uint8_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][count++] = bit;
    }
  }
  return table;
}();

// For each byte, the byte indexes of the 16-bit lanes at those positions.
alignas(16) inline constexpr auto kBitBytePairs = [] {
  std::array<std::array<uint16_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < 256; ++byte) {
    for (unsigned rank = 0; rank < 8; ++rank) table[byte][rank] = kBitPositions[byte][rank] * 0x0202 + 0x0100;
  }
  return table;
}();

}  // namespace wordfilter
#endif

HWY_BEFORE_NAMESPACE();
namespace wordfilter::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

static_assert(HWY_TARGET != HWY_SCALAR, "the kernels need vectors of at least 16 bytes");

inline constexpr std::size_t kBlockSize = 64;

template <class Lane>
using BlockTag = hn::CappedTag<Lane, kBlockSize / sizeof(Lane)>;

template <class Tag>
HWY_INLINE uint64_t mask_to_bits(Tag d, hn::Mask<Tag> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

// Tests each lane for membership in [first, first + count).
template <class Bytes>
HWY_INLINE auto is_in_range(Bytes bytes, uint8_t first, uint8_t count) {
  // Only signed comparisons are cheap, so shift the range to the bottom of int8_t.
  const hn::DFromV<Bytes> d;
  const hn::RebindToSigned<decltype(d)> signed_d;
  const auto shifted = hn::BitCast(signed_d, hn::Add(bytes, hn::Set(d, static_cast<uint8_t>(0x80 - first))));
  return hn::RebindMask(d, hn::Lt(shifted, hn::Set(signed_d, static_cast<int8_t>(count - 0x80))));
}

// Bit i of the result is the lane of `predicate(vector)` for block[i].
template <class Test>
HWY_INLINE uint64_t find_bytes_if(const uint8_t* block, Test predicate) {
  const BlockTag<uint8_t> d;
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kBlockSize; index += hn::Lanes(d))
    bits |= mask_to_bits(d, predicate(hn::LoadU(d, block + index))) << index;
  return bits;
}

HWY_INLINE uint64_t find_bytes_equal(const uint8_t* block, uint8_t value) {
  return find_bytes_if(block, [=](auto bytes) { return hn::Eq(bytes, hn::Set(BlockTag<uint8_t>(), value)); });
}

HWY_INLINE uint64_t find_bytes_in_range(const uint8_t* block, uint8_t first, uint8_t count) {
  return find_bytes_if(block, [=](auto bytes) { return is_in_range(bytes, first, count); });
}

// Bit i is set if block[i] < limit.
HWY_INLINE uint64_t find_bytes_below(BlockTag<int8_t> d, const int8_t* block, int8_t limit) {
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kBlockSize; index += hn::Lanes(d)) {
    bits |= mask_to_bits(d, hn::Lt(hn::LoadU(d, block + index), hn::Set(d, limit))) << index;
  }
  return bits;
}

// Reads a text in whole blocks, by copying its last bytes into a zero-padded buffer of two blocks.
class BlockReader {
 public:
  // With masked loads, a copy costs less than a branch around it.
  static constexpr bool kHasMaskedLoads = HWY_TARGET == HWY_AVX3_DL;

  // Returns a zero-padded copy of `size` bytes. With masked loads, bytes beyond two blocks are ignored.
  HWY_INLINE const uint8_t* copy(const void* source, std::size_t size) {
    const BlockTag<uint8_t> d;
#if HWY_TARGET == HWY_AVX3_DL
    const auto* const first = static_cast<const uint8_t*>(source);
    const std::size_t first_block_size = std::min(size, kBlockSize);
    const auto load = [&](const uint8_t* bytes, std::size_t count) HWY_ATTR {
      return hn::MaskedLoad(hn::FirstN(d, std::min(count, kBlockSize)), d, bytes);
    };
    hn::Store(load(first, size), d, bytes_);
    hn::Store(load(first + first_block_size, size - first_block_size), d, bytes_ + kBlockSize);
#else
    assert(size < sizeof bytes_);
#pragma GCC unroll 8
    for (std::size_t index = 0; index < sizeof bytes_; index += hn::MaxLanes(d))
      hn::Store(hn::Zero(d), d, bytes_ + index);
    std::memcpy(bytes_, source, size);
#endif
    return bytes_;
  }

  // Returns the block at `offset` of `text`, with `lookahead` more readable bytes after it.
  HWY_INLINE const uint8_t* get_block(std::string_view text, std::size_t offset, std::size_t lookahead = 0) {
    assert(offset <= text.size() && lookahead <= kBlockSize);
    const std::size_t remaining = text.size() - offset;
    const char* const block = text.data() + offset;
    return remaining < kBlockSize + lookahead ? copy(block, remaining)
                                              : reinterpret_cast<const uint8_t*>(block);
  }

 private:
  alignas(kBlockSize) uint8_t bytes_[2 * kBlockSize];
};

// The compression functions write the elements whose bit is set to `out`, without branches. `out` needs
// capacity for 72 elements, and those after the result are clobbered. Highway's own Compress is not used,
// since Debian's version copies its table to the stack on each call.

#if HWY_TARGET == HWY_AVX3_DL

HWY_INLINE hn::Vec512<uint8_t> compress_vector(uint64_t bits, hn::Vec512<uint8_t> bytes) {
  return {_mm512_mask_compress_epi8(bytes.raw, bits, bytes.raw)};
}

template <class Lane>
HWY_INLINE void store_positions(uint64_t bits, Lane base, Lane* out) {
  const BlockTag<uint8_t> d8;
  const BlockTag<Lane> d;
  alignas(kBlockSize) uint8_t positions[kBlockSize];
  hn::Store(compress_vector(bits, hn::Iota(d8, 0)), d8, positions);
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kBlockSize; index += hn::Lanes(d)) {
    const auto lanes = hn::Load(hn::Rebind<uint8_t, decltype(d)>(), positions + index);
    hn::StoreU(hn::Add(hn::PromoteTo(d, lanes), hn::Set(d, base)), d, out + index);
  }
}

#endif

// Returns `value`. Given a constant step, GCC builds a vector for each multiple instead of adding.
HWY_INLINE uint32_t hide_constant(uint32_t value) {
  asm("" : "+r"(value));
  return value;
}

// Writes `base` plus the position of each set bit. Returns the end of the output.
HWY_INLINE uint32_t* append_positions(uint64_t bits, uint32_t base, uint32_t* out) {
#if HWY_TARGET == HWY_AVX3_DL
  store_positions(bits, base, out);
  return out + std::popcount(bits);
#else
  const hn::CappedTag<uint32_t, 8> d;
  const hn::Rebind<uint8_t, decltype(d)> d8;
  const auto step = hn::Set(d, hide_constant(8));
  auto bases = hn::Set(d, base);
#pragma GCC unroll 8
  for (unsigned shift = 0; shift < kBlockSize; shift += 8) {
    const unsigned byte = bits >> shift & 0xFF;
    for (std::size_t index = 0; index < 8; index += hn::Lanes(d)) {
      hn::StoreU(hn::Add(bases, hn::PromoteTo(d, hn::LoadU(d8, &kBitPositions[byte][index]))), d,
                 out + index);
    }
    out += std::popcount(byte);
    bases = hn::Add(bases, step);
  }
  return out;
#endif
}

HWY_INLINE void compress_codes(uint64_t bits, const uint16_t* codes, uint16_t* out) {
#if HWY_TARGET == HWY_AVX3_DL
  const BlockTag<uint16_t> d;
#pragma GCC unroll 2
  for (unsigned shift = 0; shift < kBlockSize; shift += 32) {
    const auto half = static_cast<uint32_t>(bits >> shift);
    const __m512i lanes = hn::LoadU(d, codes + shift).raw;
    hn::StoreU(hn::Vec512<uint16_t>{_mm512_mask_compress_epi16(lanes, half, lanes)}, d, out);
    out += std::popcount(half);
  }
#else
  const hn::Full128<uint16_t> d;
#pragma GCC unroll 8
  for (unsigned shift = 0; shift < kBlockSize; shift += 8) {
    const unsigned byte = bits >> shift & 0xFF;
    const auto byte_pairs = hn::LoadU(d, kBitBytePairs[byte].data());
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(d, codes + shift), byte_pairs), d, out);
    out += std::popcount(byte);
  }
#endif
}

// Compresses `bytes` into `out`, and writes `base` plus their positions to `positions`.
template <std::size_t kSize = kBlockSize>
HWY_INLINE void compress_bytes(uint64_t bits, const uint8_t* bytes, uint16_t base, uint8_t* out,
                               uint16_t* positions) {
  static_assert(kSize % 8 == 0 && kSize <= kBlockSize);
#if HWY_TARGET == HWY_AVX3_DL
  const hn::FixedTag<uint8_t, kSize> d;
  hn::StoreU(compress_vector(bits, hn::LoadU(d, bytes)), d, out);
  store_positions(bits, base, positions);
#else
  const hn::Full64<uint8_t> d;
  const hn::Full128<uint16_t> d16;
  const auto step = hn::Set(d16, hide_constant(8));
  auto bases = hn::Set(d16, base);
  std::size_t count = 0;
#pragma GCC unroll 8
  for (unsigned shift = 0; shift < kSize; shift += 8) {
    const unsigned byte = bits >> shift & 0xFF;
    const auto order = hn::LoadU(d, kBitPositions[byte].data());
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(d, bytes + shift), order), d, out + count);
    hn::StoreU(hn::Add(bases, hn::PromoteTo(d16, order)), d16, positions + count);
    bases = hn::Add(bases, step);
    count += std::popcount(byte);
  }
#endif
}

// Returns the vector of `get_lane(first)`, `get_lane(first + 1)` and so on. Scalar loads are faster than a
// gather instruction on most processors.
template <class Tag, class LaneAt>
HWY_INLINE hn::Vec<Tag> gather_lanes(Tag d, LaneAt get_lane, std::size_t first = 0) {
  constexpr std::size_t kLanes = hn::MaxLanes(Tag());
#if HWY_MAX_BYTES > 16
  if constexpr (kLanes * sizeof(hn::TFromD<Tag>) > 16) {
    const hn::Half<Tag> half;
    return hn::Combine(d, gather_lanes(half, get_lane, first + kLanes / 2),
                       gather_lanes(half, get_lane, first));
  }
#endif
  auto lanes = hn::Zero(d);
#pragma GCC unroll 8
  for (std::size_t lane = 0; lane < kLanes; ++lane)
    lanes = hn::InsertLane(lanes, lane, get_lane(first + lane));
  return lanes;
}

using Bytes = hn::Vec<BlockTag<uint8_t>>;

// table[index % 16] for an index below 128, and zero for any other.
HWY_INLINE Bytes look_up_16(const uint8_t* table, Bytes index) {
  const BlockTag<uint8_t> d;
#if HWY_ARCH_X86 && HWY_TARGET != HWY_EMU128
  // Only the PSHUFB instruction ignores bits 4 to 6 of an index. Other targets return zero from 16 on.
  return hn::TableLookupBytesOr0(hn::LoadDup128(d, table), index);
#else
  return hn::TableLookupBytesOr0(hn::LoadDup128(d, table), hn::And(index, hn::Set(d, 0x8F)));
#endif
}

// table[index] for an index below 128, and zero for any other.
HWY_INLINE Bytes look_up_128(const uint8_t* table, Bytes index) {
  const BlockTag<uint8_t> d;
#if HWY_TARGET == HWY_AVX3_DL
  return {_mm512_maskz_permutex2var_epi8(hn::Lt(index, hn::Set(d, 128)).raw, hn::LoadU(d, table).raw,
                                         index.raw, hn::LoadU(d, table + 64).raw)};
#else
  // A blend looks only at the top bit of each byte.
  const auto blend = [&](int bit, Bytes if_clear, Bytes if_set) HWY_ATTR {
    const BlockTag<int8_t> signs;
    const auto top = hn::ShiftLeftSame(hn::BitCast(BlockTag<uint16_t>(), index), 7 - bit);
    return hn::BitCast(d, hn::IfNegativeThenElse(hn::BitCast(signs, top), hn::BitCast(signs, if_set),
                                                 hn::BitCast(signs, if_clear)));
  };
  const auto look_up_32 = [&](const uint8_t* part) HWY_ATTR {
    return blend(4, look_up_16(part, index), look_up_16(part + 16, index));
  };
  return blend(6, blend(5, look_up_32(table), look_up_32(table + 32)),
               blend(5, look_up_32(table + 64), look_up_32(table + 96)));
#endif
}

// The first eight bytes of one word per lane, cleared from the first zero byte on.
struct WordPrefixes {
  hn::Vec<BlockTag<uint32_t>> front;  // bytes 0 to 3
  hn::Vec<BlockTag<uint32_t>> back;   // bytes 4 to 7
};

template <std::size_t kStride>
HWY_INLINE hn::Vec<BlockTag<uint64_t>> gather_u64(const uint8_t* bytes, const uint32_t* begins) {
  const BlockTag<uint64_t> d;
#if HWY_TARGET == HWY_AVX3_DL
  // Eight consecutive words nearly always lie within two blocks, so one permutation gathers them.
  const BlockTag<uint8_t> d8;
  const auto wide =
      kStride == 1 ? hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint32_t, decltype(d)>(), begins))
                   : hn::And(hn::BitCast(d, hn::LoadU(BlockTag<uint32_t>(), begins)), hn::Set(d, UINT32_MAX));
  const auto offsets = hn::Sub(wide, hn::Set(d, *begins));
  if (hn::AllFalse(d, hn::Gt(offsets, hn::Set(d, 2 * kBlockSize - 8)))) [[likely]] {
    const auto lanes = hn::Iota(d8, 0);
    const auto index = hn::Add(hn::TableLookupBytes(hn::BitCast(d8, offsets), hn::And(lanes, hn::Set(d8, 8))),
                               hn::And(lanes, hn::Set(d8, 7)));
    const uint8_t* const blocks = bytes + *begins;
    return {_mm512_permutex2var_epi8(hn::LoadU(d8, blocks).raw, index.raw,
                                     hn::LoadU(d8, blocks + kBlockSize).raw)};
  }
#endif
  return gather_lanes(d, [=](std::size_t word) { return load<uint64_t>(bytes + begins[kStride * word]); });
}

HWY_INLINE hn::Vec<BlockTag<uint32_t>> clear_after_zero(hn::Vec<BlockTag<uint64_t>> words) {
  const BlockTag<uint64_t> d;
  const BlockTag<uint8_t> d8;
  const auto zeroes = hn::BitCast(d, hn::VecFromMask(d8, hn::Eq(hn::BitCast(d8, words), hn::Zero(d8))));
  // Keeps only the bits below the first zero byte.
  return hn::BitCast(BlockTag<uint32_t>(),
                     hn::And(words, hn::AndNot(zeroes, hn::Sub(zeroes, hn::Set(d, 1)))));
}

// Word i starts at bytes[begins[kStride * i]]. Two blocks must be readable from the start of each word.
template <std::size_t kStride>
HWY_INLINE WordPrefixes load_word_prefixes(const uint8_t* bytes, const uint32_t* begins) {
  const BlockTag<uint32_t> d;
  const auto lower = clear_after_zero(gather_u64<kStride>(bytes, begins));
  const auto upper = clear_after_zero(gather_u64<kStride>(bytes, begins + kStride * hn::Lanes(d) / 2));
  return {hn::ConcatEven(d, upper, lower), hn::ConcatOdd(d, upper, lower)};
}

}  // namespace wordfilter::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
