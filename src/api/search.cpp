#include "api/search.h"

#include <algorithm>

#include "base/error.h"

namespace wordfilter::api {

bool Search::has_match(const Document& document) const {
  bool has_match = false;
  const auto search_string = [&](const DocumentString& string) {
    has_match = dictionary.has_match(VisibleText(string.utf8, options.format()).text(), matching);
    return !has_match;
  };
  if (document.text()) return !search_string(*document.text());
  document.for_each_string(std::cref(search_string));
  return has_match;
}

Vector<Match> Search::remove_matches_in_masks(const StringMatches& found) const {
  Vector<Match> kept;
  for (const Match& match : found.matches) {
    poll_interrupts();
    // An occurrence of the mask contains the match if and only if it lies in this range.
    const std::size_t begin = match.end - std::min<std::size_t>(match.end, ignored_mask.size());
    const std::size_t end = std::max(begin, match.begin + ignored_mask.size());
    if (!found.visible.text().substr(begin, end - begin).contains(ignored_mask)) append(kept, match);
  }
  return kept;
}

// Each string is a paragraph of the result. `offsets` receives the begin of each, and then the total size.
String Search::join_visible_strings(const Document& document, Vector<std::size_t>& offsets) const {
  String joined;
  document.for_each_string([&](const DocumentString& string) {
    append(offsets, joined.size());
    joined.append(VisibleText(string.utf8, options.format()).text()).append(markup::kBlockBreak);
    if (joined.size() >= std::size_t{1} << 30)
      throw Error(ErrorKind::limit_exceeded, "visible text is longer than 1 GB");
    return true;
  });
  offsets.push_back(joined.size());
  return joined;
}

void Search::add_context(const Document& document) {
  if (context_ == nullptr) context_ = std::make_unique<match::DocumentNames>();
  matching.document_names = {};
  if (document.text()) {
    context_->add(
        dictionary.find_spans(VisibleText(document.text()->utf8, options.format()).text(), matching));
  } else {
    Vector<std::size_t> offsets;
    context_->add(dictionary.find_spans(join_visible_strings(document, offsets), matching));
  }
  matching.document_names = context_->names();
}

// Scans the joined strings, and then rescans each string that has a match with only the names found in it.
// Passing all of the document's names to each scan would take quadratic time.
void Search::search_with_short_forms(const Document& document,
                                     const std::function<void(const StringMatches&)>& visit,
                                     VisibleText::Tags tags) const {
  Vector<std::size_t> offsets;
  const String joined = join_visible_strings(document, offsets);
  const auto found = dictionary.find_spans(joined, matching);
  const Vector<Match> joined_matches(found.begin(), found.end());

  std::span<const Match> remaining = as_span(joined_matches);
  auto next_offset = offsets.begin();
  Vector<Match> matches;
  document.for_each_string([&](const DocumentString& string) {
    const std::size_t offset = *next_offset++;
    const std::span<const Match> expected(
        remaining.begin(), std::ranges::lower_bound(remaining, *next_offset, {}, &Match::begin));
    remaining = remaining.subspan(expected.size());
    if (expected.empty()) return !remaining.empty();

    match::DocumentNames string_names;
    string_names.add(expected);
    MatchOptions string_options = matching;
    string_options.document_names = string_names.names();
    const VisibleText visible(string.utf8, options.format(), tags);
    matches.clear();
    for (const Match& match : dictionary.find_spans(visible.text(), string_options)) {
      poll_interrupts(matches.size());
      // The joined text has no match here if another string makes the surname ambiguous.
      const auto overlapping = std::ranges::upper_bound(expected, offset + match.begin, {}, &Match::end);
      if (overlapping != expected.end() && overlapping->begin < offset + match.end) append(matches, match);
    }
    if (!matches.empty()) visit({string, visible, as_span(matches)});
    return true;
  });
}

}  // namespace wordfilter::api
