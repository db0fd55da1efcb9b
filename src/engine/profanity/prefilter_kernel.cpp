// The SIMD kernel of Prefilter::find_hits. It makes three passes over a window, in blocks of 64 bytes:
//
// 1. Look up each character's role and class, and filter the CJK letters.
// 2. Flag the characters that need verification because of their neighbors, and collapse repeats. That gives
//    the skeleton.
// 3. Probe the Bloom filter with each word's key, and look for stems and spaced runs.
#include "engine/profanity/prefilter.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <initializer_list>
#include <utility>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/profanity/prefilter_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd_ops.h"
#include "index/bloom_prefilter_simd.h"

HWY_BEFORE_NAMESPACE();
namespace wordfilter::match::profanity::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace simd = wordfilter::HWY_NAMESPACE;

constexpr std::size_t kBlock = 64;
using Tag = hn::CappedTag<uint8_t, kBlock>;
using Bytes = hn::Vec<Tag>;
constexpr Tag kTag;
constexpr std::size_t kLanes = hn::MaxLanes(kTag);

constexpr std::size_t kMargin = Prefilter::kMargin;

// The roles of three consecutive characters that flag the middle one for verification. Each rule has one bit
// in three tables. The last two rules find junctions, which are flagged only after a scalar check.
constexpr uint8_t kJunctionRules = 0xC0;
constexpr auto kVerificationRules = [] {
  using enum CharRole;
  using Roles = std::initializer_list<CharRole>;
  const Roles any{
      blank, letter, digit, foreign, needs_verification, joiner, inner_punctuation, leading_punctuation};
  const Roles is_word_char{letter, digit, foreign};
  std::array<std::array<uint8_t, 16>, 3> tables{};
  unsigned bit = 1;
  const auto add_rule = [&](Roles before, Roles middle, Roles after) {
    for (const CharRole role : before) tables[0][std::to_underlying(role)] |= bit;
    for (const CharRole role : middle) tables[1][std::to_underlying(role)] |= bit;
    for (const CharRole role : after) tables[2][std::to_underlying(role)] |= bit;
    bit <<= 1;
  };
  add_rule({letter, digit, foreign, inner_punctuation}, {inner_punctuation}, is_word_char);   // b!tch, f**k
  add_rule({letter, digit, foreign, inner_punctuation, joiner}, {leading_punctuation}, any);  // tw@t
  add_rule(any, {leading_punctuation},
           {foreign, joiner, inner_punctuation, leading_punctuation});  // all but @word
  add_rule({letter, digit}, {foreign}, any);                            // xуй
  add_rule({foreign}, {letter, digit}, any);
  bit = 0x40;
  add_rule(is_word_char, {joiner}, is_word_char);  // bas.tard
  add_rule({letter}, {digit}, any);                // f0ck
  return tables;
}();

HWY_INLINE Bytes splat(uint8_t byte) { return hn::Set(kTag, byte); }
HWY_INLINE Bytes load_bytes(const void* from) { return hn::LoadU(kTag, static_cast<const uint8_t*>(from)); }
HWY_INLINE void store_bytes(Bytes bytes, void* to) { hn::StoreU(bytes, kTag, static_cast<uint8_t*>(to)); }

HWY_INLINE hn::Mask<Tag> is_at_most(Bytes bytes, uint8_t limit) {
  return hn::Eq(hn::Min(bytes, splat(limit)), bytes);
}

HWY_INLINE uint64_t mask_to_bits(hn::Mask<Tag> mask) { return simd::mask_to_bits(kTag, mask); }

HWY_INLINE void clear_block(void* block) {
  for (std::size_t i = 0; i < kBlock; i += kLanes)
    store_bytes(hn::Zero(kTag), static_cast<uint8_t*>(block) + i);
}

// Copies the window, and encodes its ASCII characters. Returns whether it has any others.
HWY_INLINE bool encode_ascii(Prefilter& prefilter, std::string_view window) {
  const auto* text = reinterpret_cast<const uint8_t*>(window.data());
  const std::size_t size = window.size();
  simd::BlockReader tail;
  if (size < kLanes) text = tail.copy(text, size);
  // A vector that would pass the end is moved back to overlap the last one, which needs no branch.
  const std::size_t last = std::max(size, kLanes) - kLanes;
  Bytes all_bits = hn::Zero(kTag);
  for (std::size_t block = 0; block < size; block += 2 * kBlock) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < 2 * kBlock; i += kLanes) {
      const std::size_t offset = std::min(block + i, last);
      const Bytes bytes = load_bytes(text + offset);
      const Bytes codes = simd::look_up_128(prefilter.ascii_codes.data(), bytes);
      store_bytes(bytes, &prefilter.bytes[kMargin + offset]);
      store_bytes(hn::ShiftRight<Prefilter::kRoleShift>(codes), &prefilter.roles[kMargin + offset]);
      store_bytes(hn::And(codes, splat(kFirstForeign - 1)), &prefilter.classes[kMargin + offset]);
      all_bits = hn::Or(all_bits, bytes);
    }
  }
  clear_block(&prefilter.roles[kMargin + size]);
  clear_block(&prefilter.classes[kMargin + size]);
  return !hn::AllTrue(kTag, is_at_most(all_bits, 0x7F));
}

// The letters of Greek, Cyrillic, Hebrew or Arabic: 128 characters of two bytes.
struct Page {
  uint8_t lead = 0;  // the even one of its two lead bytes
  const CharClass* classes = nullptr;
};

// Encodes the simple letters of `page` in one vector, and returns a bit for each of their bytes.
HWY_INLINE uint64_t encode_page(Prefilter& prefilter, Page page, std::size_t offset) {
  const uint8_t* text = &prefilter.bytes[kMargin + offset];
  const Bytes before = load_bytes(text - 1), here = load_bytes(text);
  const auto is_second = hn::Eq(hn::And(before, splat(0xFE)), splat(page.lead));
  const Bytes lead = hn::Xor(hn::IfThenElse(is_second, before, here), splat(page.lead));
  const Bytes trail = hn::And(hn::IfThenElse(is_second, here, load_bytes(text + 1)), splat(0x3F));
  const Bytes index = hn::Or(trail, hn::ShiftLeft<6>(hn::Min(lead, splat(2))));
  const Bytes classes = simd::look_up_128(page.classes, index);

  const auto is_letter = hn::Ne(classes, hn::Zero(kTag));
  CharRole* roles = &prefilter.roles[kMargin + offset];
  CharClass* stored_classes = &prefilter.classes[kMargin + offset];
  store_bytes(hn::IfThenElse(is_letter, splat(std::to_underlying(CharRole::foreign)), load_bytes(roles)),
              roles);
  store_bytes(hn::Or(classes, load_bytes(stored_classes)), stored_classes);
  return mask_to_bits(is_letter);
}

// Vector code handles the first code page that occurs in the window, and scalar code all other characters.
HWY_NOINLINE void encode_non_ascii(Prefilter& prefilter, const Window& window) {
  constexpr uint8_t kFirstPage = 0xCE, kLastPage = 0xD9;
  const uint8_t* text = prefilter.window_copy();
  clear_block(&prefilter.bytes[kMargin + window.bytes.size()]);
  Page page;
  for (std::size_t block = 0; block < window.bytes.size(); block += kBlock) {
    uint64_t leads = 0, in_pages = 0;
    for (std::size_t i = 0; i < kBlock; i += kLanes) {
      const Bytes bytes = load_bytes(text + block + i);
      leads |= mask_to_bits(hn::Eq(hn::And(bytes, splat(0xC0)), splat(0xC0))) << i;
      in_pages |= mask_to_bits(is_at_most(hn::Sub(bytes, splat(kFirstPage)), kLastPage - kFirstPage)) << i;
    }
    if (page.classes == nullptr && in_pages != 0) {
      page.lead = text[block + std::countr_zero(in_pages)] & 0xFE;
      page.classes = Prefilter::get_page_classes(page.lead);
    }
    for (std::size_t i = 0; page.classes != nullptr && i < kBlock; i += kLanes)
      leads &= ~(encode_page(prefilter, page, block + i) << i);
    if (leads != 0) prefilter.encode_non_ascii_chars(block, leads);
  }
  prefilter.flag_cjk_entries(window.is_last);
}

// Returns the size of the skeleton.
HWY_INLINE std::size_t write_skeleton(Prefilter& prefilter, std::size_t window_size) {
  constexpr std::size_t kStep = std::max<std::size_t>(kLanes, 32);
  std::size_t size = 0, junction_count = 0;
  // The blank after the window is included, so that the last word is terminated.
  for (std::size_t offset = 0; offset <= window_size; offset += kStep) {
    std::array<CharClass, kStep> classes;
    uint64_t keep = 0, junctions = 0;
    for (std::size_t i = 0; i < kStep; i += kLanes) {
      const CharRole* roles = &prefilter.roles[kMargin + offset + i];
      const CharClass* own_classes = &prefilter.classes[kMargin + offset + i];
      const auto match_rules = [&](std::size_t index) HWY_ATTR {
        return simd::look_up_16(kVerificationRules[index].data(), load_bytes(roles + index - 1));
      };
      const Bytes matched_rules = hn::And(hn::And(match_rules(0), match_rules(1)), match_rules(2));
      const Bytes char_class =
          hn::IfThenElse(hn::Eq(hn::AndNot(splat(kJunctionRules), matched_rules), hn::Zero(kTag)),
                         load_bytes(own_classes), splat(kNeedsVerification));
      junctions |= mask_to_bits(hn::Ne(hn::And(matched_rules, splat(kJunctionRules)), hn::Zero(kTag))) << i;
      store_bytes(char_class, &classes[i]);
      // Repeats of kNeedsVerification are kept, since a segment may end between two of them.
      keep |= mask_to_bits(hn::Or(hn::Ne(char_class, load_bytes(own_classes - 1)),
                                  hn::Eq(char_class, splat(kNeedsVerification))))
              << i;
    }
    for (; junctions != 0; junctions &= junctions - 1) {
      prefilter.junctions[junction_count++] = {
          static_cast<uint16_t>(offset + std::countr_zero(junctions)),
          static_cast<uint16_t>(size + std::popcount(keep & (junctions ^ (junctions - 1))) - 1)};
    }
    simd::compress_bytes<kStep>(keep, classes.data(), offset, &prefilter.skeleton[kMargin + size],
                                &prefilter.source_offsets[size]);
    size += std::popcount(keep);
  }
  clear_block(&prefilter.skeleton[kMargin + size]);
  clear_block(&prefilter.skeleton[kMargin + size + kBlock]);
  for (const Prefilter::Junction junction : std::span(prefilter.junctions.data(), junction_count)) {
    const bool is_joiner = prefilter.roles[kMargin + junction.offset] == CharRole::joiner;
    if (is_joiner ? prefilter.may_join(junction.index) : prefilter.may_hide_word(junction))
      prefilter.skeleton[kMargin + junction.index] = kNeedsVerification;
  }
  return size;
}

// One bit for each of 64 indexes.
struct BlockBits {
  uint64_t starts = 0;
  uint64_t fragments = 0;  // a match may begin here
  uint64_t needs_verification = 0;
  uint64_t spaced_runs = 0;  // the first of three isolated classes
};

// Teddy: returns a bit for each lane at which a fragment may begin.
HWY_INLINE uint64_t find_fragments(const Fragments& fragments, const CharClass* skeleton) {
  Bytes groups = splat(0xFF);
#pragma GCC unroll 6
  for (std::size_t index = 0; index < fragments.size(); ++index)
    groups = hn::And(groups, simd::look_up_16(fragments[index].data(),
                                              hn::And(load_bytes(skeleton + index - 1), splat(0x0F))));
  return mask_to_bits(hn::Ne(groups, hn::Zero(kTag)));
}

HWY_INLINE BlockBits read_block(const FilterTables& tables, const CharClass* skeleton) {
  BlockBits bits;
  uint64_t blanks = 0;
  const Bytes blank = hn::Zero(kTag);
  for (std::size_t i = 0; i < kBlock; i += kLanes) {
    const auto load_at = [&](std::ptrdiff_t index) HWY_ATTR { return load_bytes(skeleton + i + index); };
    const auto spaced_runs =
        hn::AndNot(hn::Eq(load_at(4), blank),
                   hn::Eq(hn::Or(hn::Or(load_at(-1), load_at(1)), hn::Or(load_at(3), load_at(5))), blank));
    blanks |= mask_to_bits(hn::Eq(load_at(0), blank)) << i;
    bits.starts |= mask_to_bits(is_at_most(load_at(-1), kDollarSign)) << i;
    bits.fragments |= find_fragments(tables.latin_fragments, skeleton + i) << i;
    bits.needs_verification |= mask_to_bits(hn::Eq(load_at(0), splat(kNeedsVerification))) << i;
    bits.spaced_runs |= mask_to_bits(spaced_runs) << i;
  }
  bits.starts &= ~blanks;
  bits.fragments &= ~blanks;
  return bits;
}

struct ForeignBits {
  uint64_t letters = 0;
  uint64_t fragments = 0;
  uint64_t next_to_latin = 0;  // the first or last letter of a word, with a Latin word next to it
};

HWY_INLINE ForeignBits read_foreign(const FilterTables& tables, const CharClass* skeleton) {
  ForeignBits bits;
  for (std::size_t i = 0; i < kBlock; i += kLanes) {
    const auto load_at = [&](std::ptrdiff_t index) HWY_ATTR { return load_bytes(skeleton + i + index); };
    const auto has_latin = [&](std::ptrdiff_t side) HWY_ATTR {
      return hn::And(hn::Eq(load_at(side), hn::Zero(kTag)),
                     is_at_most(hn::Sub(load_at(2 * side), splat(1)), kFirstForeign - 2));
    };
    bits.letters |= mask_to_bits(hn::Not(is_at_most(load_at(0), kFirstForeign - 1))) << i;
    bits.fragments |= find_fragments(tables.foreign_fragments, skeleton + i) << i;
    bits.next_to_latin |= mask_to_bits(hn::Or(has_latin(-1), has_latin(1))) << i;
  }
  bits.next_to_latin &= bits.letters;
  return bits;
}

using WordTag = hn::CappedTag<uint32_t, 16>;
using Words = hn::Vec<WordTag>;
constexpr WordTag kWordTag;
constexpr std::size_t kWordLanes = hn::MaxLanes(kWordTag);

HWY_INLINE Words splat_word(uint32_t word) { return hn::Set(kWordTag, word); }

// BloomFilter::mix_key, for keys in two 32-bit halves.
HWY_INLINE Words mix_key(Words low, Words high) {
  const Words sum = hn::Add(hn::Mul(low, splat_word(BloomFilter::kLowFactor)),
                            hn::Mul(high, splat_word(BloomFilter::kHighFactor)));
  return hn::Xor(sum, hn::ShiftRight<15>(sum));
}

// Precondition: `word_starts[count]` begins a vector of indexes that point to blanks.
HWY_INLINE void hash_words(Prefilter& prefilter, std::size_t count) {
  for (std::size_t i = 0; i <= count; i += kWordLanes) {
    const auto [front, back] =
        simd::load_word_prefixes<1>(&prefilter.skeleton[kMargin], &prefilter.word_starts[i]);
    hn::Store(front, kWordTag, &prefilter.word_prefixes[i]);
    hn::Store(mix_key(front, back), kWordTag, &prefilter.word_keys[i]);
  }
}

// BloomFilter::get_bits, for a vector of mixed keys.
HWY_INLINE Words compute_bloom_bits(const uint32_t* mixed) {
  const Words bit_indexes = hn::Mul(hn::Load(kWordTag, mixed), splat_word(BloomFilter::kBitsFactor));
  const auto bit = [](Words index)
                       HWY_ATTR { return hn::Shl(splat_word(1), hn::And(index, splat_word(31))); };
  return hn::Or(hn::Or(bit(hn::ShiftRight<27>(bit_indexes)), bit(hn::ShiftRight<22>(bit_indexes))),
                hn::Or(bit(hn::ShiftRight<17>(bit_indexes)), bit(hn::ShiftRight<12>(bit_indexes))));
}

// Returns a bit for each lane whose slot has all of `bits`.
HWY_INLINE uint64_t test_slots(const BloomFilter filter, const uint32_t* slots, Words bits) {
  const Words set = simd::gather_lanes(kWordTag, [=](std::size_t lane) { return filter.slots[slots[lane]]; });
  return simd::mask_to_bits(kWordTag, match::HWY_NAMESPACE::has_all_bits(set, bits));
}

// A bit for each of 64 words: whether it may be an entry, begin a phrase, or begin with a stem.
struct ProbeResults {
  uint64_t words = 0;
  uint64_t phrases = 0;
  uint64_t stems = 0;
};

// Two short loops pipeline better than one long one.
HWY_INLINE ProbeResults probe_words(const Prefilter& prefilter, const BloomFilter filter, std::size_t first,
                                    std::size_t count) {
  const auto get_slots = [&](Words mixed) HWY_ATTR {
    return hn::ShiftRightSame(hn::Mul(mixed, splat_word(BloomFilter::kSlotFactor)),
                              static_cast<int>(filter.shift));
  };
  const uint32_t* const words = &prefilter.word_keys[first];
  HWY_ALIGN uint32_t stems[64], word_slots[64], phrase_slots[64], stem_slots[64];
  for (std::size_t i = 0; i < count; i += kWordLanes) {
    const Words low = hn::Load(kWordTag, &prefilter.word_prefixes[first + i]);
    const Words word = hn::Load(kWordTag, words + i), stem = mix_key(low, splat_word(kStemTag));
    const Words next =
        hn::And(hn::LoadU(kWordTag, &prefilter.word_prefixes[first + i + 1]), splat_word(0xFF));
    // If either word is foreign, the follower's class is kNeedsVerification.
    const auto are_latin =
        hn::Eq(hn::And(hn::Or(low, next), splat_word(0x100 - kFirstForeign)), hn::Zero(kWordTag));
    const Words follower = hn::IfThenElse(are_latin, next, splat_word(kNeedsVerification));
    hn::Store(stem, kWordTag, stems + i);
    hn::Store(get_slots(word), kWordTag, word_slots + i);
    hn::Store(hn::Xor(get_slots(word), hn::Add(follower, splat_word(1))), kWordTag, phrase_slots + i);
    hn::Store(get_slots(stem), kWordTag, stem_slots + i);
  }
  ProbeResults found;
  for (std::size_t i = 0; i < count; i += kWordLanes) {
    const Words bits = compute_bloom_bits(words + i);
    found.words |= test_slots(filter, word_slots + i, bits) << i;
    if (prefilter.tables.has(FilterTables::kPhrases))
      found.phrases |= test_slots(filter, phrase_slots + i, bits) << i;
    if (prefilter.tables.has(FilterTables::kWordStems))
      found.stems |= test_slots(filter, stem_slots + i, compute_bloom_bits(stems + i)) << i;
  }
  return {found.words & make_low_mask(count), found.phrases & make_low_mask(count),
          found.stems & make_low_mask(count)};
}

// Returns the bits of `indexes` at which a stem may begin.
HWY_INLINE uint64_t probe_stems(const StemSizes sizes, const CharClass* skeleton, uint64_t indexes) {
  uint64_t found = 0;
  for (; indexes != 0; indexes &= indexes - 1)
    found |= indexes & -indexes & -uint64_t{sizes[skeleton + __builtin_ctzll(indexes)] != 0};
  return found;
}

// Returns the set bits of `bits` whose index satisfies `test`.
template <class Test>
HWY_INLINE uint64_t filter_bits(uint64_t bits, Test test) {
  for (uint64_t rest = bits; rest != 0; rest &= rest - 1) {
    if (!test(std::countr_zero(rest))) bits ^= rest & -rest;
  }
  return bits;
}

HWY_INLINE std::size_t measure_word(const CharClass* word) {
  constexpr hn::CappedTag<uint8_t, 32> tag;
  for (std::size_t length = 0;; length += hn::Lanes(tag)) {
    const auto blank = hn::FindFirstTrue(tag, hn::Eq(hn::LoadU(tag, word + length), hn::Zero(tag)));
    if (blank >= 0) return length + blank;
  }
}

// A bit for each index of a block.
struct BlockHits {
  uint64_t words;
  uint64_t segments;
  uint64_t stems;  // a match may begin here
};

HWY_INLINE void init_block_hits(Prefilter& prefilter, std::size_t block, const BlockBits& bits, bool is_ascii,
                                BlockHits& found) {
  const FilterTables& tables = prefilter.tables;
  found.words = 0;
  found.stems = bits.fragments;
  found.segments = bits.needs_verification | filter_bits(bits.spaced_runs, [&](unsigned index) {
                     return !prefilter.is_contraction(block + index);
                   });
  if (is_ascii) return;

  const ForeignBits foreign = read_foreign(tables, &prefilter.skeleton[kMargin + block]);
  const uint64_t word_stems = tables.has(FilterTables::kForeignWordStems) ? bits.starts : 0;
  found.stems = (found.stems & ~foreign.letters) | ((foreign.fragments | word_stems) & foreign.letters);
  found.segments |= filter_bits(foreign.next_to_latin, [&](unsigned index) {
    if (!prefilter.may_be_read_as_latin(block + index)) return false;
    prefilter.skeleton[kMargin + block + index] = kNeedsVerification;  // for a phrase that continues here
    return true;
  });
}

HWY_INLINE void find_words(const Prefilter& prefilter, const SkeletonFilter& filter, std::size_t word_count,
                           BlockHits* found) {
  for (std::size_t first = 0; first < word_count; first += 64) {
    const ProbeResults probes =
        probe_words(prefilter, filter.bloom, first, std::min<std::size_t>(word_count - first, 64));
    for (uint64_t rest = probes.words | probes.phrases | probes.stems; rest != 0; rest &= rest - 1) {
      const unsigned lane = std::countr_zero(rest);
      const std::size_t index = prefilter.word_starts[first + lane];
      found[index / kBlock].words |= (probes.words >> lane & 1) << index % kBlock;
      found[index / kBlock].stems |= (probes.stems >> lane & 1) << index % kBlock;
      if ((probes.phrases >> lane & 1) != 0 && filter.may_begin_phrase(&prefilter.skeleton[kMargin + index]))
        found[index / kBlock].segments |= uint64_t{1} << index % kBlock;
    }
  }
}

// Adds the indexes after each possible prefix to those at which a stem may begin.
HWY_NOINLINE void skip_prefixes(const Prefilter& prefilter, std::size_t word_count, BlockHits* found) {
  const PrefixEnds& ends = get_prefix_ends();
  for (std::size_t word = 0; word < word_count; ++word) {
    const uint32_t classes = prefilter.word_prefixes[word];
    const uint64_t indexes = ends[classes & 0xFF][(classes >> 8) % ends[0].size()];
    const std::size_t index = prefilter.word_starts[word];
    found[index / kBlock].stems |= indexes << index % kBlock;
    found[index / kBlock + 1].stems |= indexes >> 1 >> (kBlock - 1 - index % kBlock);
  }
}

HWY_NOINLINE void find_stems(const Prefilter& prefilter, const CharClass* skeleton, BlockHits& found) {
  for (const SkeletonFilter& filter : prefilter.filters) {
    for (uint64_t rest = probe_stems(filter.stem_sizes, skeleton, found.stems); rest != 0; rest &= rest - 1) {
      const HitKind hit_kind = filter.find_stem(skeleton + std::countr_zero(rest));
      if (hit_kind != HitKind::none)
        (hit_kind == HitKind::word ? found.words : found.segments) |= rest & -rest;
    }
  }
}

}  // namespace

std::size_t find_hits(Prefilter& prefilter, const Window& window) {
  assert(!window.bytes.empty() && window.bytes.size() <= Window::kMaxSize);
  assert(reinterpret_cast<uintptr_t>(prefilter.word_keys.data()) % sizeof(Words) == 0);
  const bool is_ascii = !encode_ascii(prefilter, window.bytes);
  if (!is_ascii) encode_non_ascii(prefilter, window);
  const std::size_t size = write_skeleton(prefilter, window.bytes.size());
  if (!window.is_last) prefilter.flag_last_words(size);
  // The last word of the previous window may be Latin.
  prefilter.skeleton[kMargin - 2] = window.is_first ? kBlank : kNeedsVerification;

  const CharClass* skeleton = &prefilter.skeleton[kMargin];
  std::array<BlockHits, Window::kMaxSize / kBlock + 2> block_hits;
  uint32_t* starts_end = prefilter.word_starts.data();
  for (std::size_t block = 0; block < size; block += kBlock) {
    const BlockBits bits = read_block(prefilter.tables, skeleton + block);
    init_block_hits(prefilter, block, bits, is_ascii, block_hits[block / kBlock]);
    starts_end = simd::append_positions(bits.starts, block, starts_end);
  }
  block_hits[(size + kBlock - 1) / kBlock] = {};
  const std::size_t word_count = starts_end - prefilter.word_starts.data();
  hn::StoreU(splat_word(size), kWordTag, starts_end);
  hash_words(prefilter, word_count);
  if (!is_ascii && prefilter.tables.has(FilterTables::kPrefixedStems))
    skip_prefixes(prefilter, word_count, block_hits.data());
  for (const SkeletonFilter& filter : prefilter.filters)
    find_words(prefilter, filter, word_count, block_hits.data());

  Hit* out = prefilter.hits.data();
  std::size_t word_end = 0;
  for (std::size_t block = 0; block < size; block += kBlock) {
    BlockHits& found = block_hits[block / kBlock];
    if (!prefilter.tables.has(FilterTables::kPhraseStems)) found.stems &= ~found.words;
    if (found.stems != 0) find_stems(prefilter, skeleton + block, found);
    for (uint64_t rest = found.words | found.segments; rest != 0; rest &= rest - 1) {
      std::size_t index = block + std::countr_zero(rest);
      if ((found.segments & rest & -rest) != 0) {
        *out++ = {prefilter.source_offsets[index], 0};
      } else if (index >= word_end) {
        word_end = index + measure_word(skeleton + index);
        while (*(skeleton + index - 1) != kBlank) --index;
        const uint16_t begin = prefilter.source_offsets[index];
        *out++ = {begin, static_cast<uint16_t>(prefilter.source_offsets[word_end] - begin)};
      }
    }
  }
  return out - prefilter.hits.data();
}

}  // namespace wordfilter::match::profanity::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordfilter::match::profanity {

decltype(Prefilter::kernel) get_prefilter_kernel() { return WORDFILTER_SIMD_DISPATCH(find_hits); }

}  // namespace wordfilter::match::profanity
#endif
