#include "search/names/prefilter.h"

#include <algorithm>
#include <array>

#include "base/bytes.h"
#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "search/names/prefilter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd_ops.h"

HWY_BEFORE_NAMESPACE();
namespace wordfilter::match::names::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using wordfilter::HWY_NAMESPACE::kBlockSize;
using wordfilter::HWY_NAMESPACE::look_up_16;
using wordfilter::HWY_NAMESPACE::mask_to_bits;
using Tag = wordfilter::HWY_NAMESPACE::BlockTag<uint8_t>;

// Bytes that are read on either side of a block.
constexpr std::size_t kMargin = 4;

HWY_INLINE hn::Mask<Tag> is_in_range(const uint8_t* bytes, uint8_t first, uint8_t last) {
  const hn::RebindToSigned<Tag> d;
  const auto shifted = hn::Add(hn::LoadU(Tag(), bytes), hn::Set(Tag(), static_cast<uint8_t>(0x80 - first)));
  return hn::RebindMask(Tag(),
                        hn::Lt(hn::BitCast(d, shifted), hn::Set(d, static_cast<int8_t>(last - first - 127))));
}

HWY_INLINE hn::Mask<Tag> is_equal(const uint8_t* bytes, uint8_t value) {
  return hn::Eq(hn::LoadU(Tag(), bytes), hn::Set(Tag(), value));
}

HWY_INLINE hn::Mask<Tag> is_ascii_letter(const uint8_t* bytes) {
  return hn::Or(is_in_range(bytes, 'a', 'z'), is_in_range(bytes, 'A', 'Z'));
}

struct Masks {
  uint64_t capitals = 0;
  uint64_t spaces = 0;
  uint64_t patronymic_markers = 0;
};

// Returns a bit for each byte of `block`. `test(bytes)` returns the mask for one vector.
template <class Test>
HWY_INLINE uint64_t test_bytes(const uint8_t* block, Test test) {
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (std::size_t lane = 0; lane < kBlockSize; lane += hn::Lanes(Tag()))
    bits |= mask_to_bits(Tag(), test(block + lane)) << lane;
  return bits;
}

HWY_INLINE Masks read_block(const uint8_t* block, bool has_carry) {
  using Bytes = const uint8_t*;
  Masks masks;
  const bool is_ascii =
      test_bytes(block, [](Bytes cursor) HWY_ATTR { return is_in_range(cursor, 0x80, 0xFF); }) == 0;
  if (!is_ascii) {
    masks.patronymic_markers = test_bytes(block, [](Bytes cursor) HWY_ATTR {
      return hn::And(hn::And(is_equal(cursor - 1, ' '), is_equal(cursor + 1, 0xA8)),
                     is_equal(cursor + 3, 0x86));
    });
    const auto may_have_case = [](Bytes cursor) HWY_ATTR {
      return hn::Or(hn::Or(is_in_range(cursor, 'A', 'Z'), is_in_range(cursor, 0xC3, 0xD5)),
                    is_equal(cursor, 0xE1));
    };
    if (!has_carry && test_bytes(block, may_have_case) == 0) return masks;
  }

  masks.capitals = test_bytes(block, [](Bytes cursor) HWY_ATTR {
    return hn::AndNot(is_ascii_letter(cursor - 1), is_in_range(cursor, 'A', 'Z'));
  });
  masks.spaces = test_bytes(block, [](Bytes cursor) HWY_ATTR {
    return hn::Or(is_in_range(cursor, 0, ' '),
                  hn::And(is_equal(cursor, '.'),
                          hn::Or(is_in_range(cursor + 1, 'A', 'Z'), is_equal(cursor + 1, 0xD0))));
  });
  if (is_ascii) return masks;

  masks.capitals |= test_bytes(block, [](Bytes cursor) HWY_ATTR {
    return hn::AndNot(is_in_range(cursor - 2, 0xD0, 0xD1),
                      hn::And(is_equal(cursor, 0xD0), is_in_range(cursor + 1, 0x80, 0xAF)));
  });
  const auto is_rare_lead_byte = [](Bytes cursor) HWY_ATTR {
    return hn::Or(hn::Or(is_in_range(cursor, 0xC2, 0xCE), is_in_range(cursor, 0xD2, 0xD5)),
                  is_equal(cursor, 0xE1));
  };
  if (test_bytes(block, is_rare_lead_byte) == 0 && block[-1] != 0xC2) return masks;

  masks.capitals |= test_bytes(block, [](Bytes cursor) HWY_ATTR {
    const auto latin = hn::Or(hn::And(is_equal(cursor, 0xC3), is_in_range(cursor + 1, 0x80, 0x9E)),
                              hn::Or(is_in_range(cursor, 0xC4, 0xC8), is_equal(cursor, 0xE1)));
    const auto others = hn::Or(hn::And(is_equal(cursor, 0xCE), is_in_range(cursor + 1, 0x80, 0xAB)),
                               is_in_range(cursor, 0xD2, 0xD5));
    return hn::AndNot(hn::Or(is_in_range(cursor - 2, 0xC3, 0xD5), is_ascii_letter(cursor - 1)),
                      hn::Or(latin, others));
  });
  // No-break spaces
  masks.spaces |= test_bytes(block, [](Bytes cursor) HWY_ATTR {
    return hn::Or(hn::And(is_equal(cursor, 0xC2), is_equal(cursor + 1, 0xA0)),
                  hn::And(is_equal(cursor - 1, 0xC2), is_equal(cursor, 0xA0)));
  });
  return masks;
}

// Moves each bit of `starts` to the first position after it that is not in `run`. Adding a bit to a run of
// ones carries it to the run's end, across any number of blocks.
class RunSkipper {
 public:
  uint64_t operator()(uint64_t starts, uint64_t run) {
    const auto sum = static_cast<__uint128_t>(run) + starts + carry_;
    carry_ = static_cast<uint64_t>(sum >> 64);
    return static_cast<uint64_t>(sum) & ~run;
  }
  bool has_carry() const { return carry_ != 0; }

 private:
  uint64_t carry_ = 0;
};

// Appends the positions of a mask's set bits. The first kUnrolledCount need no branch.
template <std::size_t kUnrolledCount>
class OffsetList {
 public:
  explicit OffsetList(Vector<uint32_t>& offsets) : offsets_(offsets) {}

  HWY_INLINE void add(uint32_t base, uint64_t bits) {
    uint32_t* out = ensure_size(offsets_, size_ + kBlockSize) + size_;
    size_ += std::popcount(bits);
#pragma GCC unroll 4
    for (std::size_t count = 0; count < kUnrolledCount; ++count, bits &= bits - 1)
      *out++ = base + std::countr_zero(bits);
    for (; bits != 0; bits &= bits - 1) *out++ = base + std::countr_zero(bits);
  }
  std::span<const uint32_t> get_offsets() const { return {offsets_.data(), size_}; }

 private:
  Vector<uint32_t>& offsets_;
  std::size_t size_ = 0;
};

void find_capitals(std::string_view text, CapitalFinder::Buffers& buffers, CapitalFinder& finder) {
  OffsetList<4> all(buffers[0]);
  OffsetList<2> consecutive(buffers[1]);
  OffsetList<0> patronymic_markers(buffers[2]);
  RunSkipper skip_word;
  RunSkipper skip_spaces;
  for (std::size_t base = 0; base < text.size(); base += kBlockSize) {
    poll_interrupts(base / kBlockSize);
    const auto* block = reinterpret_cast<const uint8_t*>(text.data()) + base;
    std::array<uint8_t, kBlockSize + 2 * kMargin> padded;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    if (base == 0 || text.size() - base < kBlockSize + kMargin) [[unlikely]] {
      padded.fill(0);
      std::copy(block - std::min(base, kMargin), block + std::min(text.size() - base, kBlockSize + kMargin),
                padded.begin() + kMargin - std::min(base, kMargin));
      block = padded.data() + kMargin;
    }
    const Masks masks = read_block(block, skip_word.has_carry() || skip_spaces.has_carry());
    const uint64_t next_words = skip_spaces(skip_word(masks.capitals, ~masks.spaces), masks.spaces);
    all.add(base, masks.capitals);
    consecutive.add(base, masks.capitals & next_words);
    if (masks.patronymic_markers != 0) patronymic_markers.add(base, masks.patronymic_markers);
  }
  finder.all = all.get_offsets();
  finder.consecutive = consecutive.get_offsets();
  finder.patronymic_markers = patronymic_markers.get_offsets();
}

// A bit for each byte of the block where a pattern may begin. Reads a pattern's length beyond it.
HWY_INLINE uint64_t test_block(const TeddyPrefilter::Tables& tables, const uint8_t* block) {
  const wordfilter::HWY_NAMESPACE::BlockTag<uint8_t> d;
  uint64_t bits = 0;
  for (std::size_t cursor = 0; cursor < kBlockSize; cursor += hn::Lanes(d)) {
    auto buckets = hn::Set(d, 0xFF);
#pragma GCC unroll 8
    for (std::size_t position = 0; position < TeddyPrefilter::kPatternLength; ++position) {
      const auto bytes = hn::LoadU(d, block + cursor + position);
      buckets =
          hn::And(buckets, hn::And(look_up_16(tables[position].high.data(), hn::ShiftRight<4>(bytes)),
                                   look_up_16(tables[position].low.data(), hn::And(bytes, hn::Set(d, 15)))));
    }
    bits |= wordfilter::HWY_NAMESPACE::mask_to_bits(d, hn::Ne(buckets, hn::Zero(d))) << cursor;
  }
  return bits;
}

void find_patterns(const TeddyPrefilter::Tables& tables, std::string_view text, Vector<uint32_t>& offsets) {
  wordfilter::HWY_NAMESPACE::BlockReader tail;
  for (std::size_t base = 0; base < text.size(); base += kBlockSize) {
    poll_interrupts(base / kBlockSize);
    uint64_t bits = test_block(tables, tail.get_block(text, base, TeddyPrefilter::kPatternLength)) &
                    make_low_mask(text.size() - base);
    for (; bits != 0; bits &= bits - 1) append(offsets, base + std::countr_zero(bits));
  }
}

}  // namespace
}  // namespace wordfilter::match::names::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordfilter::match::names {

void CapitalFinder::find(std::string_view text) {
  WORDFILTER_SIMD_DISPATCH(find_capitals)(text, buffers_, *this);
}

void TeddyPrefilter::find(std::string_view text, Vector<uint32_t>& offsets) const {
  offsets.clear();
  WORDFILTER_SIMD_DISPATCH(find_patterns)(tables_, text, offsets);
}

}  // namespace wordfilter::match::names
#endif
