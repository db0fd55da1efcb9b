#include "search/resolver.h"

#include <algorithm>
#include <cassert>
#include <cstring>

#include "base/error.h"
#include "base/interruptible.h"
#include "search/precedence.h"

namespace wordfilter::match {
namespace {

// The buffers are freed after a text with more candidates than this.
constexpr std::size_t kMaxRetainedCapacity = 1 << 16;

// The low bits of a rank hold the candidate's index in its cluster.
constexpr int kIndexBits = 31;
constexpr uint64_t kIndexMask = (uint64_t{1} << kIndexBits) - 1;

constexpr uint64_t kNoRank = UINT64_MAX;

// Clusters up to this size, which is nearly all, are resolved without sorting.
constexpr std::size_t kMaxSmallClusterSize = 16;

// The lowest rank wins under OverlapPolicy::longest.
uint64_t compute_rank(const Match& match, std::size_t index) {
  return uint64_t{~match.folded_length} << 32 | uint64_t{match.prefixed} << kIndexBits | index;
}

// Scanners append with push_back, whose reallocation of a huge vector could not be interrupted.
void reserve_spare_capacity(Vector<Match>& matches) {
  constexpr std::size_t kSpareCapacity = 1 << 18;
  if (matches.size() >= 4 * kSpareCapacity && matches.capacity() - matches.size() < kSpareCapacity)
    reserve_interruptible(matches, 2 * matches.size());
}

// Each search and layer gives its candidates in order, so a merge or two is usually enough.
void sort_by_span(std::span<Match> matches, Vector<Match>& buffer) {
  constexpr int kMaxMergeCount = 3;
  const auto by_span = [](const Match& left, const Match& right) {
    return get_span_key(left) < get_span_key(right);
  };
  auto middle = std::is_sorted_until(matches.begin(), matches.end(), by_span);
  for (int merge_count = 0; middle != matches.end(); ++merge_count) {
    if (merge_count == kMaxMergeCount || matches.size() > kMaxRetainedCapacity)
      return sort_interruptible(matches, by_span);
    const auto begin = std::upper_bound(matches.begin(), middle, *middle, by_span);
    const auto end = std::is_sorted_until(middle, matches.end(), by_span);
    buffer.assign(begin, end);
    const auto second = buffer.nth(middle - begin);
    middle = std::merge(buffer.begin(), second, second, buffer.end(), begin, by_span);
  }
}

void drop_all(std::span<Match> matches, MatchStatus reason) {
  for (Match& match : matches) drop(match, reason);
}

void apply_allow_rows(std::span<Match> cluster) {
  uint32_t allowed_end = 0;  // of the `allow` rows that begin here or earlier
  std::size_t next_index = 0;
  for (Match& match : cluster) {
    for (; next_index < cluster.size() && cluster[next_index].begin <= match.begin; ++next_index) {
      if (cluster[next_index].status == MatchStatus::allow_row)
        allowed_end = std::max(allowed_end, cluster[next_index].end);
    }
    if (match.end > allowed_end) continue;
    // If the entry is also overridden, `explain` reports the `allow` row.
    if (is_kept(match) || match.status == MatchStatus::overridden) match.status = MatchStatus::allowed;
  }
}

void select_leftmost_longest(std::span<Match> cluster) {
  std::span<Match> leader;
  for (std::size_t first = 0; first < cluster.size();) {
    const std::span<Match> run = get_same_span_run(cluster, first);
    first += run.size();
    if (!is_kept(run.front())) continue;
    if (leader.empty() || run.front().begin >= leader.front().end) {
      leader = run;
    } else {
      drop_all(run.front().begin == leader.front().begin ? std::exchange(leader, run) : run,
               MatchStatus::overlapped);
    }
  }
}

}  // namespace

MatchResolver::MatchResolver(const DictionaryView& view)
    : settings_(view.base->settings()),
      selector_(view),
      scorers_(create_scorers(settings_)),
      overlap_policy_(get_overlap_policy(settings_)),
      has_only_simple_rows_(!settings_.include_builtin &&
                            std::ranges::all_of(selector_.images(), &Image::has_only_simple_rows)) {}

void MatchResolver::start(std::string_view text, const MatchOptions& requested, ResultMode mode) {
  text_ = text;
  options = requested;
  mode_ = mode;
  selector_.start(options);
  accepts_simple_rows_ = selector_.accepts_simple_rows();
  accepts_all_entries_ = accepts_simple_rows_ && has_only_simple_rows_;
  for (const auto& scorer : scorers_) scorer->start(text, options);
  has_shared_spans_ = false;
  result_count_ = open_count_ = 0;
  candidates.clear();
  if (candidates.capacity() > kMaxRetainedCapacity) [[unlikely]]
    release_memory();
}

void MatchResolver::release_memory() {
  candidates = Vector<Match>();
  buffer_ = Vector<Match>();
  nested_resolver_.reset();
  ranks_ = {};
  covered_bytes_ = {};
}

// Returns the status that `candidate` would have if there were no others.
MatchStatus MatchResolver::evaluate_alone(const Match& candidate) const {
  buffer_.clear();
  selector_.expand_candidate(candidate, buffer_);
  if (buffer_.size() > 1) apply_precedence(as_span(buffer_), settings_);
  MatchStatus status = MatchStatus::hidden;
  for (const Match& match : buffer_) {
    if (match.status == MatchStatus::allow_row) return match.status;
    status = std::min(status, match.status);
  }
  return status;
}

void MatchResolver::resolve_overlaps(Vector<Match>& matches) const {
  if (nested_resolver_ == nullptr) nested_resolver_ = std::make_unique<MatchResolver>(selector_.view());
  nested_resolver_->start(text_, options, ResultMode::matches);
  nested_resolver_->options.overlapping = false;
  nested_resolver_->candidates.swap(matches);
  nested_resolver_->finish();
  nested_resolver_->candidates.swap(matches);
}

MatchStatus MatchResolver::score_candidate(const Match& candidate) {
  for (const auto& scorer : scorers_) {
    if (const MatchStatus status = scorer->evaluate(candidate); status != MatchStatus::kept) return status;
  }
  return MatchStatus::kept;
}

// Runs the select and score stages on the candidates from index `first` on that begin before `offset`.
void MatchResolver::select_and_score(std::size_t first, uint32_t offset) {
  const auto is_before_offset = [&](const auto& candidate) {
    return candidate != candidates.end() && candidate->begin < offset;
  };
  auto begin = candidates.nth(first);
  if (accepts_all_entries_ && scorers_.empty()) return;
  for (;
       is_before_offset(begin) && (is_certain_match(begin->entry) || selector_.is_accepted_unchanged(*begin));
       ++begin) {
    if (!scorers_.empty()) begin->status = score_candidate(*begin);
  }
  if (!is_before_offset(begin)) return;

  buffer_.clear();
  auto end = begin;
  for (; is_before_offset(end); ++end) {
    poll_interrupts(end - begin);
    const std::size_t first_new = buffer_.size();
    selector_.expand_candidate(*end, buffer_);
    for (Match& match : as_span(buffer_).subspan(first_new)) {
      if (is_kept(match)) match.status = score_candidate(match.via_lemma ? *end : match);
    }
  }
  candidates.insert(candidates.erase(begin, end), buffer_.begin(), buffer_.end());
}

// The fast path, for new candidates that are sorted, disjoint and certain matches. Those that end by `offset`
// become results. Returns false, and changes nothing, for any others.
bool MatchResolver::try_accept_all(uint32_t offset) {
  if (!accepts_simple_rows_ || open_count_ > 0 || !scorers_.empty()) return false;
  const std::span<const Match> pending = as_span(candidates).subspan(result_count_);
  uint32_t end = 0;
  for (const Match& match : pending) {
    if (match.begin < std::exchange(end, match.end) || !is_certain_match(match.entry)) return false;
  }
  result_count_ = candidates.size();
  for (auto match = pending.rbegin(); match != pending.rend() && match->end > offset; ++match)
    --result_count_;
  return true;
}

bool MatchResolver::advance_watermark(uint32_t offset) {
  if (!try_accept_all(offset)) resolve_before(offset);
  if (offset != kEndOfText) reserve_spare_capacity(candidates);
  return mode_ != ResultMode::any_match || result_count_ == 0;
}

void MatchResolver::resolve_before(uint32_t offset) {
  sort_by_span(as_span(candidates).subspan(result_count_ + open_count_), buffer_);
  select_and_score(result_count_ + open_count_, offset);

  Match* results = candidates.data() + result_count_;
  Match* cluster = results;
  Match* next = cluster + open_count_;
  Match* const last = candidates.data() + candidates.size();
  for (uint32_t cluster_end = open_end_; cluster != last && cluster->begin < offset; cluster = next) {
    if (next == cluster) cluster_end = next++->end;
    for (; next != last && next->begin < std::min(cluster_end, offset); ++next)
      cluster_end = std::max(cluster_end, next->end);
    if (cluster_end > offset) {
      open_end_ = cluster_end;
      break;
    }
    // Most clusters have one candidate.
    if (next - cluster > 1) {
      poll_interrupts();
      resolve_cluster({cluster, next}, cluster_end);
    }
    for (const Match* match = cluster; match != next; ++match) {
      if (!is_kept(*match) && mode_ != ResultMode::all_candidates) continue;
      if (results != match) *results = *match;
      ++results;
    }
  }

  open_count_ = next - cluster;
  result_count_ = results - candidates.data();
  if (results != cluster)
    candidates.erase(candidates.nth(result_count_), candidates.nth(cluster - candidates.data()));
}

std::span<const Match> MatchResolver::finish() {
  if (candidates.size() > result_count_) advance_watermark(kEndOfText);
  return as_span(candidates);
}

std::span<const Match> MatchResolver::resolve_same_span(std::span<const Match> run) {
  candidates.clear();
  for (const Match& candidate : run) selector_.expand_candidate(candidate, candidates);
  if (candidates.size() > 1) resolve_cluster(as_span(candidates), run.front().end);
  return as_span(candidates);
}

void MatchResolver::resolve_cluster(std::span<Match> cluster, uint32_t cluster_end) {
  assert(std::ranges::is_sorted(cluster, {}, get_span_key));
  bool has_allow_row = false;
  bool has_shared_span = false;
  for (std::size_t index = 0; index < cluster.size(); ++index) {
    has_shared_span |= index > 0 && get_span_key(cluster[index - 1]) == get_span_key(cluster[index]);
    has_allow_row |= cluster[index].status == MatchStatus::allow_row;
  }
  has_shared_spans_ |= has_shared_span;
  const auto for_each_shared_span = [&](const auto& choose) {
    for (std::size_t first = 0; has_shared_span && first < cluster.size();) {
      const std::span<Match> run = get_same_span_run(cluster, first);
      first += run.size();
      if (run.size() > 1) choose(run);
    }
  };
  for_each_shared_span([&](std::span<Match> run) { apply_precedence(run, settings_); });
  if (has_allow_row) apply_allow_rows(cluster);
  for_each_shared_span(choose_entries);

  if (options.overlapping || get_span_key(cluster.front()) == get_span_key(cluster.back())) return;
  if (overlap_policy_ == OverlapPolicy::leftmost_longest) return select_leftmost_longest(cluster);
  if (!has_shared_span && cluster.size() <= kMaxSmallClusterSize)
    return select_longest_in_small_cluster(cluster);
  select_longest(cluster, cluster_end);
}

// Keeps the best candidate and eliminates those that it overlaps, until none is left. The inner loop is
// branch-free.
void MatchResolver::select_longest_in_small_cluster(std::span<Match> cluster) {
  uint64_t ranks[kMaxSmallClusterSize];
  uint64_t best = kNoRank;
  for (std::size_t index = 0; index < cluster.size(); ++index) {
    ranks[index] = is_kept(cluster[index]) ? compute_rank(cluster[index], index) : kNoRank;
    best = std::min(best, ranks[index]);
    drop(cluster[index], MatchStatus::overlapped);
  }
  while (best != kNoRank) {
    Match& winner = cluster[std::exchange(best, kNoRank) & kIndexMask];
    winner.status = MatchStatus::kept;
    for (std::size_t index = 0; index < cluster.size(); ++index) {
      const Match& other = cluster[index];
      // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the first loop sets every element
      ranks[index] |=
          -static_cast<uint64_t>(std::max(other.begin, winner.begin) < std::min(other.end, winner.end));
      best = std::min(best, ranks[index]);
    }
  }
}

void MatchResolver::select_longest(std::span<Match> cluster, uint32_t cluster_end) {
  if (cluster.size() > kIndexMask) throw Error(ErrorKind::limit_exceeded, "too many overlapping matches");
  uint64_t* const ranks = ranks_.reserve(cluster.size());
  std::size_t count = 0;
  for (std::size_t first = 0; first < cluster.size(); first += get_same_span_run(cluster, first).size()) {
    const Match& match = cluster[first];
    if (is_kept(match)) ranks[count++] = compute_rank(match, first);
  }
  sort_interruptible(std::span(ranks, count));

  const uint32_t begin = cluster.front().begin;
  char* const covered = covered_bytes_.reserve(cluster_end - begin);
  std::memset(covered, 0, cluster_end - begin);
  for (const uint64_t rank : std::span(ranks, count)) {
    const std::span<Match> run = get_same_span_run(cluster, rank & kIndexMask);
    const std::span<char> bytes(covered + (run.front().begin - begin), run.front().end - run.front().begin);
    if ((bytes.front() | bytes.back()) != 0 || std::memchr(bytes.data(), 1, bytes.size()) != nullptr) {
      drop_all(run, MatchStatus::overlapped);
    } else {
      std::memset(bytes.data(), 1, bytes.size());
    }
  }
}

}  // namespace wordfilter::match
