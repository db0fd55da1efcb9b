// censor: replaces the visible characters of each match with a mask, and keeps the markup between them.
//
// The mask is escaped for the format. In Markdown that may not suffice, so a result whose markup has changed
// is written again with invisible padding around each mask.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "api/rewriter.h"
#include "api/search.h"

namespace wordfilter::api {

// A mask of one character replaces each visible character of a match after the first `keep`, and at least
// one. Any other mask, also an empty one, replaces those characters once. Line breaks and markup stay.
class Mask {
 public:
  explicit Mask(std::string_view mask, std::size_t keep = 0);

  // The source, masked. `matches` were found in the visible text, without `overlapping`; those that share a
  // span count once.
  std::string_view apply(const VisibleText& visible, std::span<const Match> matches, const Allocate& allocate,
                         bool has_soft_hyphen = true) const;

  // The number of characters that `apply` writes for `match`, before escaping.
  std::size_t count_written_chars(const VisibleText& visible, const Match& match) const;

 private:
  class Writer;

  template <class Visit>
  void for_each_run(const VisibleText& visible, const Match& match, bool is_padded, Visit&& visit) const;

  std::string_view mask_;
  std::size_t mask_length_;
  std::size_t keep_count_;
};

void mask_string(const StringMatches& found, const Mask& mask, DocumentEditor& editor);

// Gives `editor` each string of `document` that has a match, masked.
inline void censor(const Search& search, const Document& document, const Mask& mask, DocumentEditor& editor) {
  search.for_each_matched_string(document,
                                 [&](const StringMatches& found) { mask_string(found, mask, editor); });
}

}  // namespace wordfilter::api
