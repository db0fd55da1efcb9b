// The span that the context rules examine, and their shared helpers.
#pragma once

#include <cstddef>
#include <string_view>

#include "text/ascii.h"

namespace wordfilter::match::context {

using text::to_ascii_lower, text::is_ascii, text::is_ascii_alphanumeric, text::is_ascii_upper,
    text::is_ascii_digit, text::is_ascii_letter, text::is_ascii_lower, text::is_one_of;

struct Hit {
  std::string_view text;  // the whole text
  std::size_t begin;
  std::size_t end;

  std::string_view matched() const { return text.substr(begin, end - begin); }
};

constexpr bool equals_ignoring_case(char left, char right) {
  return to_ascii_lower(left) == to_ascii_lower(right);
}

// Extends `hit` by up to `max_distance` bytes on each side, while `belongs(offset)` holds.
template <class Belongs>
Hit extend_hit(Hit hit, std::size_t max_distance, Belongs belongs) {
  for (std::size_t left = max_distance; left > 0 && hit.begin > 0 && belongs(hit.begin - 1); --left)
    --hit.begin;
  for (std::size_t left = max_distance; left > 0 && hit.end < hit.text.size() && belongs(hit.end); --left)
    ++hit.end;
  return hit;
}

}  // namespace wordfilter::match::context
