// The index of `words` mode.
//
// An entry in scripts with spaces is indexed by its words: Bloom filters reject nearly all of a text
// (prefilter.h), and a hash table maps the remaining phrases to entries. An entry with a Chinese, Japanese,
// Thai or Korean letter is indexed by its letters, in a trie.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "dictionary/entry_store.h"
#include "engine/scope_partitions.h"
#include "index/bloom_prefilter.h"
#include "index/double_array_trie.h"

namespace wordfilter::match::words {

// A slot of the hash table, which uses linear probing. It stores no spelling, so a hit may be a false
// positive, which the verifier rejects.
struct Slot {
  // Some entry has edge symbols, so its match may be longer than its words.
  static constexpr uint32_t kMayHaveEdgeSymbols = 1;

  static uint32_t make_tag(Hash hash) { return (hash | 2) & ~kMayHaveEdgeSymbols; }

  bool is_empty() const { return tag == 0; }
  bool has(Hash hash) const { return (tag & ~kMayHaveEdgeSymbols) == make_tag(hash); }

  uint32_t tag;
  EntryList entries;
};

// Returns the slot that has `hash`, or the empty slot that ends its probe sequence.
template <class AnySlot>
AnySlot& find_slot(std::span<AnySlot> slots, Hash hash) {
  std::size_t index = reduce_hash(hash, slots.size());
  while (!slots[index].has(hash) && !slots[index].is_empty())
    index = index + 1 < slots.size() ? index + 1 : 0;
  return slots[index];
}

struct Header {
  static constexpr std::size_t kMaxSmallKeyCount = 2048;

  uint32_t max_word_count;  // of an entry in the table
  // Whether the table has at most kMaxSmallKeyCount keys. Then a first word's element of `word_filter` also
  // has the bits of the first two words, so that one load serves both filters. In a larger index, a frequent
  // first name would saturate its element.
  uint32_t is_small;
};

// The members are in the order of the sections.
struct WordIndex {
  explicit WordIndex(Index sections, uint8_t layer = 0)
      : header(read_section<Header>(sections)[0]),
        word_filter(read_section<uint32_t>(sections)),
        phrase_filter(read_section<uint32_t>(sections)),
        trie(sections),
        slots(read_section<Slot>(sections)),
        entries(sections),
        layer(layer) {}

  Header header;
  BloomPrefilter word_filter;    // entries of one word
  BloomPrefilter phrase_filter;  // entries of two or more words
  double_array::Trie trie;
  std::span<const Slot> slots;
  EntryStore entries;
  uint8_t layer;  // for Match::layer; not stored
};

std::unique_ptr<PartitionBuilder> create_index_builder(const Settings& settings);

}  // namespace wordfilter::match::words
