// The options of one matching call. The caller owns the memory behind the views and pointers.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "dictionary/entry.h"
#include "text/language/language.h"

namespace wordfilter::match {

// In a list of categories, this name selects every category, and the entries without one.
inline constexpr std::string_view kAllCategories = "all";

// Rejects the rows of a dictionary that the caller may not see.
class EntryFilter {
 public:
  virtual bool hides(EntryRef entry) const = 0;

 protected:
  ~EntryFilter() = default;
};

struct MatchOptions {
  int min_severity = kMildSeverity;
  bool overlapping = false;
  // The text is user names, hashtags or slugs, whose words may be run together.
  bool identifier = false;
  // Words may be run together only in the text's hashtags.
  bool hashtags = false;
  // The tenant, with the bytes of Entry::scope. Without one, only shared entries match.
  std::optional<std::string_view> scope = {};
  // The built-in lists that apply.
  text::LanguageSet languages = {text::Language::en};
  // If absent, all of the user's entries match, and the built-in ones that are not opt-in.
  std::optional<std::span<const std::string_view>> categories = {};
  const EntryFilter* invisible = nullptr;
  // For `short_forms`: the full names in the other strings of the same document.
  std::string_view document_names = {};
};

}  // namespace wordfilter::match
