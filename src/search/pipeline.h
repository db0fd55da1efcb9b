// The stages from a text to its matches, and which of them a dictionary's settings enable.
//
//   1. scan     an engine finds candidates; each Expander may add more
//   2. select   each candidate is replaced with the rows that the call sees (selector.h)
//   3. score    each Scorer may drop a candidate, by the text around it
//   4. resolve  precedence, `allow` rows and the OverlapPolicy choose the matches (resolver.h)
//   5. derive   each Expander may add matches that follow from those
//
// The order matters: a long name that is hidden or dropped must reveal the shorter one inside it. Without
// expanders, stages 2 to 4 run after each window of the scan, so memory is bounded and a call can stop early.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "dictionary/image.h"
#include "engine/engine.h"

namespace wordfilter::match {

class Scorer {
 public:
  virtual ~Scorer() = default;
  virtual void start(std::string_view text, const MatchOptions& options) = 0;
  // Returns MatchStatus::kept, or the reason to drop `candidate`. Candidates come roughly in text order.
  virtual MatchStatus evaluate(const Match& candidate) = 0;
};

// Runs the scan stage on any text, such as a rewritten one.
class CandidateCollector {
 public:
  // Replaces the contents of `candidates`.
  virtual void collect(std::string_view text, Vector<Match>& candidates) = 0;

 protected:
  ~CandidateCollector() = default;
};

// Finds matches that no single scan of the text can.
class Expander {
 public:
  virtual ~Expander() = default;
  virtual bool is_enabled(const MatchOptions& options) const = 0;
  // Appends to `candidates`. One that begins at or after text.size() is resolved, but never returned.
  virtual void add_candidates(std::string_view text, const MatchOptions& options,
                              CandidateCollector& collector, Vector<Match>& candidates) = 0;
  // `resolved` has every candidate with its status, sorted by span. Appends to `derived` in the same order.
  virtual void derive_matches(std::string_view text, std::span<const Match> resolved,
                              Vector<Match>& derived) = 0;
};

enum class OverlapPolicy : uint8_t {
  longest,           // by folded length, then without a prefix, then leftmost
  leftmost_longest,  // as in aho-corasick
};

using Scorers = SmallVector<std::unique_ptr<Scorer>, 1>;
using Expanders = SmallVector<std::unique_ptr<Expander>, 1>;

// `images` are in the order of Match::layer.
std::unique_ptr<Scanner> create_scan_stage(const Settings& settings, std::span<const Image* const> images);
Expanders create_expanders(const Settings& settings);
Scorers create_scorers(const Settings& settings);
OverlapPolicy get_overlap_policy(const Settings& settings);

// Whether the scan stage reads SectionTag::identifier_prefilter.
inline bool needs_identifier_prefilter(const Settings& settings) { return settings.mode == Mode::profanity; }

}  // namespace wordfilter::match
