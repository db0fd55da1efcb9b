#include "engine/profanity/trie.h"

#include <array>
#include <limits>

namespace wordfilter::match::profanity {
namespace {

// Ranks order the symbols like a node's children. The end of a pattern has the lowest.
constexpr uint32_t kEndRank = 0;
constexpr uint32_t kFirstOtherRank = 27;

uint32_t symbol_to_rank(char32_t symbol) {
  return get_letter_bit(symbol) != 0 ? symbol - 'a' + 1 : symbol + kFirstOtherRank;
}
char32_t rank_to_symbol(uint32_t rank) {
  return rank < kFirstOtherRank ? rank - 1 + 'a' : rank - kFirstOtherRank;
}

}  // namespace

uint32_t to_checked_offset(std::size_t size) {
  if (size > std::numeric_limits<int32_t>::max()) throw make_dictionary_too_large_error();
  return static_cast<uint32_t>(size);
}

void TrieBuilder::add(const Pattern& pattern, uint32_t entry, bool is_builtin_allow) {
  const TrieOutput output{.entry = entry,
                          .size = static_cast<uint32_t>(pattern.symbols.size()),
                          .non_ascii_count = std::min<uint32_t>(pattern.non_ascii_count, 511),
                          .affixes = pattern.affixes,
                          .open_end = pattern.open_end,
                          .has_diacritics = pattern.diacritics != 0,
                          .katakana = pattern.katakana,
                          .is_transliterated = pattern.is_transliterated,
                          .is_builtin_allow = is_builtin_allow,
                          .last = false};
  items_[pattern.open_start ? 1 : 0].push_back(
      {.rank = 0, .symbols = to_checked_offset(ranks_.size()), .output = output});
  for (const char32_t symbol : pattern.symbols) append(ranks_, symbol_to_rank(symbol));
  append(ranks_, kEndRank);
}

// A stable sort. Radix sorting the large ranges keeps the whole build linear.
void TrieBuilder::sort_by_rank(std::span<Item> items) {
  constexpr std::size_t kMaxComparisonSortSize = 64;
  if (items.size() <= kMaxComparisonSortSize) {
    std::ranges::sort(items, {}, [](const Item& item) { return uint64_t{item.rank} << 32 | item.symbols; });
    return;
  }
  const uint32_t highest = std::ranges::max(items, {}, &Item::rank).rank;
  for (unsigned shift = 0; highest >> shift != 0; shift += 8) {
    poll_interrupts();
    std::array<uint32_t, 257> starts{};
    for (const Item& item : items) ++starts[(item.rank >> shift & 0xFF) + 1];
    for (std::size_t digit = 1; digit < starts.size(); ++digit) starts[digit] += starts[digit - 1];
    sort_buffer_.assign(items.begin(), items.end());
    for (const Item& item : sort_buffer_) items[starts[item.rank >> shift & 0xFF]++] = item;
  }
}

void TrieBuilder::write_node(const PendingNode& node, Vector<PendingNode>& pending) {
  const uint32_t head = to_checked_offset(nodes.size());
  if (node.link != 0) nodes[node.link] = head - node.parent;
  append(nodes, node.symbol);
  for (Item& item : node.items) item.rank = ranks_[item.symbols + node.depth];
  if (node.items.size() > 1) sort_by_rank(node.items);

  const std::size_t first_child = pending.size();
  LetterSet letters = 0;
  for (auto rest = node.items; !rest.empty();) {
    const uint32_t rank = rest.front().rank;
    const std::span same(rest.begin(),
                         std::ranges::find_if(rest, [&](auto& item) { return item.rank != rank; }));
    rest = rest.subspan(same.size());
    if (rank == kEndRank) {
      nodes[head] |= Node::kEnds;
      append(nodes, to_checked_offset(1 + 2 * same.size()));
      same.back().output.last = true;
      for (const Item& item : same) {
        for (const uint32_t word : std::bit_cast<std::array<uint32_t, 2>>(item.output)) append(nodes, word);
      }
    } else {
      letters |= get_letter_bit(rank_to_symbol(rank));
      append(pending, {rank_to_symbol(rank), node.depth + 1, same, head, 0});
    }
  }

  const std::span<PendingNode> children = as_span(pending).subspan(first_child);
  if (children.size() == 1) nodes[head] |= Node::kOneChild;
  if (children.size() <= 1) return;
  nodes[head] |= Node::kChildren;
  append(nodes, letters);
  append(nodes, children.size() - std::popcount(letters));
  for (PendingNode& child : children) {
    child.link = nodes.size();
    append(nodes, 0);
  }
  for (const PendingNode& child : children.subspan(std::popcount(letters))) append(nodes, child.symbol);
}

void TrieBuilder::finish() {
  for (Vector<Item>& items : items_) {
    open_root = nodes.size();
    Vector<PendingNode> pending{{0, 0, as_span(items), 0, 0}};
    for (std::size_t step = 0; !pending.empty(); poll_interrupts(step++)) {
      const PendingNode node = pending.back();
      pending.pop_back();
      write_node(node, pending);
    }
    items = Vector<Item>();
  }
  ranks_ = Vector<uint32_t>();
}

}  // namespace wordfilter::match::profanity
