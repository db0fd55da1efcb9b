// The built-in lists as images, which all dictionaries with `include_builtin` share.
#pragma once

#include <algorithm>
#include <span>

#include "dictionary/builtin/lists.h"
#include "dictionary/image.h"
#include "dictionary/options.h"

namespace wordfilter::match {

// Returns the smallest subset that covers the languages and categories of `options`.
inline BuiltinLists select_builtin_lists(const MatchOptions& options) {
  const bool is_english = options.languages == text::LanguageSet{text::Language::en};
  const auto is_opt_in = [](std::string_view name) {
    return name == kAllCategories || is_opt_in_category(name);
  };
  if (options.categories && std::ranges::any_of(*options.categories, is_opt_in))
    return is_english ? BuiltinLists::every_category : BuiltinLists::all;
  return is_english ? BuiltinLists::defaults : BuiltinLists::every_language;
}

// The images for `profanity` mode are part of the library. For other settings, each process builds one once.
const Image& get_builtin_image(const Settings& settings, BuiltinLists lists);

// Returns the words and `allow` entries of all lists, from which the build makes the library's images. A term
// has an entry for each list that contains it, and for each set of cues under which it matches.
std::span<const Entry> get_builtin_entries();

}  // namespace wordfilter::match
