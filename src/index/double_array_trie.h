// A double-array trie over folded symbols, and its builder.
//
// Each symbol that occurs in a key has a code, from 1 for the most frequent, which keeps a node's children
// close together. A node's child for a code is in slot `base + code`, if the node in that slot names it as
// its parent. So a transition is one load, which also tells which entries end there and whether any key
// continues.
//
// A node takes twelve bytes, so a long suffix that belongs to one key is stored as an array of symbols, its
// tail.
//
// If every key has at least two symbols, a child of the root stands for a whole KeyPrefix: as many symbols as
// the shortest key has, up to eight. A perfect hash finds the child, after a Bloom prefilter rejects most
// positions.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>

#include "index/bloom_prefilter.h"
#include "index/entry_list.h"
#include "index/perfect_hash.h"
#include "text/fold.h"

namespace wordfilter::match::double_array {

struct Node {
  static constexpr uint32_t kEndsKey = 1;
  static constexpr uint32_t kHasChildren = 2;
  static constexpr uint32_t kHasShorterKey = 4;  // a key ends at an ancestor
  static constexpr uint32_t kExact =
      8;  // a text that spells this key, or an ancestor's, needs no verification
  static constexpr uint32_t kHasTail = 16;  // the key continues with the tail at offset `base`
  static constexpr int kFlagBits = 5;
  static constexpr uint32_t kFlags = (1 << kFlagBits) - 1;
  static constexpr uint32_t kNoParent = UINT32_MAX >> kFlagBits;

  bool has(uint32_t flag) const { return (link & flag) != 0; }
  uint32_t parent() const { return link >> kFlagBits; }

  uint32_t base = 0;
  uint32_t link = kNoParent << kFlagBits;  // the parent's slot, then the flags
  EntryList entries = 0;
};

// Maps a symbol to its code, or to 0 if no key has it. A two-level table.
struct Alphabet {
  static constexpr std::size_t kPageSize = 256;

  uint32_t operator[](text::Symbol symbol) const {
    return codes[pages[symbol / kPageSize] + symbol % kPageSize];
  }

  const uint32_t* pages;
  const uint16_t* codes;
};

// The first symbols of a key, padded with zeroes.
struct KeyPrefix {
  static constexpr std::size_t kMaxLength = 8;

  // kMaxLength symbols must be readable, whatever `size` is.
  static KeyPrefix read(const text::Symbol* symbols, std::size_t size) {
    constexpr std::size_t kHalf = kMaxLength / 2, kSymbolBits = 16;
    return {load<uint64_t>(symbols) & make_low_mask(kSymbolBits * size),
            load<uint64_t>(symbols + kHalf) & make_low_mask(kSymbolBits * (std::max(size, kHalf) - kHalf))};
  }
  // The hash for the Bloom prefilter.
  static Hash hash_symbols(text::SymbolView symbols) {
    return std::accumulate(symbols.begin(), symbols.end(), kHashSeed, extend_hash);
  }

  // The hash for the perfect hash function.
  uint64_t hash(uint32_t seed) const {
    constexpr uint64_t kMultiplier = 0xD6E8FEB86659FD93;
    const uint64_t front_hash = (front + seed) * kMultiplier;
    return ((front_hash ^ front_hash >> 32) + back) * kMultiplier;
  }

  friend bool operator==(KeyPrefix left, KeyPrefix right) {
    return ((left.front ^ right.front) | (left.back ^ right.back)) == 0;
  }
  friend auto operator<=>(KeyPrefix, KeyPrefix) = default;

  uint64_t front;
  uint64_t back;
};

// A view of the trie's sections. The members are in section order.
class Trie {
 public:
  // The root's base is 0 too.
  static constexpr uint32_t kRoot = 0;

  struct Header {
    uint32_t max_key_length;
    uint32_t prefix_length;      // 1 if the root's children are single symbols
    uint32_t prefix_slot_count;  // these slots follow the root's
    uint32_t seed;               // of KeyPrefix::hash
  };

  explicit Trie(std::string_view& sections)
      : header(read_section<Header>(sections)[0]),
        alphabet{read_section<uint32_t>(sections).data(), read_section<uint16_t>(sections).data()},
        nodes(read_section<Node>(sections).data()),
        tails(read_section<text::Symbol>(sections).data()),
        prefixes(read_section<KeyPrefix>(sections).data()),
        prefix_slots{read_section<uint16_t>(sections), header.prefix_slot_count},
        prefilter(read_section<uint32_t>(sections)) {}

  // An empty trie cannot be walked.
  bool empty() const { return header.max_key_length == 0; }

  // The only slot that can hold `prefix`.
  uint32_t get_prefix_slot(KeyPrefix prefix) const { return 1 + prefix_slots[prefix.hash(header.seed)]; }
  // Returns `slot` if it holds `prefix`, or else a slot that is no child of the root.
  uint32_t find_root_child(KeyPrefix prefix, uint32_t slot) const {
    return slot & -static_cast<uint32_t>(prefixes[slot] == prefix);
  }

  text::SymbolView read_tail(uint32_t base) const { return {tails + base + 1, tails[base]}; }
  text::SymbolView get_tail(const Node& node) const {
    return node.has(Node::kHasTail) ? read_tail(node.base) : text::SymbolView();
  }

  // Calls `visit(size, slot)` for each key that is a prefix of `symbols`, shortest first.
  // KeyPrefix::kMaxLength symbols must be readable past the end of `symbols`.
  template <class Visit>
  void for_each_prefix_key(text::SymbolView symbols, Visit visit) const {
    assert(!empty());
    std::size_t size = header.prefix_length;
    if (symbols.size() < size) return;
    const KeyPrefix prefix = KeyPrefix::read(symbols.data(), size);
    uint32_t slot = size == 1 ? alphabet[symbols[0]] : find_root_child(prefix, get_prefix_slot(prefix));
    for (uint32_t parent = kRoot; nodes[slot].parent() == parent; ++size) {
      poll_interrupts(size);
      const Node node = nodes[slot];
      if (node.has(Node::kEndsKey) && symbols.substr(size).starts_with(get_tail(node)))
        visit(size + get_tail(node).size(), slot);
      if (!node.has(Node::kHasChildren) || size == symbols.size()) return;
      parent = slot;
      slot = node.base + alphabet[symbols[size]];
    }
  }

  Header header;
  Alphabet alphabet;
  const Node* nodes;
  const text::Symbol* tails;  // each tail is preceded by its length
  const KeyPrefix* prefixes;  // of the root's children, by slot
  PerfectHash prefix_slots;
  // A prefix's word has the end bits of the prefix if it is a key, and of the prefix plus the next symbol of
  // each longer key.
  BloomPrefilter prefilter;
};

class TrieBuilder {
 public:
  // `key` must not be empty. `entry` is its entry's offset. For `is_exact`, see Node::kExact.
  void add(text::SymbolView key, uint32_t entry, bool is_exact);

  // Assigns the nodes to slots, and links the entries that share a key.
  void build(EntryListBuilder& lists);

  std::size_t bytes() const;
  void write(Vector<char>& image) const;

 private:
  struct Key {
    uint32_t begin;  // in `symbols_`
    uint32_t size;
    uint32_t entry : 31;
    uint32_t is_exact : 1;
  };

  // A node whose children have no slots yet, and the range of `order_` that holds its keys.
  struct Subtree {
    uint32_t slot;
    uint32_t depth;
    uint32_t first;
    uint32_t end;
    bool is_exact;  // whether all keys that end at an ancestor are exact
  };

  void choose_codes();
  void group_by_prefix();
  Vector<uint32_t> choose_slots(std::span<const KeyPrefix> prefixes);
  void add_to_prefilter(std::span<const uint64_t> keys);
  void sort_by_code(std::span<uint64_t> keys, uint32_t depth) const;
  bool try_store_tail(const Subtree& subtree);
  void add_children(const Subtree& subtree, EntryListBuilder& lists);
  EntryList link_entries(std::span<const uint64_t> keys, EntryListBuilder& lists) const;
  uint32_t allocate_slots(std::span<const uint32_t> codes);
  uint64_t load_used_bits(std::size_t slot) const;

  Vector<Key> keys_;
  Vector<text::Symbol> symbols_;

  Trie::Header header_{};
  Vector<uint32_t> pages_;
  Vector<uint16_t> codes_;
  Vector<Node> nodes_;
  Vector<text::Symbol> tails_;
  Vector<KeyPrefix> prefixes_;
  Vector<uint16_t> pilots_;
  BloomPrefilterBuilder prefilter_;

  uint32_t last_code_ = 0;
  Vector<uint64_t> order_;  // high half: a key's code at the current depth; low half: its index in `keys_`
  Vector<Subtree> pending_;
  Vector<uint32_t> child_codes_;
  Vector<uint64_t> used_slots_;  // a bit for each slot
  // By the bit width of a child count: the slot where the last such allocation succeeded.
  std::array<uint32_t, 18> cursors_{};
};

}  // namespace wordfilter::match::double_array
