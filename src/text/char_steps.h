// Steps over the characters of a text in either direction, for rules that read the words next to a match.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "text/utf8.h"

namespace wordfilter::text {

enum class Direction : uint8_t { forward, backward };

// Decodes the character next to `offset` in `kDirection`, and moves `offset` past it.
template <Direction kDirection>
[[gnu::always_inline]] inline char32_t step_char(std::string_view text, std::size_t& offset) {
  return kDirection == Direction::forward ? read_next_char(text, offset) : read_previous_char(text, offset);
}

enum class Step : uint8_t { skip, found, stop };

// Moves `offset` towards `limit` over the characters for which `classify(code)` returns Step::skip. Returns
// whether the next one gave Step::found. `limit` may be inside a character. Precondition: limit <=
// text.size().
template <Direction kDirection>
[[gnu::always_inline]] inline bool skip_chars(std::string_view text, std::size_t& offset, std::size_t limit,
                                              const auto& classify) {
  for (std::size_t ahead = offset; kDirection == Direction::forward ? offset < limit : offset > limit;
       offset = ahead) {
    if (const Step step = classify(step_char<kDirection>(text, ahead)); step != Step::skip)
      return step == Step::found;
  }
  return false;
}

}  // namespace wordfilter::text
