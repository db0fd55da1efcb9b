// The SIMD kernel of MetacharScanner.
#include "markup/scanning.h"

#include "base/host.h"
#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "markup/metachar_scanner.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd_ops.h"

HWY_BEFORE_NAMESPACE();
namespace wordfilter::markup::HWY_NAMESPACE {

using namespace wordfilter::HWY_NAMESPACE;

namespace {

template <char First, char... Others>
HWY_INLINE auto equals_any(hn::Vec<BlockTag<uint8_t>> bytes) {
  const BlockTag<uint8_t> d;
  auto found = hn::Eq(bytes, hn::Set(d, First));
  ((found = hn::Or(found, hn::Eq(bytes, hn::Set(d, Others)))), ...);
  return found;
}

template <MetacharSet kSet>
HWY_INLINE uint64_t find_metachars(const uint8_t* block) {
  const BlockTag<uint8_t> d;
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kBlockSize; index += hn::Lanes(d)) {
    const auto bytes = hn::LoadU(d, block + index);
    if constexpr (kSet == MetacharSet::line_ends) {
      bits |= mask_to_bits(d, equals_any<'\n', '\r'>(bytes)) << index;
    } else if constexpr (kSet == MetacharSet::html) {
      const auto controls = equals_any<0>(hn::And(bytes, hn::Set(d, 0xE0)));
      bits |= mask_to_bits(d, hn::Or(controls, equals_any<'<', '&'>(bytes))) << index;
    } else {
      bits |= mask_to_bits(d, equals_any<'<', '&', '*', '_', '~', '`', '[', ']', '\\', '\n', '\r'>(bytes))
              << index;
    }
  }
  return bits;
}

// Writes one mask per block of `text` to `bits`. Returns a bitmap of the nonzero masks.
template <MetacharSet kSet>
uint64_t classify_blocks_for_set(std::string_view text, uint64_t* bits) {
  uint64_t blocks = 0;
  BlockReader reader;
  for (std::size_t block = 0; block * kBlockSize < text.size(); ++block) {
    bits[block] = find_metachars<kSet>(reader.get_block(text, block * kBlockSize));
    blocks |= uint64_t{bits[block] != 0} << block;
  }
  return blocks;
}

uint64_t classify_blocks(std::string_view text, MetacharSet metachar_set, uint64_t* bits) {
  switch (metachar_set) {
    case MetacharSet::line_ends:
      return classify_blocks_for_set<MetacharSet::line_ends>(text, bits);
    case MetacharSet::html:
      return classify_blocks_for_set<MetacharSet::html>(text, bits);
    default:
      return classify_blocks_for_set<MetacharSet::markdown>(text, bits);
  }
}

}  // namespace
}  // namespace wordfilter::markup::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordfilter::markup {

void MetacharScanner::classify(std::size_t window_index) {
  if (window_index > 0) poll_interrupts();
  nonempty_blocks_ = WORDFILTER_SIMD_DISPATCH(classify_blocks)(
      source_.substr(window_index * kWindowSize, kWindowSize), metachar_set_, bits_.data());
  window_index_ = window_index;
}

}  // namespace wordfilter::markup
#endif
