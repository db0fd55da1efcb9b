#include "search/matcher.h"

#include <algorithm>
#include <string>
#include <utility>

#include "base/error.h"
#include "engine/forwarding_sink.h"
#include "search/builtin_images.h"
#include "search/precedence.h"

namespace wordfilter::match {
namespace {

// More rows would take gigabytes before the first one is returned.
constexpr std::size_t kMaxExpandedRows = 50'000'000;
// The rows that share a spelling are sorted once, and cached for later texts.
constexpr std::size_t kMaxCachedSpellings = 1024;

// Collects all candidates of a scan without resolving them, since expanders will add more.
class ScanCollector final : public CandidateCollector {
 public:
  ScanCollector(Scanner& scanner, const MatchResolver& resolver) : scanner_(scanner), sink_(resolver) {}

  void collect(std::string_view text, Vector<Match>& found) override { sink_.collect(scanner_, text, found); }

 private:
  Scanner& scanner_;
  CollectingSink sink_;
};

}  // namespace

Scanner& Matcher::get_scanner(const MatchOptions& options) {
  const Settings& settings = view().base->settings();
  const BuiltinLists lists =
      settings.include_builtin ? select_builtin_lists(options) : BuiltinLists::defaults;
  std::unique_ptr<Scanner>& scanner = scanners_[std::to_underlying(lists)];
  if (scanner == nullptr) [[unlikely]] {
    const auto user_images = resolver_.selector().images();
    SmallVector<const Image*, 3> images(user_images.begin(), user_images.end());
    if (settings.include_builtin) images.push_back(&get_builtin_image(settings, lists));
    scanner = create_scan_stage(settings, as_span(images));
  }
  return *scanner;
}

std::span<const Match> Matcher::run_pipeline(std::string_view text, const MatchOptions& options,
                                             ResultMode mode) {
  if (!shared_entries_.empty() &&
      (shared_entries_.size() > kMaxCachedSpellings || !resolver_.selector().is_cache_valid(options))) {
    shared_entries_ = {};
  }
  mode_ = mode;
  if (!expanders_) [[unlikely]]
    expanders_ = create_expanders(view().base->settings());
  if (std::ranges::any_of(*expanders_, [&](const auto& expander) { return expander->is_enabled(options); }))
    return run_with_expanders(text, options);
  resolver_.start(text, options, mode);
  get_scanner(options).scan(text, resolver_);
  return resolver_.finish();
}

std::span<const Match> Matcher::run_with_expanders(std::string_view text, const MatchOptions& options) {
  // Derived matches must stay out of `allow` rows, so expanders need the dropped candidates too.
  resolver_.start(text, options, ResultMode::all_candidates);
  ScanCollector collector(get_scanner(options), resolver_);
  collector.collect(text, resolver_.candidates);
  for (const auto& expander : *expanders_) {
    if (expander->is_enabled(options))
      expander->add_candidates(text, options, collector, resolver_.candidates);
  }

  std::span<const Match> resolved = resolver_.finish();
  if (resolved.empty()) return resolved;
  derived_.clear();
  for (const auto& expander : *expanders_) {
    if (!expander->is_enabled(options)) continue;
    const std::size_t sorted_count = derived_.size();
    expander->derive_matches(text, resolved, derived_);
    std::ranges::inplace_merge(derived_, derived_.nth(sorted_count), {}, get_span_key);
  }
  while (!resolved.empty() && resolved.back().begin >= text.size())
    resolved = resolved.first(resolved.size() - 1);
  if (derived_.empty() && std::ranges::all_of(resolved, is_kept)) return resolved;

  merged_.clear();
  merged_.reserve(resolved.size() + derived_.size());
  std::span<const Match> derived = as_span(derived_);
  for (std::size_t step = 0; !resolved.empty() || !derived.empty(); poll_interrupts(step++)) {
    const bool is_derived = resolved.empty() || (!derived.empty() && get_span_key(derived.front()) <
                                                                         get_span_key(resolved.front()));
    std::span<const Match>& source = is_derived ? derived : resolved;
    if (mode_ == ResultMode::all_candidates || is_kept(source.front())) append(merged_, source.front());
    source = source.subspan(1);
  }
  return as_span(merged_);
}

std::span<const Match> Matcher::find_spans(std::string_view text, const MatchOptions& options) {
  resolved_ = run_pipeline(text, options, ResultMode::matches);
  if (!resolver_.has_shared_spans()) return resolved_;
  results_.clear();
  for (std::size_t first = 0; first < resolved_.size();) {
    const std::span<const Match> run = get_same_span_run(resolved_, first);
    first += run.size();
    poll_interrupts(results_.size());
    append(results_, run.front());
    results_.back().is_group |= run.size() > 1;
  }
  return as_span(results_);
}

std::span<const EntryRef> Matcher::get_shared_entries(const Match& match) {
  const auto first = std::ranges::lower_bound(resolved_, get_span_key(match), {}, get_span_key);
  const std::span<const Match> run = get_same_span_run(resolved_, first - resolved_.begin());
  String addresses;
  for (const Match& member : run)
    addresses.append(reinterpret_cast<const char*>(&member.entry), sizeof member.entry);

  Vector<EntryRef>& entries = shared_entries_[addresses];
  if (entries.empty()) {
    Vector<Match> rows;
    append_rows(run, rows);
    entries.reserve(rows.size());
    for (const Match& row : rows) {
      if (is_kept(row)) entries.push_back(row.entry);
    }
  }
  return as_span(entries);
}

// Appends `run`, whose matches have one span, with each group replaced by its rows.
void Matcher::append_rows(std::span<const Match> run, Vector<Match>& rows) const {
  const std::size_t first = rows.size();
  for (Match match : run) {
    const auto entries = match.is_group ? resolver_.selector().get_group_entries(match)
                                        : std::span<const EntryRef>(&match.entry, 1);
    match.is_group = false;
    for (const EntryRef entry : entries) {
      poll_interrupts(rows.size());
      match.entry = entry;
      append(rows, match);
    }
  }
  if (rows.size() - first > 1) choose_entries(as_span(rows).subspan(first));
}

std::span<const Match> Matcher::expand_groups(std::span<const Match> matches) {
  std::size_t count = 0;
  for (const Match& match : matches)
    count += match.is_group ? resolver_.selector().get_group_entries(match).size() : 1;
  if (count > kMaxExpandedRows) {
    throw Error(
        ErrorKind::limit_exceeded, "too many matches",
        "The text has " + std::to_string(count) + " matches, counting each key that shares a spelling.",
        "Match it in parts, or ask only for the keys.");
  }

  results_.clear();
  results_.reserve(count);
  for (std::size_t first = 0; first < matches.size();) {
    const std::span<const Match> run = get_same_span_run(matches, first);
    first += run.size();
    append_rows(run, results_);
    while (mode_ == ResultMode::matches && !is_kept(results_.back())) results_.pop_back();
  }
  return as_span(results_);
}

void Matcher::release_memory() {
  scanners_ = {};
  expanders_.reset();
  resolver_.release_memory();
  resolved_ = {};
  for (Vector<Match>* buffer : {&derived_, &merged_, &results_}) *buffer = Vector<Match>();
  shared_entries_ = {};
}

}  // namespace wordfilter::match
