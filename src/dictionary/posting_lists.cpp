#include "dictionary/posting_lists.h"

#include <algorithm>
#include <tuple>

#include "base/interruptible.h"
#include "index/sections.h"

namespace wordfilter::match {
namespace {

// An Image reads these lengths before its caller can verify the body's checksum.
template <class T>
std::span<const T> read_checked_section(std::string_view& rest) {
  if (rest.size() < sizeof(uint64_t) ||
      load<uint64_t>(rest.data()) > (rest.size() - sizeof(uint64_t)) / sizeof(T))
    throw Error(ErrorKind::corrupt_data, "dictionary image is damaged");
  return read_section<T>(rest);
}

}  // namespace

PostingLists::PostingLists(std::string_view section)
    : lemmas_(read_checked_section<Lemma>(section)),
      postings_(read_checked_section<Posting>(section)),
      entries_(read_checked_section<char>(section)) {}

PostingLists::List PostingLists::find_lemma_list(uint32_t lemma_id) const {
  const auto lemma = std::ranges::lower_bound(lemmas_, lemma_id, {}, &Lemma::id);
  return lemma != lemmas_.end() && lemma->id == lemma_id ? get_list(lemma->rows) : List();
}

PostingLists::List PostingLists::filter_by_scope_hash(List list, uint32_t scope_hash) {
  return std::ranges::equal_range(list, scope_hash, {}, &Posting::scope_hash);
}

bool PostingListsBuilder::try_add(const Entry& entry) {
  if (entry.builtin || !(entry.scope || is_frequent(entry.term))) return false;
  // `allow` rows have a list of their own, since an engine matches them by looser rules.
  term_rows_.push_back(pack_row(hash_bytes(entry.term) << 1 | (entry.allow ? 1 : 0), entry));
  return true;
}

// A majority vote in each slot of a table that fits the cache: colliding terms decrement the counter, so a
// frequent term comes to own its slot. A miss is harmless, and costs a scan one candidate for each row.
bool PostingListsBuilder::is_frequent(std::string_view term) {
  constexpr std::size_t kMinTermCount = 16, kSlotCount = 1 << 16;
  constexpr uint16_t kMinFrequentCount = 4, kMaxCount = 1000;
  if (++term_count_ <= kMinTermCount) return false;
  counters_.resize(kSlotCount);
  const uint64_t hash = hash_bytes(term);
  const auto tag = static_cast<uint16_t>(hash >> 32);
  Counter& counter = counters_[hash % kSlotCount];
  if (counter.tag != tag) {
    counter =
        counter.count > 1 ? Counter{counter.tag, static_cast<uint16_t>(counter.count - 1)} : Counter{tag, 1};
    return false;
  }
  counter.count += counter.count < kMaxCount ? 1 : 0;
  return counter.count >= kMinFrequentCount;
}

void PostingListsBuilder::add_to_lemma(uint32_t lemma_id, const Entry& entry) {
  lemma_rows_.push_back(pack_row(lemma_id, entry));
}

PostingListsBuilder::Row PostingListsBuilder::pack_row(uint64_t list_key, const Entry& entry) {
  if (entries_.size() + EntryRef::get_max_packed_size(entry) > INT32_MAX)
    throw make_dictionary_too_large_error();
  return {list_key,
          {PostingLists::hash_scope(entry.scope), static_cast<uint32_t>(EntryRef::append(entries_, entry))}};
}

void PostingListsBuilder::write(Vector<char>& image,
                                const std::function<void(const Entry&, uint32_t)>& add_group_ref) {
  const auto get_entry = [this](const Row& row) { return EntryRef(&entries_[row.posting.entry_offset]); };
  Vector<PostingLists::Posting> postings;
  postings.reserve(term_rows_.size() + lemma_rows_.size());

  // Sorts `rows` into `postings`, and calls `visit(first_row, range)` for each list.
  const auto build_lists = [&](Vector<Row>& rows, bool is_by_term, const auto& visit) {
    const auto get_term = [&](const Row& row) {
      return is_by_term ? get_entry(row).term() : std::string_view();
    };
    sort_interruptible(rows, [&](const Row& left, const Row& right) {
      if (left.list_key != right.list_key) return left.list_key < right.list_key;
      return std::tuple(get_term(left), left.posting.scope_hash) <
             std::tuple(get_term(right), right.posting.scope_hash);
    });
    for (auto row = rows.begin(); row != rows.end();) {
      const Row& first = *row;
      PostingLists::ListRange range{static_cast<uint32_t>(postings.size()), 0};
      for (; row != rows.end() && row->list_key == first.list_key && get_term(*row) == get_term(first);
           ++row) {
        poll_interrupts(postings.size());
        postings.push_back(row->posting);
        ++range.count;
      }
      visit(first, range);
    }
  };

  Vector<uint32_t> scope_hashes;
  build_lists(term_rows_, true, [&](const Row& first, PostingLists::ListRange range) {
    scope_hashes.clear();
    for (const PostingLists::Posting posting : as_span(postings).subspan(range.first)) {
      if (scope_hashes.empty() || scope_hashes.back() != posting.scope_hash)
        scope_hashes.push_back(posting.scope_hash);
    }
    add_group_ref({.term = get_entry(first).term(),
                   .key = std::string_view(reinterpret_cast<const char*>(&range), sizeof range),
                   .allow = get_entry(first).allow(),
                   .is_group_ref = true,
                   .scope_hashes = as_span(scope_hashes)},
                  range.count);
  });
  Vector<PostingLists::Lemma> lemmas;
  build_lists(lemma_rows_, false, [&](const Row& first, PostingLists::ListRange range) {
    lemmas.push_back({static_cast<uint32_t>(first.list_key), range});
  });

  append_section(image, lemmas);
  append_section(image, postings);
  append_section(image, entries_);
}

}  // namespace wordfilter::match
