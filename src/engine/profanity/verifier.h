// Finds every candidate in one segment of a text, and so defines what matches.
//
// It runs the trie search in each SeparatorMode that the segment needs, drops redundant candidates of one
// span, and repeats the search with the winners masked until nothing new is found.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "engine/profanity/trie_search.h"

namespace wordfilter::match::profanity {

class Verifier {
 public:
  Verifier(std::span<const IndexView> layers, const Settings& settings) : search_(layers, settings) {}

  // Returns the candidates that begin in `segment`, valid until the next call. Extends `segment` if a phrase
  // continues past it. If `sink` is null, the result is complete only if is_cacheable().
  std::span<const Candidate> verify(std::string_view text, Segment& segment, const CandidateSink* sink);

  // Whether the last segment would have the same candidates among other words. That holds for later calls
  // too, unless `has_dropped_entries`.
  bool is_cacheable() const {
    return !search_.depends_on_neighbors && !needs_sink_ && !search_.is_over_budget();
  }

  void start_call() { search_.start_call(); }
  // Whether this call has stopped searching the entries that it cannot see.
  bool has_dropped_entries() const { return search_.uses_private_tries(); }

 private:
  void find_candidates(std::string_view text, Segment& segment, const CandidateSink* sink);
  void search_all_modes(const TextReader& reader, Segment& segment);
  DecodedChar search_spaced_run(const TextReader& reader, const DecodedChar& first, uint32_t end);
  bool is_active(const Candidate& candidate);
  bool loses_to_exact_match(const Candidate& allow_candidate, std::span<const Candidate> preferred);
  void drop_redundant_candidates();
  bool mask_winners(std::string_view text, Segment segment, const CandidateSink* sink);

  TrieSearch search_;
  Vector<Candidate> candidates_;
  Vector<Match> winners_;
  Vector<ByteRange> masked_, masked_before_;
  const CandidateSink* sink_ = nullptr;  // of the current segment
  bool needs_sink_ = false;
};

}  // namespace wordfilter::match::profanity
