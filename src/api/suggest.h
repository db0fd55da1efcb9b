// suggest_terms: completes a prefix. Each image has an index of its entries sorted by folded spelling. A call
// finds the prefix in each index by binary search, and merges the entries that follow.
#pragma once

#include <cstddef>
#include <string_view>

#include "api/dictionary.h"

namespace wordfilter::api {

// An image's entries in the order of their folded spellings. It is flat and pointer-free, so it can be
// shared as the image is, and it is valid only with that image.
Vector<char> build_suggest_index(const match::Image& image);

// Up to `limit` entries whose spelling starts with the folded prefix, in folded order, without `allow` rows
// and the entries that those disable. The indexes are aligned to 8; the second is empty if there is no
// overlay. Of the options, only `scope` and `invisible` apply.
Vector<EntryRef> suggest(const match::DictionaryView& view, std::string_view base_index,
                         std::string_view overlay_index, std::string_view prefix, std::size_t limit,
                         const MatchOptions& options = {});

}  // namespace wordfilter::api
