#include "engine/words/spaced.h"

#include <algorithm>
#include <cassert>

namespace wordfilter::match::words {

static_assert(2 * kMaxHashedLength <= text::WordWindow::kMaxExactWordLength, "a key may follow a prefix");

// Overlap pruning is skipped for windows with at most this many hits.
constexpr std::size_t kMaxUnprunedHitCount = 3;
constexpr std::ptrdiff_t kMaxChainLength = 64;

void SpacedScanner::set_indexes(std::span<const WordIndex> indexes) {
  indexes_ = indexes;
  max_word_count_ = nonempty_index_count_ = 0;
  for (const WordIndex& index : indexes) {
    max_word_count_ = std::max<std::size_t>(max_word_count_, index.header.max_word_count);
    nonempty_index_count_ += index.header.max_word_count != 0 ? 1 : 0;
  }
}

[[gnu::flatten]] uint32_t SpacedScanner::scan_window(CandidateSink& sink, bool is_only_scanner) {
  words_.split(text_, next_window_, 2 * max_word_count_);
  // A phrase that starts in the last words may continue in the next window.
  const std::size_t count = words_.reaches_text_end() ? words_.size() : words_.size() - max_word_count_;
  for (const WordIndex& index : indexes_) {
    if (index.header.max_word_count == 0) continue;
    const std::span<const Phrase> phrases = prefilter_.find_phrases(words_, count, index);
    if (phrases.empty()) continue;
    const std::span<Hit> hits = look_up_phrases(phrases, index);
    if (hits.size() > kMaxUnprunedHitCount && is_only_scanner && nonempty_index_count_ == 1 &&
        sink.accepts_all_entries() && sink.needs_only_winners()) {
      emit_longest_hits(hits, words_.get_word_begin(count), index, sink.candidates);
    } else {
      for (const Hit& hit : hits) {
        poll_interrupts(&hit - hits.data());
        emit_hit(hit, index, sink.candidates);
      }
    }
  }
  if (words_.reaches_text_end()) return kEndOfText;
  next_window_ = words_.get_source_offset(words_.get_word_begin(count));
  // A match may begin with an edge symbol before its first word.
  return words_.get_source_offset(words_.get_word_end(count - 1));
}

// Each loop prefetches what the next one reads.
inline std::span<SpacedScanner::Hit> SpacedScanner::look_up_phrases(std::span<const Phrase> phrases,
                                                                    const WordIndex& index) {
  if (index.header.is_small == 0) {
    for (const Phrase& phrase : phrases) prefetch(&index.slots[reduce_hash(phrase.hash, index.slots.size())]);
  }
  Hit* const hits = hits_.reserve(phrases.size());
  Hit* last = hits;
  for (const Phrase& phrase : phrases) {
    const Slot slot = find_slot(index.slots, phrase.hash);
    if (slot.is_empty()) continue;
    index.entries.prefetch(slot.entries);
    // The window may lack letters of a very long word.
    const bool is_length_unknown = (slot.tag & Slot::kMayHaveEdgeSymbols) != 0 ||
                                   phrase.folded_length >= text::WordWindow::kMaxExactWordLength;
    // After a prefix, an Arabic article may have lost a letter that counts towards the length.
    const uint32_t max_folded_length = phrase.folded_length + (words_.follows_letter(phrase.begin) ? 1 : 0);
    *last++ = {slot.entries, phrase.begin, phrase.end, phrase.folded_length,
               is_length_unknown ? UINT32_MAX : max_folded_length};
  }
  return {hits, last};
}

// Emits `hits` without verifying those that must lose an overlap. From the first hit, follow each longer one
// that starts inside the current one: if the last hit of this chain is a candidate, it wins. The next
// window's hits start at `next_window_begin`.
[[gnu::noinline, gnu::flatten]] void SpacedScanner::emit_longest_hits(std::span<Hit> hits,
                                                                      uint32_t next_window_begin,
                                                                      const WordIndex& index,
                                                                      Vector<Match>& candidates) {
  // An upper bound for the ends of the hits that the sink has to resolve.
  uint32_t unresolved_end =
      next_window_ == 0 ? 0 : words_.get_word_end(std::min(max_word_count_, words_.size()) - 1);
  assert(std::ranges::is_sorted(hits, {}, &Hit::begin));
  Hit* const end = hits.data() + hits.size();
  std::size_t step = 0;
  for (Hit* first = hits.data(); first != end; poll_interrupts(step++)) {
    if (first->max_folded_length == 0) {
      ++first;
      continue;
    }
    Hit* longest = first;
    Hit* next = first + 1;
    // The chain is followed again after each failed hit, so its length is bounded.
    const Hit* const limit =
        first + (first->begin < unresolved_end ? 1 : std::min(kMaxChainLength, end - first));
    for (; next != limit && next->begin < longest->end; ++next)
      longest = next->max_folded_length > longest->max_folded_length ? next : longest;

    const std::size_t previous_size = candidates.size();
    const bool is_certain = first->begin >= unresolved_end && next - first < kMaxChainLength &&
                            longest->max_folded_length == longest->folded_length &&
                            longest->end <= next_window_begin;
    if (!is_certain) longest = first;
    if (!emit_hit(*longest, index, candidates)) {
      longest->max_folded_length = 0;
    } else if (!is_certain) {
      unresolved_end = std::max(unresolved_end, first++->end);
    } else {
      // Hits that end before the winner are left for the sink to resolve, and inserted before the winner.
      for (std::size_t insert_index = previous_size; first != longest; ++first) {
        const std::size_t size = candidates.size();
        if (first->end > longest->begin || first->max_folded_length == 0 ||
            !emit_hit(*first, index, candidates))
          continue;
        insert_index = std::rotate(candidates.nth(insert_index), candidates.nth(size), candidates.end()) -
                       candidates.begin();
      }
      first = next;
    }
  }
}

// Returns whether the hit has a candidate.
inline bool SpacedScanner::emit_hit(const Hit& hit, const WordIndex& index, Vector<Match>& candidates) {
  const uint32_t begin = words_.get_source_offset(hit.begin);
  const uint32_t end = trim_invisible_suffix(text_, words_.get_source_offset(hit.end));
  bool has_candidate = false;
  index.entries.for_each(hit.entries, [&](EntryRef entry) {
    append(candidates, {entry, begin, end, hit.folded_length, 0, index.layer, false});
    Match& match = candidates.back();
    if (hit.folded_length < text::WordWindow::kMaxExactWordLength ? cached_verifier_.verify(match, text_)
                                                                  : verifier_.verify(match)) {
      has_candidate = true;
    } else {
      candidates.pop_back();
    }
  });
  return has_candidate;
}

}  // namespace wordfilter::match::words
