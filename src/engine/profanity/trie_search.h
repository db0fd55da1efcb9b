// Simulates an NFA over the tries along a range of text, as a Pike VM does, following every reading at once.
//
// A thread is a trie node and the record of how the text led there. For each character, a thread advances to
// every child that the character can stand for, and also stays at its node if the character repeats a letter.
// For `a$$s`:
//
//     a        $         $             s
//     (a)  ->  (as)  ->  (ass), (as)  ->  (ass), (as)        and "ass" ends with the word
//
// Threads at the same node merge, so the time is linear in the text and nothing backtracks.
//
// The constant factor depends on the entries: *a*, *aa*, *aaa* ... keep one thread each in a run of a. All
// tenants share one trie, so each call has a budget of steps, about the cost of one pass over the entries.
// A call that exceeds it continues on private tries of just the entries that it can see.
#pragma once

#include <cstdint>
#include <span>

#include "base/maps.h"
#include "engine/profanity/candidate.h"
#include "engine/profanity/index.h"
#include "engine/profanity/text_reader.h"

namespace wordfilter::match::profanity {

class TrieSearch {
 public:
  TrieSearch(std::span<const IndexView> layers, const Settings& settings);

  // Returns to the shared tries, with a new budget.
  void start_call() {
    if (uses_private_tries()) [[unlikely]]
      release_private_tries();
    step_limit_ = step_count_ + step_budget_;
    is_over_budget_ = false;
  }

  // While this holds, `search` stops early and its results are incomplete.
  bool is_over_budget() const { return is_over_budget_; }

  // Until the next call, searches only the entries that `sink` can see, without a budget.
  void drop_hidden_entries(const CandidateSink& sink);
  bool uses_private_tries() const { return !private_layers_.empty(); }

  // Appends the candidates that begin in `range`, and returns its end. In `written` mode a phrase may
  // continue into later segments, which then extend the range.
  uint32_t search(const TextReader& reader, SeparatorMode separator_mode, ByteRange range,
                  Vector<Candidate>& candidates);

  // Set when a candidate's validity depends on the adjacent words.
  bool depends_on_neighbors = false;

 private:
  class Pass;

  // Adds to the call's work, and polls for interrupts. Returns false if that is over budget.
  bool count_steps(std::size_t count) {
    step_count_ += count;
    if (step_count_ >= next_check_) [[unlikely]]
      check_budget();
    return !is_over_budget_;
  }
  void check_budget();
  void release_private_tries();

  std::span<const IndexView> shared_layers_;
  std::span<const IndexView> layers_;  // the shared or the private ones
  bool case_sensitive_;
  text::LanguageSet inflect_;
  Vector<Thread> threads_, next_threads_;

  // A chained hash table of `next_threads_` by node, for when they are too many for a linear search.
  Vector<uint16_t> bucket_heads_, bucket_links_;
  // The index of the longest candidate so far for each layer, entry and begin. It has long candidates only.
  HashMap<uint64_t, std::size_t> long_candidates_;

  uint64_t step_budget_;
  uint64_t step_count_ = 0, next_check_ = 0, step_limit_ = 0;
  bool is_over_budget_ = false;
  Vector<IndexView> private_layers_;
  Vector<Vector<uint32_t>> private_nodes_;
};

}  // namespace wordfilter::match::profanity
