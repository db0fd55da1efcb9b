#include "engine/words/unspaced.h"

#include <algorithm>

#include "base/bytes.h"
#include "text/language/orthography.h"

namespace wordfilter::match::words {
namespace {

using double_array::Node;
using text::SymbolKind;

// The folded length of a hit that only the verifier can measure.
constexpr uint32_t kUnknownLength = UINT32_MAX;
// The sink resolves longer hits, since a chain is followed again after each failed hit.
constexpr uint32_t kMaxPrunedLength = 64;

bool is_spaced(SymbolKind kind) { return kind == SymbolKind::letter || kind == SymbolKind::syllable; }

}  // namespace

void UnspacedScanner::set_indexes(std::span<const WordIndex> indexes) {
  indexes_ = indexes;
  tries_.clear();
  max_key_length_ = 0;
  for (const WordIndex& index : indexes) {
    tries_.push_back(index.trie);
    max_key_length_ = std::max<std::size_t>(max_key_length_, index.trie.header.max_key_length);
  }
}

uint32_t UnspacedScanner::scan_window(CandidateSink& sink) {
  // A hit that starts in the last letters may continue in the next window, and the very last letter may
  // compose with what follows.
  const std::size_t overlap = max_key_length_ + text::korean::kMaxEndingLength + 1;
  const bool is_last = letters_.read_next_chunk(text_, 2 * overlap);
  const std::size_t count = is_last ? letters_.size() : letters_.size() - overlap;
  const WalkResult walk_result =
      walker_.walk({letters_.view(), count, letters_.find_word_starts()}, as_span(tries_));

  if (sink.needs_only_winners() && sink.accepts_all_entries()) {
    emit_longest_hits(walk_result, sink.candidates);
  } else {
    for (std::size_t start = walk_result.find_next(first_start_); start < count;)
      start = emit_cluster(walk_result, start, sink.candidates);
  }
  if (is_last) return kEndOfText;

  // The next window keeps one more letter, since a match may begin with an edge symbol after it.
  first_start_ = 1;
  unresolved_end_ -= std::min(unresolved_end_, count - first_start_);
  letters_.drop_front(count - first_start_);
  return letters_.folded().offsets()[0];
}

// In dense text most hits overlap. From the first hit, follow each longer one that starts inside the current
// one. The last hit of this chain wins, and only hits that end before it still matter.
[[gnu::flatten]] void UnspacedScanner::emit_longest_hits(const WalkResult walk_result,
                                                         Vector<Match>& candidates) {
  const uint32_t* const folded_lengths = measure_hits(walk_result);
  const WordIndex& index = indexes_.front();
  for (std::size_t first = walk_result.find_next(first_start_), step = 0; first < walk_result.count;
       poll_interrupts(step++)) {
    std::size_t longest = first;
    uint32_t size = folded_lengths[first];
    for (std::size_t next = first + 1; next - longest < size && size <= walk_result.count - longest; ++next) {
      longest = folded_lengths[next] > size ? next : longest;
      size = std::max(size, folded_lengths[next]);
    }
    if (first < unresolved_end_ || size > walk_result.count - longest) {
      first = emit_cluster(walk_result, first, candidates);
      continue;
    }

    const SymbolRange range = get_range(longest, size);
    uint16_t transforms = 0;
    if (!has_word_edges(range, size, transforms)) {
      shorten_hit(walk_result, longest, size - 1);
      first = walk_result.find_next(first);
    } else if (longest - first >= index.trie.header.prefix_length) {
      for (std::size_t start = first; start < longest; start = walk_result.find_next(start + 1))
        shorten_hit(walk_result, start, longest - start);
      first = walk_result.find_next(first);
    } else {
      Match match = make_match(range, size, transforms);
      index.entries.for_each(index.trie.nodes[walk_result.get_slot(longest)].entries, [&](EntryRef entry) {
        match.entry = entry;
        append(candidates, match);
      });
      first = walk_result.find_next(longest + size);
    }
  }
}

// Returns the folded length of the longest hit at each start. Without a separator, that is its letter count.
// A hit with a separator other than a middle dot cannot match a contiguous entry.
inline uint32_t* UnspacedScanner::measure_hits(const WalkResult& walk_result) {
  uint32_t* const folded_lengths = folded_lengths_.reserve(walk_result.count);
  const uint32_t* const positions = letters_.symbol_indexes();
  std::fill_n(folded_lengths, walk_result.count, 0);
  for_each_set_bit(walk_result.found, walk_result.count, [&](std::size_t start) {
    folded_lengths[start] = kUnknownLength;
    if (!walk_result.is_only_in_first_trie(start) || !walk_result.has(start, Node::kExact) ||
        walk_result.sizes[start] > kMaxPrunedLength)
      return;
    uint32_t size = walk_result.sizes[start];
    if (positions[start + size - 1] - positions[start] == size - 1) {
      folded_lengths[start] = size;
    } else if (!is_split_by_middle_dot(positions[start])) {
      while (positions[start + size - 1] - positions[start] != size - 1) --size;
      shorten_hit(walk_result, start, size);
    }
  });
  return folded_lengths;
}

// Discards the keys at `start` that have more than `max_size` letters.
inline void UnspacedScanner::shorten_hit(const WalkResult& walk_result, std::size_t start,
                                         uint32_t max_size) {
  if (walk_result.sizes[start] > max_size)
    folded_lengths_[start] =
        walk_result.shorten(start, max_size, tries_.front()) ? walk_result.sizes[start] : 0;
}

// Emits every hit from `start` on that overlaps those before it. Returns the next start.
[[gnu::noinline, gnu::flatten]] std::size_t UnspacedScanner::emit_cluster(const WalkResult& walk_result,
                                                                          std::size_t start,
                                                                          Vector<Match>& candidates) {
  do {
    poll_interrupts(candidates.size());
    const std::size_t previous_size = candidates.size();
    if (walk_result.is_only_in_first_trie(start) && !walk_result.has(start, Node::kHasShorterKey)) {
      emit_key(start, walk_result.sizes[start], walk_result.get_slot(start),
               walk_result.has(start, Node::kExact), indexes_.front(), candidates);
    } else {
      emit_each_key(start, candidates);
    }
    if (candidates.size() > previous_size)
      unresolved_end_ = std::max(
          unresolved_end_,
          start + (walk_result.is_only_in_first_trie(start) ? walk_result.sizes[start] : max_key_length_));
    start = walk_result.find_next(start + 1);
  } while (start < std::min(unresolved_end_, walk_result.count));
  return start;
}

[[gnu::noinline]] void UnspacedScanner::emit_each_key(std::size_t start, Vector<Match>& candidates) {
  for (const WordIndex& index : indexes_) {
    const double_array::Trie& trie = index.trie;
    if (trie.empty()) continue;
    trie.for_each_prefix_key(letters_.view().substr(start), [&](uint32_t size, uint32_t slot) {
      emit_key(start, size, slot, trie.nodes[slot].has(Node::kExact), index, candidates);
    });
  }
}

// The rules of Verifier::has_word_edges, for a hit whose last letter is unspaced or Korean.
inline bool UnspacedScanner::ends_word(std::size_t end, std::size_t size, uint16_t& transforms) const {
  const text::FoldedText& folded = letters_.folded();
  const SymbolKind* const kinds = folded.kinds();
  if (kinds[end - 1] == SymbolKind::unspaced)
    return (text::FoldTable(text::Folding::words)[folded.symbols()[end]].flags & text::FoldCell::kMark) ==
               0 ||
           kinds[end] != SymbolKind::unspaced;
  if (!is_spaced(kinds[end])) return true;
  std::size_t word_end = end;
  while (is_spaced(kinds[word_end]) && word_end - end <= text::korean::kMaxEndingLength) ++word_end;
  transforms = TransformFlags::kEnding;
  return text::korean::may_follow_name(folded.view(end, word_end), size);
}

// Whether the first separator after position `begin`, which must exist, is a middle dot.
bool UnspacedScanner::is_split_by_middle_dot(std::size_t begin) const {
  const text::FoldedText& folded = letters_.folded();
  while (folded.kinds()[begin] != SymbolKind::separator) ++begin;
  std::size_t offset = folded.offsets()[begin];
  return text::chinese::is_middle_dot(text::read_next_char(text_, offset));
}

// Whether the hit has a word's edges, as far as they lie in these scripts.
inline bool UnspacedScanner::has_word_edges(SymbolRange range, uint32_t size, uint16_t& transforms) const {
  const text::FoldedText& folded = letters_.folded();
  if (folded.splits_char(range.begin) || folded.splits_char(range.end)) return false;
  if (folded.kinds()[range.begin] == SymbolKind::syllable && is_spaced(folded.kinds()[range.begin - 1]))
    return false;
  return folded.kinds()[range.end - 1] == SymbolKind::letter || ends_word(range.end, size, transforms);
}

// The caller sets `entry` and `layer`.
inline Match UnspacedScanner::make_match(SymbolRange range, uint32_t size, uint16_t transforms) const {
  constexpr uint32_t kTypicalLetterSize = 3;
  const uint32_t* const offsets = letters_.folded().offsets();
  uint32_t end = offsets[range.end];
  if (end - offsets[range.end - 1] != kTypicalLetterSize || !text::is_continuation(text_[end - 2]))
    end = trim_invisible_suffix(text_, end);
  return {{}, offsets[range.begin], end, size, 0, 0, false, false, false, MatchStatus::kept, transforms};
}

// `is_contiguous`: each of the key's entries is letters of one kind, without a separator.
inline void UnspacedScanner::emit_key(std::size_t start, uint32_t size, uint32_t slot, bool is_contiguous,
                                      const WordIndex& index, Vector<Match>& candidates) {
  const SymbolRange range = get_range(start, size);
  const bool has_separator = range.end - range.begin != size;
  uint16_t transforms = 0;
  if ((is_contiguous && has_separator && !is_split_by_middle_dot(range.begin)) ||
      !has_word_edges(range, size, transforms))
    return;

  Match hit = make_match(range, size, transforms);
  hit.layer = index.layer;
  index.entries.for_each(index.trie.nodes[slot].entries, [&](EntryRef entry) {
    hit.entry = entry;
    append(candidates, hit);
    Match& match = candidates.back();
    if (!(has_separator ? cached_verifier_.verify_and_measure(match, get_matched_text(text_, match))
                        : is_contiguous || cached_verifier_.verify(match, text_)))
      candidates.pop_back();
  });
}

}  // namespace wordfilter::match::words
