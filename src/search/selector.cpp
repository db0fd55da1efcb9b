#include "search/selector.h"

#include <algorithm>
#include <tuple>

#include "base/maps.h"

namespace wordfilter::match {

EntrySelector::EntrySelector(const DictionaryView& view) : view_(view) {
  for (const Image* image : {view.base, view.overlay}) {
    if (image == nullptr || image->term_count() == 0) continue;
    images_.push_back(image);
    has_lemmas_ |= image->posting_lists().has_lemmas();
  }
  // A scanner needs at least one index.
  if (images_.empty() && !view.base->settings().include_builtin) images_.push_back(view.base);
}

void EntrySelector::reset_cache() {
  is_cacheable_ = false;  // in case an assignment throws
  if (!group_entries_.empty() || !representatives_.empty()) {
    representatives_ = {};
    group_entries_ = {};
  }
  scope_ = options_->scope;
  scope_hash_ = PostingLists::hash_scope(options_->scope);
  min_severity_ = options_->min_severity;
  is_cacheable_ = !options_->categories && options_->invisible == nullptr;
}

bool EntrySelector::has_requested_category(EntryRef entry) const {
  return std::ranges::any_of(*options_->categories, [&](std::string_view category) {
    return category == kAllCategories || category == entry.category();
  });
}

bool EntrySelector::is_visible(EntryRef row, const Image* image) const {
  const auto scope = row.scope();
  return (!scope || scope == options_->scope) && !view_.hides(row, image, options_->invisible);
}

MatchStatus EntrySelector::evaluate_entry(EntryRef entry) const {
  if (entry.allow()) return MatchStatus::allow_row;
  if (entry.severity() < options_->min_severity) return MatchStatus::below_min_severity;
  return has_category(entry) ? MatchStatus::kept : MatchStatus::other_category;
}

Match EntrySelector::replace_entry(Match match, EntryRef entry) const {
  match.entry = entry;
  match.status = evaluate_entry(entry);
  return match;
}

void EntrySelector::expand_candidate(const Match& candidate, Vector<Match>& matches) {
  if (candidate.entry.builtin()) return expand_builtin(candidate, matches);
  const Image* image = images_[candidate.layer];
  if (candidate.entry.is_group_ref())
    return expand_posting_list(image->posting_lists().get_term_list(candidate.entry), candidate, matches);
  if (is_visible(candidate.entry, image)) append(matches, replace_entry(candidate, candidate.entry));
}

void EntrySelector::expand_builtin(const Match& candidate, Vector<Match>& matches) {
  const EntryRef entry = candidate.entry;
  const BuiltinAttributes attributes = entry.attributes();
  if (!has_language(attributes) || !(entry.allow() || has_category(entry))) return;
  append(matches, replace_entry(candidate, entry));
  if (!has_lemmas_ || attributes.lemma_id == 0 || entry.allow()) return;

  // A user's row for the lemma applies to all of its built-in inflections.
  Match lemma_match = candidate;
  lemma_match.via_lemma = true;
  for (std::size_t layer = 0; layer < images_.size(); ++layer) {
    lemma_match.layer = layer;
    expand_posting_list(images_[layer]->posting_lists().find_lemma_list(attributes.lemma_id), lemma_match,
                        matches);
  }
}

void EntrySelector::expand_posting_list(PostingLists::List list, const Match& candidate,
                                        Vector<Match>& matches) {
  constexpr std::size_t kMinGroupSize = 8;
  const Image* image = images_[candidate.layer];
  PostingLists::for_each_scope(list, scope_hash_, [&](PostingLists::List rows) {
    if (rows.size() >= kMinGroupSize) {
      for (const EntryRef representative : get_group_representatives(rows, image)) {
        append(matches, replace_entry(candidate, representative));
        matches.back().is_group = true;
      }
      return;
    }
    for (const PostingLists::Posting posting : rows) {
      const EntryRef row = image->posting_lists().get_entry(posting);
      if (is_visible(row, image)) append(matches, replace_entry(candidate, row));
    }
  });
}

// Partitions the visible `rows` by (status, severity, has_category), which is all that the resolver reads but
// their keys. Returns the row with the lowest key of each group. Cached until the options change.
const Vector<EntryRef>& EntrySelector::get_group_representatives(PostingLists::List rows,
                                                                 const Image* image) {
  if (const auto cached = representatives_.find(rows.data()); cached != representatives_.end())
    return cached->second;

  FlatMap<std::tuple<MatchStatus, int, bool>, Vector<EntryRef>> groups;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    poll_interrupts(index);
    const EntryRef row = image->posting_lists().get_entry(rows[index]);
    if (is_visible(row, image))
      groups[{evaluate_entry(row), row.severity(), row.category().has_value()}].push_back(row);
  }
  Vector<EntryRef> representatives;
  for (auto& [key, entries] : groups) {
    representatives.push_back(*std::ranges::min_element(entries, {}, &EntryRef::key));
    group_entries_[representatives.back().begin()] = std::move(entries);
  }
  return representatives_[rows.data()] = std::move(representatives);
}

}  // namespace wordfilter::match
