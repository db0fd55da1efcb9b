// The entry point for matching: runs the pipeline (pipeline.h) on a text, for a dictionary of any mode.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/maps.h"
#include "dictionary/builtin/lists.h"
#include "search/image_builder.h"
#include "search/resolver.h"

namespace wordfilter::match {

// Cheap to construct, but it reuses its buffers, so keep one between calls. It stays usable after an
// exception. All results are sorted by `begin`, then `end`, and are valid until the next text.
class Matcher {
 public:
  explicit Matcher(const DictionaryView& view) : resolver_(view) {}

  const DictionaryView& view() const { return resolver_.selector().view(); }

  // Returns a match for each key of each winning spelling, the most severe first.
  std::span<const Match> find(std::string_view text, const MatchOptions& options = {}) {
    return expand_if_grouped(run_pipeline(text, options, ResultMode::matches));
  }

  // Returns only the first of those matches for each span, at a cost independent of the number of keys.
  std::span<const Match> find_spans(std::string_view text, const MatchOptions& options = {});

  // Returns an entry for each key of a result of find_spans, the most severe first. If there are several, all
  // matches of the same spelling return the same memory.
  std::span<const EntryRef> get_entries(const Match& match) {
    return match.is_group ? get_shared_entries(match) : std::span(&match.entry, 1);
  }

  // Whether `find` would return a match. Stops at the first one.
  bool has_match(std::string_view text, MatchOptions options = {}) {
    // Every cluster has a winner, so overlaps need not be resolved.
    options.overlapping = true;
    return !run_pipeline(text, options, ResultMode::any_match).empty();
  }

  // Returns every candidate with its status.
  std::span<const Match> explain(std::string_view text, const MatchOptions& options = {}) {
    return expand_if_grouped(run_pipeline(text, options, ResultMode::all_candidates));
  }

  // Frees the buffers, which invalidates the last results.
  void release_memory();

 private:
  std::span<const Match> run_pipeline(std::string_view text, const MatchOptions& options, ResultMode mode);
  std::span<const Match> run_with_expanders(std::string_view text, const MatchOptions& options);
  Scanner& get_scanner(const MatchOptions& options);

  std::span<const Match> expand_if_grouped(std::span<const Match> matches) {
    return resolver_.selector().has_groups() ? expand_groups(matches) : matches;
  }
  std::span<const Match> expand_groups(std::span<const Match> matches);
  void append_rows(std::span<const Match> run, Vector<Match>& rows) const;
  std::span<const EntryRef> get_shared_entries(const Match& match);

  // The stages, of which the scanners and expanders are created on first use.
  std::array<std::unique_ptr<Scanner>, kBuiltinListsCount> scanners_;
  std::optional<Expanders> expanders_;
  MatchResolver resolver_;
  ResultMode mode_ = ResultMode::matches;

  Vector<Match> derived_;
  Vector<Match> merged_;  // the resolved and the derived matches
  std::span<const Match> resolved_;
  Vector<Match> results_;                             // where they differ from the pipeline's
  HashMap<String, Vector<EntryRef>> shared_entries_;  // by the addresses of a span's resolved entries
};

}  // namespace wordfilter::match
