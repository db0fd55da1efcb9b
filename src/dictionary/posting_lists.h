// Posting lists: the rows that an image stores outside its index, grouped by term and sorted by scope.
//
// Ten thousand tenants may list one word, and two thousand people may share one name. The index then has one
// group reference for the term, whose key locates a posting list, so that a scan pays only for the rows that
// its call can see. The rows whose term is the lemma of built-in words have a posting list for each lemma.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "base/containers.h"
#include "dictionary/entry.h"

namespace wordfilter::match {

// The section holds three arrays (index/sections.h): the lemmas by ID, all postings, and the packed entries.
class PostingLists {
 public:
  struct Posting {
    uint32_t scope_hash;  // the sort key within a list; 0 for a shared row
    uint32_t entry_offset;
  };
  using List = std::span<const Posting>;

  struct ListRange {
    uint32_t first;  // an index into all postings
    uint32_t count;
  };
  struct Lemma {
    uint32_t id;
    ListRange rows;
  };

  static uint32_t hash_scope(std::optional<std::string_view> scope) {
    return scope ? static_cast<uint32_t>(hash_bytes(*scope)) | 1 : 0;
  }

  PostingLists() = default;
  explicit PostingLists(std::string_view section);

  bool has_lemmas() const { return !lemmas_.empty(); }
  List get_term_list(EntryRef group_ref) const { return get_list(load<ListRange>(group_ref.key()->data())); }
  // Returns an empty list if no row's term is this lemma.
  List find_lemma_list(uint32_t lemma_id) const;
  EntryRef get_entry(Posting posting) const { return EntryRef(entries_.data() + posting.entry_offset); }

  // Calls `visit(List)` for the shared rows of `list`, and for its rows with `scope_hash`. Hashes collide, so
  // the caller must still compare scopes.
  template <class Visit>
  static void for_each_scope(List list, uint32_t scope_hash, Visit visit) {
    if (list.empty()) return;
    if (list.front().scope_hash == 0) visit(filter_by_scope_hash(list, 0));
    if (scope_hash != 0) visit(filter_by_scope_hash(list, scope_hash));
  }

 private:
  static List filter_by_scope_hash(List list, uint32_t scope_hash);
  List get_list(ListRange range) const { return postings_.subspan(range.first, range.count); }

  std::span<const Lemma> lemmas_;
  List postings_;
  std::span<const char> entries_;
};

class PostingListsBuilder {
 public:
  // Adds `entry` and returns true if it has a scope or a frequent term. Other entries belong in the index.
  bool try_add(const Entry& entry);
  void add_to_lemma(uint32_t lemma_id, const Entry& entry);

  // Appends the section to `image`, and calls `add_group_ref(entry, row_count)` for each term that was added.
  void write(Vector<char>& image, const std::function<void(const Entry&, uint32_t)>& add_group_ref);

 private:
  struct Row {
    uint64_t list_key;  // the term's hash, or the lemma's ID
    PostingLists::Posting posting;
  };
  struct Counter {
    uint16_t tag;
    uint16_t count;
  };

  bool is_frequent(std::string_view term);
  Row pack_row(uint64_t list_key, const Entry& entry);

  Vector<Row> term_rows_;
  Vector<Row> lemma_rows_;
  Vector<char> entries_;
  Vector<Counter> counters_;
  std::size_t term_count_ = 0;
};

}  // namespace wordfilter::match
