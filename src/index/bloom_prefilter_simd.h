// The SIMD versions of the functions in bloom_prefilter.h. Highway includes this file once for each target.
#if defined(WORDFILTER_INDEX_BLOOM_PREFILTER_SIMD_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDFILTER_INDEX_BLOOM_PREFILTER_SIMD_H
#undef WORDFILTER_INDEX_BLOOM_PREFILTER_SIMD_H
#else
#define WORDFILTER_INDEX_BLOOM_PREFILTER_SIMD_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "base/bytes.h"
#include "base/simd_ops.h"
#include "index/bloom_prefilter.h"

HWY_BEFORE_NAMESPACE();
namespace wordfilter::match::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using HashTag = wordfilter::HWY_NAMESPACE::BlockTag<Hash>;
using Hashes = hn::Vec<HashTag>;

HWY_INLINE Hashes extend_hashes(Hashes hashes, Hashes element_hashes) {
  return hn::Mul(hn::Add(hashes, element_hashes), hn::Set(HashTag(), kHashMultiplier));
}

HWY_INLINE Hashes get_end_bits(Hashes hashes) {
  const HashTag d;
  alignas(16) static constexpr uint8_t kBits[16] = {1, 2, 4, 8, 16, 32, 64, 128};
  const Hashes bit_indexes = hn::ShiftRight<BloomPrefilter::kBitIndexShift>(
      hn::Mul(hashes, hn::Set(d, BloomPrefilter::kBitMultiplier)));
  return hn::TableLookupBytes(hn::LoadDup128(hn::Repartition<uint8_t, HashTag>(), kBits),
                              hn::And(bit_indexes, hn::Set(d, BloomPrefilter::kBitIndexMask)));
}

HWY_INLINE Hashes get_word_indexes(const BloomPrefilter filter, Hashes hashes) {
  return hn::ShiftRightSame(
      hn::Mul(hn::ShiftRight<BloomPrefilter::kFactorBits>(hashes), hn::Set(HashTag(), filter.factor)),
      filter.shift);
}

// Gathers the filter words at one vector of `word_indexes`.
HWY_INLINE Hashes load_words(const BloomPrefilter filter, const uint32_t* word_indexes) {
  return wordfilter::HWY_NAMESPACE::gather_lanes(
      HashTag(), [=](std::size_t lane) { return filter.words[word_indexes[lane]]; });
}

// Gathers the words at `word_indexes + first`, and prefetches those of a later iteration. For a filter that
// exceeds the cache.
HWY_INLINE Hashes load_words_with_prefetch(const BloomPrefilter filter, const uint32_t* word_indexes,
                                           std::size_t first, std::size_t count) {
  constexpr std::size_t kPrefetchDistance = 48;
  if (first + kPrefetchDistance < count) {
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < hn::MaxLanes(HashTag()); ++lane)
      prefetch(filter.words + word_indexes[first + kPrefetchDistance + lane]);
  }
  return load_words(filter, word_indexes + first);
}

HWY_INLINE hn::Mask<HashTag> has_all_bits(Hashes words, Hashes bits) {
  return hn::Eq(hn::AndNot(words, bits), hn::Zero(HashTag()));
}

HWY_INLINE hn::Mask<HashTag> may_end(Hashes words, Hashes hashes) {
  return has_all_bits(words, get_end_bits(hashes));
}

HWY_INLINE hn::Mask<HashTag> may_continue(Hashes words, Hashes hashes) {
  return has_all_bits(words, hn::RotateRight<BloomPrefilter::kContinueRotation>(get_end_bits(hashes)));
}

// Writes a bit for each of `count` items to `passed`. `test(item)` returns the mask for the vector that
// starts at `item`.
template <class Test>
HWY_INLINE void test_items(std::size_t count, uint64_t* HWY_RESTRICT passed, Test test) {
  const HashTag d;
  for (std::size_t first = 0; first < count; first += 64) {
    uint64_t bits = 0;
    for (std::size_t item = first, end = std::min(count, first + 64); item < end; item += hn::Lanes(d))
      bits |= wordfilter::HWY_NAMESPACE::mask_to_bits(d, test(item)) << item % 64;
    passed[first / 64] = bits & make_low_mask(count - first);
  }
}

}  // namespace wordfilter::match::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
