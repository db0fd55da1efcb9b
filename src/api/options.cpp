#include "api/options.h"

#include <algorithm>
#include <string>

#include "base/error.h"
#include "base/interruptible.h"
#include "text/ascii.h"

namespace wordfilter::api {

markup::Format parse_format(std::string_view name) {
  const auto* found = std::ranges::find(markup::kFormatNames, name);
  if (found == markup::kFormatNames.end()) {
    throw Error(ErrorKind::invalid_parameter, "unknown format \"" + std::string(name) + '"', "",
                "Use text, html, markdown or identifier.");
  }
  return static_cast<markup::Format>(found - markup::kFormatNames.begin());
}

text::LanguageSet parse_languages(const Vector<String>& codes, text::LanguageSet known) {
  text::LanguageSet languages;
  for (const String& code : codes) {
    poll_interrupts();
    String lower_case = code;
    for (char& byte : lower_case) byte = static_cast<char>(text::to_ascii_lower(byte));
    const std::optional<text::Language> language = text::find_language(lower_case);
    if (lower_case == "all") {
      languages = known;
    } else if (language && known.contains(*language)) {
      languages.add(*language);
    } else {
      std::string hint = "Use ";
      known.for_each(
          [&](text::Language choice) { hint.append(text::get_language_code(choice)).append(", "); });
      throw Error(ErrorKind::invalid_parameter, "unknown language \"" + std::string(code) + '"', "",
                  hint + "or all.");
    }
  }
  return languages;
}

void check_min_severity(int severity) {
  if (severity >= match::kMildSeverity && severity <= match::kSevereSeverity) return;
  throw Error(ErrorKind::invalid_parameter, "min_severity " + std::to_string(severity) + " is out of range",
              "", "Use 1 (mild), 2 (strong) or 3 (severe).");
}

void Options::set_categories(std::optional<Vector<String>> categories) {
  matching_.categories.reset();
  if (!categories) return;
  categories_ = *std::move(categories);
  category_views_.assign(categories_.begin(), categories_.end());
  matching_.categories = as_span(category_views_);
}

void Options::set_members(std::optional<Vector<String>> members) {
  if (members) sort_interruptible(*members);
  members_ = std::move(members);
}

bool Options::is_member(std::string_view name) const {
  return members_ &&
         std::binary_search(members_->begin(), members_->end(), name, std::less<std::string_view>());
}

}  // namespace wordfilter::api
