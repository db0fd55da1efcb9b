// The index of `profanity` mode. Its sections are the entry store, a header, the four tables of the
// SkeletonFilter and the trie's nodes.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "dictionary/entry_store.h"
#include "engine/engine.h"
#include "engine/profanity/skeleton_filter.h"
#include "engine/profanity/trie.h"

namespace wordfilter::match::profanity {

struct IndexView {
  // Precondition: `index` is aligned to 8 bytes.
  explicit IndexView(Index index);

  // Initialized first, from the leading sections.
  EntryStore entries;
  const FilterTables* tables;
  SkeletonFilter filter;
  Trie trie;
  uint32_t user_entries_size;  // in bytes; 0 for the built-in lists
  bool has_foreign_letters;
  bool has_prefixes;

  bool has_user_entries() const { return user_entries_size > 0; }
};

// The entries of `index`, which is layer `layer` of its scanner, that the call behind `sink` can see.
// Returns nullopt if no entry is hidden.
std::optional<Vector<EntryRef>> list_visible_entries(const IndexView& index, std::size_t layer,
                                                     const CandidateSink& sink);

// Builds a trie of just `entries`, which belong to `index`. The result points into `nodes`.
Trie build_partial_trie(const IndexView& index, std::span<const EntryRef> entries, const Settings& settings,
                        Vector<uint32_t>& nodes);

std::unique_ptr<IndexBuilder> create_index_builder(const Settings& settings);

}  // namespace wordfilter::match::profanity
