// find_terms and find_name_ids: the entries behind the matches, in the order of their keys.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "api/search.h"
#include "base/maps.h"

namespace wordfilter::api {

// Orders entries by key, with null keys last as in ORDER BY, and then by term.
struct KeyOrder {
  bool operator()(EntryRef left, EntryRef right) const;

  const Dictionary& dictionary;
};

// Sorts the entries of the matches from one find_spans call. The entries that share a spelling are sorted
// once, however often the text repeats it.
class EntrySorter {
 public:
  explicit EntrySorter(Dictionary& dictionary) : dictionary_(dictionary) {}

  // One entry for each distinct key, in KeyOrder.
  std::span<const EntryRef> get_sorted_entries(const Match& match) {
    const auto entries = dictionary_.get_entries(match);
    return entries.size() == 1 ? entries : sort_entries(entries);
  }

 private:
  std::span<const EntryRef> sort_entries(std::span<const EntryRef> entries);

  Dictionary& dictionary_;
  HashMap<const EntryRef*, Vector<EntryRef>> cache_;
};

// Calls `visit(source_range, entries)` for each match in `text`, in order of begin and then end.
template <class Visit>
void find_terms(const Search& search, const Document& text, Visit&& visit) {
  search.for_each_matched_string(text, [&](const StringMatches& found) {
    EntrySorter sorter(search.dictionary);
    for (const Match& match : found.matches)
      visit(found.visible.get_source_range(get_match_range(match)), sorter.get_sorted_entries(match));
  });
}

using IntegerKeys = SmallVector<int64_t, 32>;

void sort_distinct_keys(IntegerKeys& keys);

// The keys that match in `document`, each converted by `decode_key`, distinct and ascending. Memory is
// proportional to the result, however often the document repeats its names.
template <class DecodeKey>
IntegerKeys find_integer_keys(const Search& search, const Document& document, DecodeKey decode_key) {
  constexpr std::size_t kMinBatchSize = 1024;
  IntegerKeys keys;
  std::size_t size_to_compact = kMinBatchSize;
  // A list of entries that share a spelling is identified by its address within one string, and by its
  // contents across strings.
  HashMap<String, bool> seen_contents;
  search.for_each_matched_string(document, [&](const StringMatches& found) {
    HashMap<const EntryRef*, bool> seen_addresses;
    const auto is_new = [&](std::span<const EntryRef> entries) {
      return seen_addresses.try_emplace(entries.data()).second &&
             (document.text() ||
              seen_contents
                  .try_emplace(String(reinterpret_cast<const char*>(entries.data()), entries.size_bytes()))
                  .second);
    };
    for (const Match& match : found.matches) {
      poll_interrupts(&match - found.matches.data());
      const auto entries = search.dictionary.get_entries(match);
      if (entries.size() > 1 && !is_new(entries)) continue;
      for (const EntryRef entry : entries) {
        if (const auto key = entry.key()) keys.push_back(decode_key(*key));
      }
      if (keys.size() < size_to_compact) continue;
      sort_distinct_keys(keys);
      size_to_compact = 2 * keys.size() + kMinBatchSize;
    }
  });
  if (keys.size() > 1) sort_distinct_keys(keys);
  return keys;
}

}  // namespace wordfilter::api
