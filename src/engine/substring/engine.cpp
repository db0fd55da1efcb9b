// The engine of `substring` mode, which matches terms anywhere in a text, folding only case.
//
// The index is a double-array trie of the folded terms. The text is folded a window at a time, so that the
// buffers stay in the cache, and index/trie_walk.h finds the longest key at each position. A key is the whole
// spelling of its entries, so hits need no verification.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "dictionary/entry_store.h"
#include "engine/engine.h"
#include "engine/scope_partitions.h"
#include "index/double_array_trie.h"
#include "index/trie_walk.h"
#include "text/fold.h"
#include "text/folded_text.h"
#include "text/utf8.h"

namespace wordfilter::match::substring {

namespace {

using double_array::KeyPrefix;
using double_array::Trie;
using double_array::WalkResult;

text::Folding get_folding(const Settings& settings) {
  return settings.case_sensitive ? text::Folding::none : text::Folding::case_only;
}

struct Header {
  // Whether any entry is an `allow` row or built in, and so affects other entries' matches.
  uint32_t has_overrides;
};

struct SubstringIndex {
  explicit SubstringIndex(Index sections)
      : header(read_section<Header>(sections)[0]), trie(sections), entries(sections) {}

  Header header;
  Trie trie;
  EntryStore entries;
};

class Builder final : public PartitionBuilder {
 public:
  explicit Builder(const Settings& settings) : folding_(get_folding(settings)) {}

  std::optional<uint32_t> hash_term_start(std::string_view term) override;
  bool add(const Entry& entry) override;
  void write(Vector<char>& image) override;

 private:
  text::Folding folding_;
  text::FoldedText term_;

  Header header_{};
  double_array::TrieBuilder trie_;
  EntryStoreBuilder entries_;
};

std::optional<uint32_t> Builder::hash_term_start(std::string_view term) {
  term_.assign(term, folding_);
  return KeyPrefix::hash_symbols(term_.view(0, std::min<std::size_t>(term_.size(), 2)));
}

bool Builder::add(const Entry& entry) {
  term_.assign(entry.term, folding_);
  if (entry.allow || entry.builtin) header_.has_overrides = 1;
  trie_.add(term_.view(0, term_.size()), entries_.add(entry), true);
  return true;
}

void Builder::write(Vector<char>& image) {
  trie_.build(entries_);
  image.reserve(image.size() + get_section_size<Header>(1) + trie_.bytes() + entries_.bytes());
  append_section<Header>(image, 1)[0] = header_;
  trie_.write(image);
  entries_.write(image);
}

class SubstringScanner final : public Scanner {
 public:
  SubstringScanner(const Settings& settings, std::span<const Index> layers);

  void scan(std::string_view text, CandidateSink& sink) override;

 private:
  void load_indexes();
  void scan_window(std::size_t first, std::size_t count, CandidateSink& sink);
  void emit_leftmost_longest(const WalkResult& walk_result, std::size_t first, CandidateSink& sink);
  void emit_keys(std::size_t start, CandidateSink& sink);
  uint32_t skip_combining_marks(std::size_t end) const;

  text::Folding folding_;
  IndexSelector selector_;
  SmallVector<Trie, IndexSelector::kMaxIndexCount> tries_;
  SmallVector<EntryStore, IndexSelector::kMaxIndexCount> entries_;
  std::size_t max_key_length_ = 0;
  bool has_overrides_ = false;

  std::string_view text_;
  text::FoldedText window_;
  double_array::TrieWalker walker_;
  uint32_t winner_end_ = 0;  // the end of the last winner
};

SubstringScanner::SubstringScanner(const Settings& settings, std::span<const Index> layers)
    : folding_(get_folding(settings)), selector_(layers) {
  load_indexes();
}

void SubstringScanner::load_indexes() {
  tries_.clear();
  entries_.clear();
  max_key_length_ = 0;
  has_overrides_ = false;
  for (const IndexSelector::LayerIndex& selected : selector_.indexes()) {
    const SubstringIndex index(selected.index);
    tries_.push_back(index.trie);
    entries_.push_back(index.entries);
    max_key_length_ = std::max<std::size_t>(max_key_length_, index.trie.header.max_key_length);
    has_overrides_ |= index.header.has_overrides != 0;
  }
}

void SubstringScanner::scan(std::string_view text, CandidateSink& sink) {
  if (selector_.select_scope(sink.options.scope)) load_indexes();
  if (max_key_length_ == 0) return;
  text_ = text;
  winner_end_ = 0;
  window_.clear();
  for (std::size_t first = 0;;) {
    if (window_.read_next_chunk(text, folding_)) return scan_window(first, window_.size(), sink);
    poll_interrupts();
    if (window_.size() <= 2 * max_key_length_) continue;
    // A key that starts in the last symbols may continue in the next window, which keeps one more symbol to
    // check its left edge.
    const std::size_t count = window_.size() - max_key_length_;
    scan_window(first, count, sink);
    if (!sink.advance_watermark(window_.offsets()[count])) return;
    first = 1;
    window_.drop_front(count - first);
  }
}

void SubstringScanner::scan_window(std::size_t first, std::size_t count, CandidateSink& sink) {
  const WalkResult walk_result =
      walker_.walk({window_.view(0, window_.size()), count, nullptr}, as_span(tries_));
  if (sink.needs_only_winners() && !has_overrides_) return emit_leftmost_longest(walk_result, first, sink);
  for (std::size_t start = walk_result.find_next(first); start < count;
       start = walk_result.find_next(start + 1))
    emit_keys(start, sink);
}

// In a dense dictionary several keys start at nearly every position. Emitting only the longest, and none that
// starts inside it, saves most of the work.
void SubstringScanner::emit_leftmost_longest(const WalkResult& walk_result_ref, std::size_t first,
                                             CandidateSink& sink) {
  const WalkResult walk_result = walk_result_ref;
  const Trie trie = tries_.front();
  const EntryStore entries = entries_.front();
  const uint32_t* const offsets = window_.offsets();
  const bool is_one_to_one = window_.is_one_to_one();

  for (std::size_t start = walk_result.find_next(first); start < walk_result.count;
       start = walk_result.find_next(start + 1)) {
    if (offsets[start] < winner_end_) continue;
    // Fast path: the key has one entry, which is a match, and no mark or multi-symbol character is at its
    // edges.
    for (uint64_t found_bits = walk_result.load_found_bits(start);
         start < walk_result.count && walk_result.is_only_in_first_trie(start);) {
      const uint32_t size = walk_result.sizes[start];
      const EntryList list = trie.nodes[walk_result.get_slot(start)].entries;
      const uint32_t end = offsets[start + size];
      if ((list & kLinkFlag) != 0) break;
      if (!is_one_to_one && (window_.splits_char(start) || window_.splits_char(start + size) ||
                             skip_combining_marks(end) != end)) {
        break;
      }
      append(sink.candidates, {entries.at(list), offsets[start], end, size, 0, 0, false});
      if (!sink.is_certain_match(entries.at(list)) && !sink.is_match(sink.candidates.back())) {
        sink.candidates.pop_back();
        break;
      }
      winner_end_ = end;
      // `found_bits` was loaded in parallel with `size`, which shortens the dependency chain to the next
      // winner.
      start = size < 32 && (found_bits >> size) != 0 ? start + size + std::countr_zero(found_bits >> size)
                                                     : walk_result.find_next(start + size);
      found_bits = walk_result.load_found_bits(std::min(start, walk_result.count));
    }
    if (start < walk_result.count) emit_keys(start, sink);
  }
}

// Returns `end` moved past the combining marks that follow it, which a match includes.
inline uint32_t SubstringScanner::skip_combining_marks(std::size_t end) const {
  for (std::size_t after = end;
       end < text_.size() && text::is_combining_mark(text::read_next_char(text_, after));)
    end = after;
  return end;
}

void SubstringScanner::emit_keys(std::size_t start, CandidateSink& sink) {
  poll_interrupts(sink.candidates.size());
  if (window_.splits_char(start)) return;
  const uint32_t begin = window_.offsets()[start];
  const bool is_pruning = sink.needs_only_winners() && !has_overrides_;
  for (std::size_t index = 0; index < tries_.size(); ++index) {
    const Trie& trie = tries_[index];
    const uint8_t layer = selector_.indexes()[index].layer;
    if (trie.empty()) continue;
    trie.for_each_prefix_key(window_.view(start, window_.size()), [&](uint32_t size, uint32_t slot) {
      if (window_.splits_char(start + size)) return;
      const uint32_t end = skip_combining_marks(window_.offsets()[start + size]);
      entries_[index].for_each(trie.nodes[slot].entries, [&](EntryRef entry) {
        append(sink.candidates, {entry, begin, end, size, 0, layer, false});
        if (is_pruning && end > winner_end_ && sink.is_match(sink.candidates.back())) winner_end_ = end;
      });
    });
  }
}

class SubstringEngine final : public Engine {
  std::unique_ptr<IndexBuilder> create_builder(const Settings& settings) const override {
    return create_partitioned_builder(settings,
                                      [](const Settings& settings) -> std::unique_ptr<PartitionBuilder> {
                                        return std::make_unique<Builder>(settings);
                                      });
  }

  std::unique_ptr<Scanner> create_scanner(const Settings& settings,
                                          std::span<const Index> layers) const override {
    return std::make_unique<SubstringScanner>(settings, layers);
  }

  void for_each_entry(Index index, const std::function<void(EntryRef)>& visit) const override {
    const PartitionedIndex partitioned(index);
    SubstringIndex(partitioned.common_index).entries.for_each(visit);
    partitioned.partitioned_entries.for_each(visit);
  }

  String fold_term(const Settings& settings, std::string_view term) const override {
    text::FoldedText folded;
    folded.assign(term, get_folding(settings));
    return text::to_utf8(folded.view(0, folded.size()));
  }
};

}  // namespace

}  // namespace wordfilter::match::substring

namespace wordfilter::match {

const Engine& get_substring_engine() {
  static const substring::SubstringEngine engine;
  return engine;
}

}  // namespace wordfilter::match
