#include "index/double_array_trie.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <numeric>

#include "base/error.h"
#include "base/interruptible.h"

namespace wordfilter::match::double_array {
namespace {

// The two halves of an element of TrieBuilder::order_.
uint32_t get_code(uint64_t sort_key) { return sort_key >> 32; }
uint32_t get_key_index(uint64_t sort_key) { return static_cast<uint32_t>(sort_key); }

Error make_trie_size_error() {
  return {ErrorKind::limit_exceeded, "dictionary is too large", "Its terms exceed the capacity of the index.",
          "Split it into several dictionaries."};
}

}  // namespace

void TrieBuilder::add(text::SymbolView key, uint32_t entry, bool is_exact) {
  assert(!key.empty());
  if (symbols_.size() + key.size() > UINT32_MAX) throw make_trie_size_error();
  keys_.push_back(
      {static_cast<uint32_t>(symbols_.size()), static_cast<uint32_t>(key.size()), entry, is_exact});
  symbols_.insert(symbols_.end(), key.begin(), key.end());
}

void TrieBuilder::build(EntryListBuilder& lists) {
  if (keys_.empty()) return;
  choose_codes();
  const auto [shortest, longest] = std::ranges::minmax_element(keys_, {}, &Key::size);
  header_ = {longest->size, std::min<uint32_t>(shortest->size, KeyPrefix::kMaxLength), 0, 0};
  order_.resize(keys_.size());
  std::iota(order_.begin(), order_.end(), 0);
  header_.prefix_length == 1 ? sort_by_code(as_span(order_), 0) : group_by_prefix();

  // Reserve the first slots for the root's children, and enough of them that no other base is negative.
  nodes_.resize(std::max<std::size_t>(last_code_ + 1, prefixes_.size()));
  if (nodes_.size() >= Node::kNoParent) throw make_trie_size_error();
  cursors_.fill(nodes_.size());
  // Depth first, so that the nodes of a key's unshared suffix are adjacent.
  pending_.push_back({Trie::kRoot, 0, 0, static_cast<uint32_t>(keys_.size()), true});
  for (std::size_t step = 0; !pending_.empty(); ++step) {
    poll_interrupts(step);
    const Subtree subtree = pending_.back();
    pending_.pop_back();
    if (!try_store_tail(subtree)) add_children(subtree, lists);
  }
  keys_ = Vector<Key>();
  symbols_ = Vector<text::Symbol>();
  order_ = Vector<uint64_t>();
}

void TrieBuilder::choose_codes() {
  // The symbols that no key uses share the first page.
  pages_.resize(0x10000 / Alphabet::kPageSize);
  Vector<uint32_t> counts(Alphabet::kPageSize);
  for (std::size_t index = 0; index < symbols_.size(); ++index) {
    poll_interrupts(index);
    uint32_t& page = pages_[symbols_[index] / Alphabet::kPageSize];
    if (page == 0) counts.resize((page = counts.size()) + Alphabet::kPageSize);
    ++counts[page + symbols_[index] % Alphabet::kPageSize];
  }

  Vector<uint64_t> by_count;
  for (std::size_t code_index = 0; code_index < counts.size(); ++code_index) {
    if (counts[code_index] != 0) by_count.push_back(uint64_t{~counts[code_index]} << 32 | code_index);
  }
  if (by_count.size() > UINT16_MAX)
    throw Error(ErrorKind::limit_exceeded, "dictionary has too many characters");
  sort_interruptible(by_count);
  codes_.resize(counts.size());
  for (const uint64_t code_index : by_count) codes_[static_cast<uint32_t>(code_index)] = ++last_code_;
}

// Groups the keys by KeyPrefix. A prefix's slot serves as its code at the root.
void TrieBuilder::group_by_prefix() {
  symbols_.resize(symbols_.size() + KeyPrefix::kMaxLength);
  const auto get_prefix = [&](uint64_t sort_key) {
    return KeyPrefix::read(&symbols_[keys_[get_key_index(sort_key)].begin], header_.prefix_length);
  };
  for (uint64_t& sort_key : order_) {
    poll_interrupts(sort_key);
    sort_key |= uint64_t{KeyPrefix::hash_symbols({&symbols_[keys_[sort_key].begin], header_.prefix_length})}
                << 32;
  }
  sort_interruptible(order_);
  std::size_t group_count = 0;
  for (auto first = order_.begin(), end = first; first != order_.end(); first = end) {
    poll_interrupts(group_count++);
    while (end != order_.end() && get_code(*end) == get_code(*first)) ++end;
    add_to_prefilter({&*first, static_cast<std::size_t>(end - first)});
    if (std::all_of(first + 1, end, [&](uint64_t other) { return get_prefix(other) == get_prefix(*first); }))
      continue;
    sort_interruptible(std::span(&*first, end - first), [&](uint64_t left, uint64_t right) {
      return std::pair(get_prefix(left), left) < std::pair(get_prefix(right), right);
    });
  }

  Vector<KeyPrefix> distinct;
  for (uint64_t& sort_key : order_) {
    poll_interrupts(&sort_key - order_.data());
    if (distinct.empty() || distinct.back() != get_prefix(sort_key)) append(distinct, get_prefix(sort_key));
    sort_key = (distinct.size() - 1) << 32 | get_key_index(sort_key);
  }
  const Vector<uint32_t> slots = choose_slots(as_span(distinct));
  for (uint64_t& sort_key : order_)
    sort_key = uint64_t{slots[get_code(sort_key)]} << 32 | get_key_index(sort_key);
}

Vector<uint32_t> TrieBuilder::choose_slots(std::span<const KeyPrefix> prefixes) {
  Vector<uint64_t> hashes(prefixes.size(), uninitialized);
  while (pilots_.empty()) {
    ++header_.seed;
    std::ranges::transform(prefixes, hashes.begin(),
                           [&](KeyPrefix prefix) { return prefix.hash(header_.seed); });
    pilots_ = PerfectHash::choose_pilots(as_span(hashes));
  }
  header_.prefix_slot_count = PerfectHash::get_slot_count(prefixes.size());
  const PerfectHash perfect_hash{as_span(pilots_), header_.prefix_slot_count};
  prefixes_.resize(1 + header_.prefix_slot_count);
  Vector<uint32_t> slots(prefixes.size(), uninitialized);
  for (std::size_t index = 0; index < prefixes.size(); ++index) {
    poll_interrupts(index);
    prefixes_[slots[index] = 1 + perfect_hash[hashes[index]]] = prefixes[index];
  }
  return slots;
}

// `keys` all have the same prefix hash.
void TrieBuilder::add_to_prefilter(std::span<const uint64_t> keys) {
  const Hash prefix_hash = get_code(keys.front());
  uint32_t added_bits = 0;
  for (const uint64_t sort_key : keys) {
    const Key& key = keys_[get_key_index(sort_key)];
    const uint32_t bits = BloomPrefilter::get_end_bits(
        key.size == header_.prefix_length
            ? prefix_hash
            : extend_hash(prefix_hash, symbols_[key.begin + header_.prefix_length]));
    if ((bits & ~added_bits) != 0) prefilter_.add_bits(prefix_hash, bits);
    added_bits |= bits;
  }
}

// A key that has ended gets code 0.
void TrieBuilder::sort_by_code(std::span<uint64_t> keys, uint32_t depth) const {
  const Alphabet alphabet{pages_.data(), codes_.data()};
  for (uint64_t& sort_key : keys) {
    poll_interrupts(&sort_key - keys.data());
    const Key& key = keys_[get_key_index(sort_key)];
    const uint64_t code = depth < key.size ? alphabet[symbols_[key.begin + depth]] : 0;
    sort_key = code << 32 | get_key_index(sort_key);
  }
  if (!std::is_sorted(keys.begin(), keys.end())) sort_interruptible(keys);
}

// Stores the subtree as a tail, if it is one key with a suffix of suitable length.
bool TrieBuilder::try_store_tail(const Subtree& subtree) {
  // A walk's first two steps do not check for tails, and a tail is compared without polling for interrupts.
  constexpr uint32_t kMinDepth = 3, kMinTailLength = 3, kMaxTailLength = 1024;
  if (subtree.end - subtree.first > 1 || subtree.depth < kMinDepth) return false;
  const Key& key = keys_[get_key_index(order_[subtree.first])];
  const uint32_t size = key.size - subtree.depth;
  if (size < kMinTailLength || size > kMaxTailLength) return false;

  Node& node = nodes_[subtree.slot];
  node.base = tails_.size();
  node.link |= Node::kEndsKey | Node::kHasTail | (subtree.is_exact && key.is_exact != 0 ? Node::kExact : 0);
  node.entries = key.entry;
  append(tails_, size);
  for (const text::Symbol symbol : as_span(symbols_).subspan(key.begin + subtree.depth, size))
    append(tails_, symbol);
  return true;
}

void TrieBuilder::add_children(const Subtree& subtree, EntryListBuilder& lists) {
  const bool is_root = subtree.slot == Trie::kRoot;
  const std::span<uint64_t> keys = as_span(order_).subspan(subtree.first, subtree.end - subtree.first);
  if (!is_root) sort_by_code(keys, subtree.depth);
  child_codes_.clear();
  for (const uint64_t sort_key : keys) {
    if (get_code(sort_key) != (child_codes_.empty() ? 0 : child_codes_.back()))
      append(child_codes_, get_code(sort_key));
  }

  uint32_t base = 0;
  if (!is_root && !child_codes_.empty()) {
    base = allocate_slots(as_span(child_codes_));
    nodes_[subtree.slot].base = base;
    nodes_[subtree.slot].link |= Node::kHasChildren;
  }
  Node& node = nodes_[subtree.slot];
  bool is_exact = subtree.is_exact;
  if (get_code(keys.front()) == 0) {
    const auto ending_keys = keys.first(std::ranges::upper_bound(keys, 0U, {}, get_code) - keys.begin());
    is_exact &= std::ranges::all_of(
        ending_keys, [&](uint64_t sort_key) { return keys_[get_key_index(sort_key)].is_exact != 0; });
    node.link |= Node::kEndsKey | (is_exact ? Node::kExact : 0);
    node.entries = link_entries(ending_keys, lists);
  }

  const uint32_t link = subtree.slot << Node::kFlagBits |
                        (node.has(Node::kEndsKey | Node::kHasShorterKey) ? Node::kHasShorterKey : 0);
  const uint32_t depth = is_root ? header_.prefix_length : subtree.depth + 1;
  // Push the last child first, so that the most frequent one is processed next.
  for (uint32_t end = keys.size(), first = end; end > 0 && get_code(keys[end - 1]) != 0; end = first) {
    const uint32_t code = get_code(keys[end - 1]);
    while (first > 0 && get_code(keys[first - 1]) == code) --first;
    nodes_[base + code].link = link;
    append(pending_, {base + code, depth, subtree.first + first, subtree.first + end, is_exact});
  }
}

// `keys` are in insertion order, so duplicates of an entry are adjacent.
EntryList TrieBuilder::link_entries(std::span<const uint64_t> keys, EntryListBuilder& lists) const {
  uint32_t last = keys_[get_key_index(keys[0])].entry;
  EntryList list = last;
  for (const uint64_t sort_key : keys) {
    const uint32_t entry = keys_[get_key_index(sort_key)].entry;
    if (entry != std::exchange(last, entry)) list = lists.prepend(entry, list);
  }
  return list;
}

// Returns the bits of `used_slots_` for the 64 slots that start at `slot`.
uint64_t TrieBuilder::load_used_bits(std::size_t slot) const {
  return used_slots_[slot / 64] >> slot % 64 | used_slots_[slot / 64 + 1] << 1 << (63 - slot % 64);
}

// Returns a base at which the slots of all `codes` were free, and marks them used. Tests 64 bases at a time.
uint32_t TrieBuilder::allocate_slots(std::span<const uint32_t> codes) {
  assert(std::ranges::is_sorted(codes));
  uint32_t& cursor = cursors_[std::bit_width(codes.size())];
  for (std::size_t base = cursor - codes.front();; base += 64) {
    poll_interrupts(base / 64);
    const std::size_t words = (base + last_code_) / 64 + 3;
    if (used_slots_.size() < words) used_slots_.resize(2 * words);
    uint64_t free_bases = ~uint64_t{0};
    for (auto code = codes.begin(); code != codes.end() && free_bases != 0; ++code)
      free_bases &= ~load_used_bits(base + *code);
    if (free_bases == 0) continue;

    base += std::countr_zero(free_bases);
    if (base + last_code_ >= Node::kNoParent) throw make_trie_size_error();
    for (const uint32_t code : codes) used_slots_[(base + code) / 64] |= uint64_t{1} << (base + code) % 64;
    // `base + code` must be a valid slot for every code.
    if (nodes_.size() <= base + last_code_) nodes_.resize(base + last_code_ + 1);
    cursor = base + codes.front();
    return base;
  }
}

std::size_t TrieBuilder::bytes() const {
  return get_section_size<Trie::Header>(1) + get_section_size<uint32_t>(pages_.size()) +
         get_section_size<uint16_t>(codes_.size()) + get_section_size<Node>(nodes_.size()) +
         get_section_size<text::Symbol>(tails_.size()) + get_section_size<KeyPrefix>(prefixes_.size()) +
         get_section_size<uint16_t>(pilots_.size()) + prefilter_.bytes();
}

void TrieBuilder::write(Vector<char>& image) const {
  append_section<Trie::Header>(image, 1)[0] = header_;
  append_section(image, pages_);
  append_section(image, codes_);
  append_section(image, nodes_);
  append_section(image, tails_);
  append_section(image, prefixes_);
  append_section(image, pilots_);
  prefilter_.write(image);
}

}  // namespace wordfilter::match::double_array
