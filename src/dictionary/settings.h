// The settings with which a dictionary is registered, and its image built.
#pragma once

#include <cstdint>
#include <optional>

#include "base/containers.h"
#include "text/language/language.h"

namespace wordfilter::match {

enum class Mode : uint8_t { words, profanity, substring };

struct Settings {
  Mode mode = Mode::words;
  bool case_sensitive = false;
  bool include_builtin = false;
  std::optional<Vector<String>> prefixes = {};  // replaces the Arabic and Hebrew defaults
  text::LanguageSet inflect = {};
  bool short_forms = false;

  friend bool operator==(const Settings&, const Settings&) = default;
};

}  // namespace wordfilter::match
