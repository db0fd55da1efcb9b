// The options of a search, and their validation. An invalid value throws Error(invalid_parameter) with a
// hint.
#pragma once

#include <optional>
#include <string_view>

#include "base/containers.h"
#include "dictionary/options.h"
#include "markup/format.h"

namespace wordfilter::api {

markup::Format parse_format(std::string_view name);

// `codes` are ISO 639-1 codes of `known` languages in any letter case, or "all".
text::LanguageSet parse_languages(const Vector<String>& codes,
                                  text::LanguageSet known = text::kListedLanguages);

void check_min_severity(int severity);

// Built once for a call site or a trigger, and shared by its searches.
class Options {
 public:
  Options() = default;
  Options(const Options&) = delete;

  void set_format(markup::Format format) {
    format_ = format;
    matching_.identifier = format == markup::Format::identifier;
  }
  void set_min_severity(int severity) {
    check_min_severity(severity);
    matching_.min_severity = severity;
  }
  void set_languages(text::LanguageSet languages) { matching_.languages = languages; }
  void set_categories(std::optional<Vector<String>> categories);
  // Restricts a JSON document to the strings under members of these names, which are in the encoding of its
  // keys.
  void set_members(std::optional<Vector<String>> members);

  markup::Format format() const { return format_; }
  const match::MatchOptions& matching() const { return matching_; }
  bool has_members() const { return members_.has_value(); }
  bool is_member(std::string_view name) const;

 private:
  markup::Format format_ = markup::Format::text;
  match::MatchOptions matching_{.hashtags = true};
  Vector<String> categories_;
  Vector<std::string_view> category_views_;
  std::optional<Vector<String>> members_;  // sorted
};

}  // namespace wordfilter::api
