// The interface of an engine: it builds an index of entries, and scans texts for candidates with that index.
// All later stages are shared by the engines; see search/pipeline.h.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "base/containers.h"
#include "dictionary/entry.h"
#include "dictionary/options.h"
#include "dictionary/settings.h"
#include "engine/match.h"

namespace wordfilter::match {

// An offset past the end of any text.
inline constexpr uint32_t kEndOfText = UINT32_MAX;

// Receives a scanner's candidates. Only the sink knows which rows the call sees, so a scanner must ask it
// before one candidate suppresses another.
class CandidateSink {
 public:
  // Scanners append every candidate here, in any order.
  Vector<Match> candidates;
  MatchOptions options;

  // Set if the scanner's previous scan belongs to the same call, so that the same rows are visible.
  bool continues_call = false;

  // Promises that no later candidate begins before `offset`. A scanner calls this after each window of a long
  // text, and stops if the result is false.
  virtual bool advance_watermark(uint32_t offset) = 0;

  // If true, a scanner may omit a candidate that is certain to lose an overlap to one for which is_match
  // holds.
  virtual bool needs_only_winners() const = 0;

  // Whether `candidate` would be a match if there were no others.
  virtual bool is_match(const Match& candidate) const = 0;
  // Whether `candidate` is an `allow` row that applies to this call.
  virtual bool is_allow_entry(const Match& candidate) const = 0;
  // False only if the call sees no row behind `candidate`. A scanner may then skip its entry.
  virtual bool is_visible(const Match& /*candidate*/) const { return true; }

  // Resolves overlaps within `matches` and removes the losers. The result is sorted by `begin`.
  virtual void resolve_overlaps(Vector<Match>& matches) const = 0;

  // Fast tests that imply is_match. The first avoids the cache miss of reading an entry.
  bool accepts_all_entries() const { return accepts_all_entries_; }
  bool is_certain_match(EntryRef entry) const {
    return accepts_all_entries_ || (accepts_simple_rows_ && entry.is_simple_row());
  }

 protected:
  ~CandidateSink() = default;

  bool accepts_simple_rows_ = false;  // no row is hidden, and the call filters by no severity or category
  bool accepts_all_entries_ = false;  // in addition, the indexes contain only simple rows
};

// Finds candidates in one or more indexes, which were built with the same settings.
class Scanner {
 public:
  virtual ~Scanner() = default;
  virtual void scan(std::string_view text, CandidateSink& sink) = 0;
};

class IndexBuilder {
 public:
  virtual ~IndexBuilder() = default;
  // The term is trimmed, and has 1 to kMaxEntryLength characters. Returns false, and omits the entry, if it
  // can never match.
  virtual bool add(const Entry& entry) = 0;
  // Appends the index, flat and pointer-free, to `image`, whose size is a multiple of 64.
  virtual void write(Vector<char>& image) = 0;
};

// The bytes that IndexBuilder::write appended, at an address aligned to 8.
using Index = std::string_view;

class Engine {
 public:
  virtual std::unique_ptr<IndexBuilder> create_builder(const Settings& settings) const = 0;
  virtual std::unique_ptr<Scanner> create_scanner(const Settings& settings,
                                                  std::span<const Index> layers) const = 0;
  // Visits each entry once.
  virtual void for_each_entry(Index index, const std::function<void(EntryRef)>& visit) const = 0;
  // Returns the folded spelling of a trimmed term in UTF-8, or an empty string if it can never match. Two
  // terms with one spelling match the same texts.
  virtual String fold_term(const Settings& settings, std::string_view term) const = 0;

 protected:
  ~Engine() = default;
};

// Each is defined in its engine's directory.
const Engine& get_words_engine();
const Engine& get_profanity_engine();
const Engine& get_substring_engine();

inline const Engine& get_engine(Mode mode) {
  switch (mode) {
    case Mode::words:
      return get_words_engine();
    case Mode::profanity:
      return get_profanity_engine();
    case Mode::substring:
      return get_substring_engine();
  }
  std::unreachable();
}

}  // namespace wordfilter::match
