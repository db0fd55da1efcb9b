#include "index/trie_walk.h"

#include <algorithm>
#include <cassert>

#include "base/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "index/trie_walk.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "base/simd_ops.h"
#include "index/bloom_prefilter_simd.h"

HWY_BEFORE_NAMESPACE();
namespace wordfilter::match::double_array::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
namespace bloom = match::HWY_NAMESPACE;
using wordfilter::HWY_NAMESPACE::mask_to_bits;
using Tag = bloom::HashTag;
using WalkList = TrieWalker::WalkList;

HWY_INLINE void load_nodes(const Node* nodes, const WalkList list, std::size_t count) {
  constexpr std::size_t kUnroll = 4;
  std::fill_n(list.slots + count, kUnroll, 0);
  for (std::size_t first = 0; first < count; first += kUnroll) {
#pragma GCC unroll 4
    for (std::size_t walk = first; walk != first + kUnroll; ++walk) {
      const Node node = nodes[list.slots[walk]];
      list.bases[walk] = node.base;
      list.links[walk] = node.link;
    }
  }
}

// Returns the node flags of a vector of walks, or 0 for a walk whose transition failed.
HWY_INLINE hn::Vec<Tag> get_flags(const WalkList list, std::size_t walk) {
  const Tag d;
  const auto links = hn::LoadU(d, list.links + walk);
  return hn::IfThenElseZero(hn::Eq(hn::ShiftRight<Node::kFlagBits>(links), hn::LoadU(d, list.parents + walk)),
                            links);
}

HWY_INLINE hn::Mask<Tag> has_flag(hn::Vec<Tag> flags, uint32_t flag) {
  return hn::TestBit(flags, hn::Set(Tag(), flag));
}

HWY_INLINE hn::Vec<Tag> pack_slots_and_flags(const uint32_t* slots, hn::Vec<Tag> links) {
  const Tag d;
  return hn::Or(hn::ShiftLeft<Node::kFlagBits>(hn::LoadU(d, slots)),
                hn::And(links, hn::Set(d, Node::kFlags)));
}

// Appends the next step of each walk in `bits` to `list`, in place. Returns the new walk count.
template <class GetStart>
HWY_INLINE std::size_t append_next_steps(const WalkInput input, const Alphabet alphabet, const WalkList list,
                                         std::size_t walk_count, std::size_t first, uint64_t bits,
                                         std::size_t depth, GetStart get_start) {
  for (; bits != 0; bits &= bits - 1) {
    const std::size_t walk = first + std::countr_zero(bits);
    const std::size_t start = get_start(walk);
    if (start + depth == input.symbols.size()) [[unlikely]]
      continue;
    const uint32_t slot = list.bases[walk] + alphabet[input.symbols[start + depth]];
    list.starts[walk_count] = start;
    list.parents[walk_count] = list.slots[walk];
    list.slots[walk_count++] = slot;
  }
  return walk_count;
}

// Takes the first two steps from every position. Too many walks pass the first step for compaction to pay.
HWY_INLINE std::size_t start_at_all_positions(const WalkInput input, const Trie& trie, const WalkList list,
                                              const WalkResult result) {
  const Tag d;
  const Alphabet alphabet = trie.alphabet;
  const Node* const nodes = trie.nodes;
  uint32_t* const codes = list.parents;  // a code is also the slot of the root's child
  const std::size_t symbol_count = std::min(input.count + 1, input.symbols.size());
#pragma GCC unroll 4
  for (std::size_t position = 0; position < symbol_count; ++position) {
    const Node node = nodes[codes[position] = alphabet[input.symbols[position]]];
    list.bases[position] = node.base;
    list.links[position] = node.link;
  }
  codes[symbol_count] = 0;

  for (std::size_t position = 0; position < input.count; position += hn::Lanes(d)) {
    const auto flags = hn::LoadU(d, list.links + position);
    const auto slots = hn::Add(hn::LoadU(d, list.bases + position), hn::LoadU(d, codes + position + 1));
    hn::StoreU(hn::IfThenElseZero(has_flag(flags, Node::kHasChildren), slots), d, list.slots + position);
    hn::StoreU(hn::IfThenElseZero(has_flag(flags, Node::kEndsKey), hn::Set(d, 1)), d,
               result.sizes + position);
    hn::StoreU(pack_slots_and_flags(codes + position, flags), d, result.nodes + position);
  }
  load_nodes(nodes, list, input.count);

  std::size_t walk_count = 0;
  for (std::size_t first = 0; first < input.count; first += 64) {
    uint64_t without_key = 0;
    uint64_t continuing = 0;
    for (std::size_t position = first; position < std::min(first + 64, input.count);
         position += hn::Lanes(d)) {
      const auto flags = get_flags(list, position);
      const auto ends = has_flag(flags, Node::kEndsKey);
      const auto sizes = hn::IfThenElse(ends, hn::Set(d, 2), hn::LoadU(d, result.sizes + position));
      hn::StoreU(sizes, d, result.sizes + position);
      hn::StoreU(hn::IfThenElse(ends, pack_slots_and_flags(list.slots + position, flags),
                                hn::LoadU(d, result.nodes + position)),
                 d, result.nodes + position);
      without_key |= mask_to_bits(d, hn::Eq(sizes, hn::Zero(d))) << position % 64;
      continuing |= mask_to_bits(d, has_flag(flags, Node::kHasChildren)) << position % 64;
    }
    const uint64_t valid = make_low_mask(input.count - first);
    result.found[first / 64] |= ~without_key & valid;
    walk_count = append_next_steps(input, alphabet, list, walk_count, first, continuing & valid, 2,
                                   [](std::size_t walk) { return walk; });
  }
  return walk_count;
}

// Lists the first step from each position in `input.start_mask`.
HWY_INLINE std::size_t start_at_masked_positions(const WalkInput input, const Trie& trie,
                                                 const WalkList list) {
  const Alphabet alphabet = trie.alphabet;
  std::size_t walk_count = 0;
  for (std::size_t first = 0; first < input.count; first += 64) {
    const uint64_t bits = input.start_mask[first / 64] & make_low_mask(input.count - first);
    walk_count =
        wordfilter::HWY_NAMESPACE::append_positions(bits, first, list.starts + walk_count) - list.starts;
  }
  for (std::size_t walk = 0; walk < walk_count; ++walk) {
    list.parents[walk] = Trie::kRoot;
    list.slots[walk] = alphabet[input.symbols[list.starts[walk]]];
  }
  return walk_count;
}

// Lists the first step from each position whose KeyPrefix passes the prefilter.
HWY_INLINE std::size_t start_at_prefixes(const WalkInput input, const Trie trie, const WalkList list) {
  const Tag d;
  const std::size_t size = trie.header.prefix_length;
  if (input.symbols.size() < size) return 0;
  const std::size_t count = std::min(input.count, input.symbols.size() - size + 1);
  const auto* const symbols = reinterpret_cast<const uint16_t*>(input.symbols.data());
  Hash* const hashes = list.bases;
  uint32_t* const filter_words = list.links;  // holds the word indexes until the words replace them
  const auto load_symbols = [=](std::size_t position) {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint16_t, Tag>(), symbols + position));
  };
  for (std::size_t position = 0; position < count; position += hn::Lanes(d)) {
    auto prefixes = hn::Set(d, kHashSeed);
    for (std::size_t next = position; next != position + size; ++next)
      prefixes = bloom::extend_hashes(prefixes, load_symbols(next));
    hn::StoreU(prefixes, d, hashes + position);
    hn::StoreU(bloom::get_word_indexes(trie.prefilter, prefixes), d, filter_words + position);
  }
  for (std::size_t position = 0; position < count; position += hn::Lanes(d))
    hn::StoreU(bloom::load_words(trie.prefilter, filter_words + position), d, filter_words + position);
  bloom::test_items(count, list.start_mask, [=](std::size_t position) {
    const auto prefixes = hn::LoadU(d, hashes + position);
    const auto words = hn::LoadU(d, filter_words + position);
    return hn::Or(bloom::may_end(words, prefixes),
                  bloom::may_end(words, bloom::extend_hashes(prefixes, load_symbols(position + size))));
  });

  for (std::size_t first = 0; input.start_mask != nullptr && first < count; first += 64)
    list.start_mask[first / 64] &= input.start_mask[first / 64];
  const auto read_prefix = [=](std::size_t start) { return KeyPrefix::read(&input.symbols[start], size); };
  std::size_t walk_count = 0;
  for_each_set_bit(list.start_mask, count, [&](std::size_t start) {
    const uint32_t slot = trie.get_prefix_slot(read_prefix(start));
    prefetch(trie.prefixes + slot);
    list.starts[walk_count] = start;
    list.slots[walk_count++] = slot;
  });
  for (std::size_t walk = 0; walk < walk_count; ++walk) {
    prefetch(trie.nodes + list.slots[walk]);
    list.parents[walk] = Trie::kRoot;
    list.slots[walk] = trie.find_root_child(read_prefix(list.starts[walk]), list.slots[walk]);
  }
  return walk_count;
}

void walk_trie(const WalkInput& input_ref, const Trie& trie, const WalkList& list_ref,
               const WalkResult& result_ref) {
  // Local copies, which the compiler can keep in registers.
  const WalkInput input = input_ref;
  const WalkList list = list_ref;
  const WalkResult result = result_ref;
  const Alphabet alphabet = trie.alphabet;
  const Tag d;

  const bool starts_everywhere = trie.header.prefix_length == 1 && input.start_mask == nullptr;
  std::size_t count = starts_everywhere                ? start_at_all_positions(input, trie, list, result)
                      : trie.header.prefix_length == 1 ? start_at_masked_positions(input, trie, list)
                                                       : start_at_prefixes(input, trie, list);
  for (uint32_t depth = starts_everywhere ? 3 : trie.header.prefix_length; count > 0; ++depth) {
    if (depth % 64 == 0) poll_interrupts();
    load_nodes(trie.nodes, list, count);
    std::size_t walk_count = 0;
    for (std::size_t first = 0; first < count; first += 64) {
      uint64_t ending = 0;
      uint64_t continuing = 0;
      for (std::size_t walk = first; walk < std::min(first + 64, count); walk += hn::Lanes(d)) {
        const auto flags = get_flags(list, walk);
        ending |= mask_to_bits(d, has_flag(flags, Node::kEndsKey)) << walk % 64;
        continuing |= mask_to_bits(d, has_flag(flags, Node::kHasChildren)) << walk % 64;
      }
      const uint64_t valid = make_low_mask(count - first);
      for (ending &= valid; ending != 0; ending &= ending - 1) {
        const std::size_t walk = first + std::countr_zero(ending);
        const std::size_t start = list.starts[walk];
        uint32_t size = depth;
        if ((list.links[walk] & Node::kHasTail) != 0) {
          const text::SymbolView tail = trie.read_tail(list.bases[walk]);
          if (!input.symbols.substr(start + depth).starts_with(tail)) continue;
          size += tail.size();
        }
        result.found[start / 64] |= uint64_t{1} << start % 64;
        result.sizes[start] = size;
        result.nodes[start] = list.slots[walk] << Node::kFlagBits | (list.links[walk] & Node::kFlags);
      }
      walk_count = append_next_steps(input, alphabet, list, walk_count, first, continuing & valid, depth,
                                     [&](std::size_t walk) { return list.starts[walk]; });
    }
    count = walk_count;
  }
}

}  // namespace
}  // namespace wordfilter::match::double_array::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordfilter::match::double_array {

WalkResult TrieWalker::walk(const WalkInput& input, std::span<const Trie> tries) {
  assert(input.count <= input.symbols.size());
  const std::size_t words = input.count / 64 + 2;
  const std::size_t capacity = 64 * words;
  uint32_t* const arrays = arrays_.reserve(7 * capacity);
  uint64_t* const bits = bits_.reserve(3 * words);
  const WalkList list{
      arrays,          arrays + capacity, arrays + 2 * capacity, arrays + 3 * capacity, arrays + 4 * capacity,
      bits + 2 * words};
  const WalkResult result{input.count, bits, bits + words, arrays + 5 * capacity, arrays + 6 * capacity};

  std::fill_n(bits, 2 * words, 0);
  // Walk the first trie last, so that its sizes and nodes overwrite the others'.
  for (std::size_t trie_index = tries.size(); trie_index-- > 0;) {
    if (tries[trie_index].empty()) continue;
    WORDFILTER_SIMD_DISPATCH(walk_trie)(input, tries[trie_index], list, result);
    if (trie_index > 0) std::copy_n(result.found, words, result.found_in_others);
  }
  return result;
}

}  // namespace wordfilter::match::double_array
#endif
