// Sinks for stages that wrap a scanner, or that scan a rewritten text and map its candidates back.
#pragma once

#include <cstdint>
#include <string_view>

#include "engine/engine.h"

namespace wordfilter::match {

// Keeps its own candidates, and forwards a scanner's queries to `target`.
class ForwardingSink : public CandidateSink {
 public:
  explicit ForwardingSink(const CandidateSink& target) : target_(target) { options = target.options; }

  // A candidate that loses among these may win among the target's.
  bool needs_only_winners() const final { return false; }
  bool is_match(const Match& candidate) const final { return target_.is_match(candidate); }
  bool is_allow_entry(const Match& candidate) const final { return target_.is_allow_entry(candidate); }
  bool is_visible(const Match& candidate) const final { return target_.is_visible(candidate); }
  void resolve_overlaps(Vector<Match>& matches) const override { target_.resolve_overlaps(matches); }

 protected:
  ~ForwardingSink() = default;

 private:
  const CandidateSink& target_;
};

// Collects all candidates unresolved, since their offsets may not be those of the target's text.
class CollectingSink : public ForwardingSink {
 public:
  using ForwardingSink::ForwardingSink;

  // Replaces `found` with the candidates in `text`, reusing its capacity.
  void collect(Scanner& scanner, std::string_view text, Vector<Match>& found) {
    found.clear();
    if (text.empty()) return;
    candidates.swap(found);
    scanner.scan(text, *this);
    candidates.swap(found);
  }

  bool advance_watermark(uint32_t /*offset*/) override { return true; }
};

}  // namespace wordfilter::match
