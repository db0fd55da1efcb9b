// The select stage: replaces a candidate with the rows that one call sees, by scope, language, category and
// visibility.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/containers.h"
#include "base/maps.h"
#include "dictionary/view.h"
#include "engine/match.h"

namespace wordfilter::match {

class EntrySelector {
 public:
  explicit EntrySelector(const DictionaryView& view);

  const DictionaryView& view() const { return view_; }

  // The user's images, in the order of Match::layer. The built-in image follows them.
  std::span<const Image* const> images() const { return as_span(images_); }

  // `options` must stay valid until the next call.
  void start(const MatchOptions& options) {
    options_ = &options;
    if (!is_cache_valid(options)) reset_cache();
  }

  // Whether `options` are known to select the same rows as the previous ones.
  bool is_cache_valid(const MatchOptions& options) const {
    return is_cacheable_ && !options.categories && options.invisible == nullptr &&
           options.min_severity == min_severity_ && options.scope == scope_;
  }

  // Whether is_accepted_unchanged holds for every EntryRef::is_simple_row.
  bool accepts_simple_rows() const {
    return options_->min_severity <= kMildSeverity && !options_->categories &&
           options_->invisible == nullptr && view_.hidden == nullptr;
  }

  // The fast path: true if expand_candidate would append just `candidate`.
  bool is_accepted_unchanged(const Match& candidate) const {
    const EntryRef entry = candidate.entry;
    if (entry.allow() || entry.is_group_ref() || entry.severity() < options_->min_severity ||
        !has_category(entry))
      return false;
    if (entry.builtin()) return !has_lemmas_ && has_language(entry.attributes());
    return !view_.hides(entry, images_[candidate.layer], options_->invisible);
  }

  // Appends a match for each visible row of `candidate`, with the status that it would have alone. Many rows
  // that would be resolved alike share one match, with Match::is_group set.
  void expand_candidate(const Match& candidate, Vector<Match>& matches);

  bool has_groups() const { return !representatives_.empty(); }
  // Precondition: expand_candidate set `match.is_group`.
  std::span<const EntryRef> get_group_entries(const Match& match) const {
    return as_span(group_entries_.at(match.entry.begin()));
  }

 private:
  bool has_language(const BuiltinAttributes& attributes) const {
    return !(attributes.languages & options_->languages).empty();
  }
  bool has_category(EntryRef entry) const {
    return options_->categories ? has_requested_category(entry)
                                : (entry.attributes().flags & BuiltinAttributes::kOptIn) == 0;
  }
  bool has_requested_category(EntryRef entry) const;
  bool is_visible(EntryRef row, const Image* image) const;
  MatchStatus evaluate_entry(EntryRef entry) const;
  Match replace_entry(Match match, EntryRef entry) const;

  void expand_builtin(const Match& candidate, Vector<Match>& matches);
  void expand_posting_list(PostingLists::List list, const Match& candidate, Vector<Match>& matches);
  const Vector<EntryRef>& get_group_representatives(PostingLists::List rows, const Image* image);
  void reset_cache();

  DictionaryView view_;
  SmallVector<const Image*, 2> images_;
  bool has_lemmas_ = false;

  const MatchOptions* options_ = nullptr;
  uint32_t scope_hash_ = 0;

  // The groups are cached across texts while the options equal these.
  bool is_cacheable_ = false;
  int min_severity_ = 0;
  std::optional<String> scope_;
  HashMap<const PostingLists::Posting*, Vector<EntryRef>> representatives_;  // by a list's first posting
  HashMap<const char*, Vector<EntryRef>> group_entries_;                     // by a representative's address
};

}  // namespace wordfilter::match
