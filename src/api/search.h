// Finds the matches in each string of a document: reads the string's markup, and scans its visible text.
//
// No match spans two strings. With `short_forms`, a full name in one string counts for the others; search.cpp
// has that algorithm, for the strings of one document and for the documents of one row.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "api/dictionary.h"
#include "api/document.h"
#include "api/options.h"
#include "markup/visible_text.h"
#include "search/names/document_names.h"

namespace wordfilter::api {

using markup::VisibleText;

// A string with at least one match. The offsets of `matches` refer to the visible text.
struct StringMatches {
  const DocumentString& string;
  const VisibleText& visible;
  std::span<const Match> matches;
};

inline ByteRange get_match_range(const Match& match) { return {match.begin, match.end}; }

// One call's view of a dictionary. Cheap to construct; must not outlive its arguments.
class Search {
 public:
  Search(Dictionary& dictionary, const Options& options, std::optional<std::string_view> scope = {})
      : dictionary(dictionary), options(options), matching(options.matching()) {
    matching.scope = scope;
  }

  // Stops at the first match.
  bool has_match(const Document& document) const;

  // Calls `visit(StringMatches)` for each string that has a match, with the results of find_spans.
  template <class Visit>
  void for_each_matched_string(const Document& document, Visit&& visit,
                               VisibleText::Tags tags = VisibleText::Tags::skip) const {
    const auto visit_matches = [&](StringMatches found) {
      Vector<Match> unmasked;
      if (!ignored_mask.empty()) [[unlikely]] {
        unmasked = remove_matches_in_masks(found);
        found.matches = as_span(unmasked);
      }
      if (!found.matches.empty()) visit(found);
    };
    const auto search_string = [&](const DocumentString& string) {
      const VisibleText visible(string.utf8, options.format(), tags);
      const auto matches = dictionary.find_spans(visible.text(), matching);
      if (!matches.empty()) visit_matches({string, visible, matches});
      return true;
    };
    if (document.text()) return void(search_string(*document.text()));
    if (dictionary.settings().short_forms)
      return search_with_short_forms(document, std::cref(visit_matches), tags);
    document.for_each_string(std::cref(search_string));
  }

  // For `short_forms`: makes the full names in `document` count in every later search, as those in one column
  // of a row do for the other columns.
  void add_context(const Document& document);

  Dictionary& dictionary;
  const Options& options;
  MatchOptions matching;
  // For a text that may be masked already: for_each_matched_string skips matches inside this string.
  std::string_view ignored_mask;

 private:
  Vector<Match> remove_matches_in_masks(const StringMatches& found) const;
  String join_visible_strings(const Document& document, Vector<std::size_t>& offsets) const;
  void search_with_short_forms(const Document& document,
                               const std::function<void(const StringMatches&)>& visit,
                               VisibleText::Tags tags) const;

  std::unique_ptr<match::DocumentNames> context_;
};

}  // namespace wordfilter::api
