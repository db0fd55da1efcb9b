// UTF-8 primitives. They do not validate: all text that reaches the core is valid UTF-8, under 1 GiB.
#pragma once

#include <unicode/utf8.h>

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wordfilter::text {

inline bool is_continuation(char byte) { return U8_IS_TRAIL(byte); }

// Decodes the character at `offset`, and advances `offset` past it.
inline char32_t read_next_char(std::string_view text, std::size_t& offset) {
  assert(offset < text.size());
  UChar32 code = 0;
  U8_NEXT_UNSAFE(reinterpret_cast<const uint8_t*>(text.data()), offset, code);
  return static_cast<char32_t>(code);
}

// Decodes the character before `offset`, and moves `offset` to its start.
inline char32_t read_previous_char(std::string_view text, std::size_t& offset) {
  assert(offset > 0 && offset <= text.size());
  UChar32 code = 0;
  U8_PREV_UNSAFE(reinterpret_cast<const uint8_t*>(text.data()), offset, code);
  return static_cast<char32_t>(code);
}

template <class Text>
void append_char(Text& text, char32_t code) {
  uint8_t bytes[U8_MAX_LENGTH];
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes, size, code);
  text.append(reinterpret_cast<const char*>(bytes), size);
}

// Returns the end of the scan window that starts at `begin`: a character boundary a few kilobytes later.
inline std::size_t find_window_end(std::string_view text, std::size_t begin) {
  constexpr std::size_t kWindowBytes = 6144;
  if (text.size() - begin <= kWindowBytes) return text.size();
  std::size_t end = begin + kWindowBytes;
  while (is_continuation(text[end])) --end;
  return end;
}

std::size_t count_chars(std::string_view text);

// Removes Unicode white space and byte-order marks from both ends.
std::string_view trim(std::string_view text);

// Converts byte offsets to character offsets. A call is linear in the distance from the previous offset.
class CharCounter {
 public:
  explicit CharCounter(std::string_view text) : text_(text) {}

  std::size_t count_chars_before(std::size_t offset) {
    if (offset >= offset_) {
      char_count_ += count_chars(text_.substr(offset_, offset - offset_));
    } else {
      char_count_ -= count_chars(text_.substr(offset, offset_ - offset));
    }
    offset_ = offset;
    return char_count_;
  }

 private:
  std::string_view text_;
  std::size_t offset_ = 0;
  std::size_t char_count_ = 0;
};

}  // namespace wordfilter::text
