// The entries of one index, as a trie of their symbols.
//
// The nodes are one array of 32-bit words. Most have a single child, which follows at once:
//
//     head                                  the node's symbol, and the flags below
//     size, endings                         if entries end here; the size counts both, in words
//     letters, count, offsets, symbols      if it has several children: a to z, then `count` others in order
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <span>

#include "base/containers.h"
#include "dictionary/entry.h"
#include "engine/profanity/pattern.h"

namespace wordfilter::match::profanity {

// std::popcount is a library call on the baseline of x86-64.
constexpr unsigned count_letters(LetterSet letters) {
  letters -= letters >> 1 & 0x55555555;
  letters = (letters & 0x33333333) + (letters >> 2 & 0x33333333);
  return ((letters + (letters >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
}

// An entry that ends at a node. The outputs of one node are contiguous, in insertion order.
struct TrieOutput {
  uint32_t entry;      // an offset into the packed entries
  uint32_t size : 10;  // of its pattern
  uint32_t non_ascii_count : 9;
  uint32_t affixes : 7;
  uint32_t open_end : 1;
  uint32_t has_diacritics : 1;
  uint32_t katakana : 1;
  uint32_t is_transliterated : 1;
  uint32_t is_builtin_allow : 1;  // a built-in `allow` entry
  uint32_t last : 1;
};

class Node {
 public:
  static constexpr uint32_t kEnds = 1U << 31, kOneChild = 1U << 30, kChildren = 1U << 29;

  Node() = default;
  explicit Node(const uint32_t* head) : head_(head) {}

  explicit operator bool() const { return head_ != nullptr; }
  friend bool operator==(Node, Node) = default;

  char32_t symbol() const { return *head_ & (2 * kUpperCaseFlag - 1); }
  bool has_outputs() const { return has(kEnds); }
  const TrieOutput* outputs() const { return reinterpret_cast<const TrieOutput*>(head_ + 2); }

  // The letters a to z that have a child.
  LetterSet get_child_letters() const {
    return has(kChildren) ? body()[0] : has(kOneChild) ? get_letter_bit(Node(body()).symbol()) : 0;
  }
  // Precondition: `letter` is one bit of get_child_letters().
  Node get_letter_child(LetterSet letter) const {
    assert(std::has_single_bit(letter) && (get_child_letters() & letter) != 0);
    return has(kChildren) ? get_child(count_letters(body()[0] & (letter - 1))) : Node(body());
  }

  bool has_other_children() const {
    return has(kChildren) ? body()[1] != 0 : has(kOneChild) && get_child_letters() == 0;
  }

  // Precondition: has_other_children().
  bool has_only_letters_and_separator() const {
    return has(kChildren) ? body()[1] == 1 && other_symbols()[0] == kWordSeparator
                          : Node(body()).symbol() == kWordSeparator;
  }

  // Returns a null node if there is no such child. Precondition: `symbol` is not in a to z.
  Node find_other_child(char32_t symbol) const {
    if (!has(kChildren)) return has(kOneChild) && Node(body()).symbol() == symbol ? Node(body()) : Node();
    const std::span<const uint32_t> symbols = other_symbols();
    const std::size_t index = find_lower_bound(symbols, symbol);
    return index < symbols.size() && symbols[index] == symbol ? get_child(count_letters(body()[0]) + index)
                                                              : Node();
  }

  // Visits the children other than a to z whose symbols are in [first, limit).
  template <class Visit>
  void for_each_other_child(char32_t first, char32_t limit, Visit visit) const {
    if (has(kChildren)) {
      const std::span<const uint32_t> symbols = other_symbols();
      for (std::size_t index = find_lower_bound(symbols, first);
           index < symbols.size() && symbols[index] < limit; ++index)
        visit(get_child(count_letters(body()[0]) + index));
    } else if (has_other_children() && Node(body()).symbol() - first < limit - first) {
      visit(Node(body()));
    }
  }

 private:
  // A branch-free lower bound, since the root of a Chinese dictionary has thousands of children.
  static std::size_t find_lower_bound(std::span<const uint32_t> symbols, char32_t symbol) {
    if (symbols.empty() || symbol <= symbols.front()) return 0;
    std::size_t below = 0;
    for (std::size_t size = symbols.size(); size > 1; size -= size / 2)
      below += symbols[below + size / 2] < symbol ? size / 2 : 0;
    return below + 1;
  }

  bool has(uint32_t flag) const { return (*head_ & flag) != 0; }
  const uint32_t* body() const { return head_ + 1 + (has(kEnds) ? head_[1] : 0); }
  Node get_child(std::size_t index) const { return Node(head_ + body()[2 + index]); }
  std::span<const uint32_t> other_symbols() const {
    return {body() + 2 + count_letters(body()[0]) + body()[1], body()[1]};
  }

  const uint32_t* head_ = nullptr;
};

struct Trie {
  Node word_root;  // of the entries that begin where a word does
  Node open_root;  // of those that begin with a wildcard
  const char* entries;
};

class TrieBuilder {
 public:
  // `entry` is an offset into the packed entries.
  void add(const Pattern& pattern, uint32_t entry, bool is_builtin_allow);
  // Fills the members below. The word root is the first node.
  void finish();

  Vector<uint32_t> nodes;
  uint32_t open_root = 0;

 private:
  struct Item {
    uint32_t rank;  // of its symbol at the current depth
    uint32_t symbols;
    TrieOutput output;
  };
  // A node that has not been written yet, with the patterns below it.
  struct PendingNode {
    char32_t symbol;
    uint32_t depth;
    std::span<Item> items;
    uint32_t parent;
    uint32_t link;  // the index of the parent's offset to this node, or 0
  };

  void sort_by_rank(std::span<Item> items);
  void write_node(const PendingNode& node, Vector<PendingNode>& pending);

  Vector<Item> items_[2];  // without a wildcard at the start, and with one
  Vector<Item> sort_buffer_;
  Vector<uint32_t> ranks_;  // the ranks of each pattern, followed by kEndRank
};

// Throws if the size is beyond what an index can address.
uint32_t to_checked_offset(std::size_t size);

}  // namespace wordfilter::match::profanity
