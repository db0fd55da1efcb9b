// Runs the select, score and resolve stages (pipeline.h) on a scanner's candidates, as they arrive.
//
// Candidates before the watermark are sorted by span and split into clusters: maximal chains of overlapping
// candidates. Each cluster is resolved alone, by precedence, `allow` rows, the choice among the entries of
// one span, and then the overlap policy.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/containers.h"
#include "search/pipeline.h"
#include "search/selector.h"

namespace wordfilter::match {

enum class ResultMode : uint8_t { matches, any_match, all_candidates };

// Works in place: `candidates` holds the results so far, then the open cluster, then the unprocessed
// candidates.
class MatchResolver final : public CandidateSink {
 public:
  explicit MatchResolver(const DictionaryView& view);

  const EntrySelector& selector() const { return selector_; }

  void start(std::string_view text, const MatchOptions& requested, ResultMode mode);
  bool advance_watermark(uint32_t offset) override;
  std::span<const Match> finish();

  // Instead of a scan: selects and resolves `run`, whose candidates have one span, without scoring them.
  std::span<const Match> resolve_same_span(std::span<const Match> run);

  // False only if no two results have the same span, and none is a group.
  bool has_shared_spans() const { return has_shared_spans_ || selector_.has_groups(); }
  void release_memory();

  bool needs_only_winners() const override {
    return mode_ == ResultMode::any_match || (mode_ == ResultMode::matches && !options.overlapping);
  }
  bool is_match(const Match& candidate) const override {
    return selector_.is_accepted_unchanged(candidate) || evaluate_alone(candidate) == MatchStatus::kept;
  }
  bool is_allow_entry(const Match& candidate) const override {
    return !selector_.is_accepted_unchanged(candidate) && evaluate_alone(candidate) == MatchStatus::allow_row;
  }
  bool is_visible(const Match& candidate) const override {
    return selector_.is_accepted_unchanged(candidate) || evaluate_alone(candidate) != MatchStatus::hidden;
  }
  void resolve_overlaps(Vector<Match>& matches) const override;

 private:
  MatchStatus evaluate_alone(const Match& candidate) const;
  MatchStatus score_candidate(const Match& candidate);
  bool try_accept_all(uint32_t offset);
  void select_and_score(std::size_t first, uint32_t offset);
  void resolve_before(uint32_t offset);

  // Precondition: `cluster` is sorted by span.
  void resolve_cluster(std::span<Match> cluster, uint32_t cluster_end);
  static void select_longest_in_small_cluster(std::span<Match> cluster);
  void select_longest(std::span<Match> cluster, uint32_t cluster_end);

  const Settings& settings_;
  // The const methods that a scanner calls change only caches and buffers.
  mutable EntrySelector selector_;
  mutable Vector<Match> buffer_;
  mutable std::unique_ptr<MatchResolver> nested_resolver_;  // for resolve_overlaps

  Scorers scorers_;
  OverlapPolicy overlap_policy_;
  bool has_only_simple_rows_;

  std::string_view text_;
  ResultMode mode_ = ResultMode::matches;
  bool has_shared_spans_ = false;

  std::size_t result_count_ = 0;
  // The open cluster, which later candidates may still join.
  std::size_t open_count_ = 0;
  uint32_t open_end_ = 0;

  AlignedBuffer<uint64_t> ranks_;
  AlignedBuffer<char> covered_bytes_;  // 1 for each byte of the cluster that a winner covers
};

}  // namespace wordfilter::match
