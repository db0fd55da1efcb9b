// Finds the longest key that starts at each position of a window, by walking the trie from all positions at
// once.
//
// The steps of one walk depend on each other, but different walks are independent. So all walks take their
// first step, then the remaining ones their second, and so on. Each round loads all nodes before it reads
// any, so the cache misses overlap and no branch waits for one. For the keys 中, 中国 and 国家:
//
//   text      中   国   家   的
//   step 1    中*  国   -    -      * a key ends here
//   step 2    中国* 国家*
//   sizes     2    2
//
// If every key has at least two symbols, the Bloom prefilter selects the start positions, and the first step
// consumes a whole KeyPrefix.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/containers.h"
#include "index/double_array_trie.h"

namespace wordfilter::match::double_array {

struct WalkInput {
  text::SymbolView symbols;    // 64 more symbols must be readable
  std::size_t count;           // walks start at the first `count` positions
  const uint64_t* start_mask;  // if not null, only at the positions whose bit is set
};

// The longest key at each start position.
struct WalkResult {
  // Returns at least 56 bits of `found`, from bit `start` on.
  uint64_t load_found_bits(std::size_t start) const {
    return load<uint64_t>(reinterpret_cast<const char*>(found) + start / 8) >> start % 8;
  }

  // Returns the first position >= `start` at which a key starts, or one >= `count` if there is none.
  std::size_t find_next(std::size_t start) const {
    constexpr std::size_t kBitsPerLoad = 56;
    for (; start < count; start += kBitsPerLoad) {
      if (const uint64_t bits = load_found_bits(start); bits != 0) return start + std::countr_zero(bits);
    }
    return start;
  }

  // Whether no trie but the first has a key at `start`.
  bool is_only_in_first_trie(std::size_t start) const {
    return (found_in_others[start / 64] >> start % 64 & 1) == 0;
  }

  uint32_t get_slot(std::size_t start) const { return nodes[start] >> Node::kFlagBits; }
  bool has(std::size_t start, uint32_t flag) const { return (nodes[start] & flag) != 0; }

  // Replaces the key at `start`, which must be longer than `max_size`, with the longest one of at most
  // `max_size` symbols. If there is none, clears its bit and returns false.
  bool shorten(std::size_t start, uint32_t max_size, const Trie& trie) const {
    if (max_size >= trie.header.prefix_length && has(start, Node::kHasShorterKey)) {
      sizes[start] -= trie.get_tail(trie.nodes[get_slot(start)]).size();
      for (uint32_t slot = trie.nodes[get_slot(start)].parent(); slot != Trie::kRoot;
           slot = trie.nodes[slot].parent()) {
        if (--sizes[start] > max_size || !trie.nodes[slot].has(Node::kEndsKey)) continue;
        nodes[start] = slot << Node::kFlagBits | (trie.nodes[slot].link & Node::kFlags);
        return true;
      }
    }
    found[start / 64] &= ~(uint64_t{1} << start % 64);
    return false;
  }

  std::size_t count;
  uint64_t* found;            // a bit for each position at which any trie has a key
  uint64_t* found_in_others;  // the same for the tries after the first
  uint32_t* sizes;            // of the first trie's longest key
  uint32_t* nodes;            // that key's slot << Node::kFlagBits | flags
};

class TrieWalker {
 public:
  // The result is valid until the next call.
  WalkResult walk(const WalkInput& input, std::span<const Trie> tries);

  // The active walks, as a structure of arrays.
  struct WalkList {
    uint32_t* starts;
    uint32_t* parents;
    uint32_t* slots;
    uint32_t* bases;  // of the nodes in those slots
    uint32_t* links;
    uint64_t* start_mask;
  };

 private:
  AlignedBuffer<uint32_t> arrays_;
  AlignedBuffer<uint64_t> bits_;
};

}  // namespace wordfilter::match::double_array
