// Scanning primitives for the HTML and Markdown readers. The syntax of both is all ASCII.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/host.h"
#include "text/ascii.h"

namespace wordfilter::markup {

using text::is_ascii_alphanumeric;
using text::is_ascii_digit;
using text::is_ascii_letter;
using text::is_ascii_punctuation;
using text::is_one_of;
using text::load_u64_at;
using text::to_ascii_lower;

constexpr bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }
constexpr bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }
constexpr bool is_ascii_space(char byte) { return is_blank(byte) || is_line_end(byte) || byte == '\f'; }

// Each skip_ function returns the offset after its construct. Those that can fail return kNoMatch, since no
// construct ends at offset 0.
inline constexpr std::size_t kNoMatch = 0;

// Returns NUL past the end of `text`.
inline char peek_byte(std::string_view text, std::size_t offset) {
  return offset < text.size() ? text[offset] : '\0';
}

template <class Predicate>
[[gnu::always_inline]] inline std::size_t skip_while(std::string_view text, std::size_t offset,
                                                     Predicate predicate) {
  for (; offset < text.size() && predicate(text[offset]); ++offset) poll_interrupts(offset);
  return offset;
}

// Like skip_while(), but skips up to eight leading letters without a branch. `predicate` must accept letters.
template <class Predicate>
[[gnu::always_inline]] inline std::size_t skip_name(std::string_view text, std::size_t offset,
                                                    Predicate predicate) {
  return skip_while(text, offset + text::count_leading_letters(load_u64_at(text, offset)), predicate);
}

inline std::size_t skip_run(std::string_view text, std::size_t offset, char byte) {
  return skip_while(text, offset, [byte](char other) { return other == byte; });
}

// Skips the line ending at `offset`, if there is one.
inline std::size_t skip_line_end(std::string_view text, std::size_t offset) {
  if (peek_byte(text, offset) == '\r') ++offset;
  return offset + (peek_byte(text, offset) == '\n');
}

inline bool has_literal(std::string_view text, std::size_t offset, std::string_view literal) {
  return offset <= text.size() && text.substr(offset).starts_with(literal);
}

// `literal` must be in lower case.
inline bool has_literal_ignoring_case(std::string_view text, std::size_t offset, std::string_view literal) {
  return offset + literal.size() <= text.size() &&
         std::equal(literal.begin(), literal.end(), text.begin() + offset,
                    [](char expected, char byte) { return expected == to_ascii_lower(byte); });
}

// Skips to the end of the next occurrence of `literal`.
inline std::size_t skip_past(std::string_view text, std::size_t offset, std::string_view literal) {
  for (std::size_t iteration = 0; (offset = text.find(literal.front(), offset)) != std::string_view::npos;
       ++offset) {
    poll_interrupts(iteration++);
    if (has_literal(text, offset, literal)) return offset + literal.size();
  }
  return kNoMatch;
}

enum class MetacharSet : uint8_t {
  line_ends,
  html,      // < & and control characters
  markdown,  // < & * _ ~ ` [ ] \ and line ends
};

// Finds the bytes that may be markup, so that a reader can skip the prose between them. A SIMD kernel
// classifies one window at a time into a two-level bitmap.
class MetacharScanner {
 public:
  MetacharScanner(std::string_view source, MetacharSet metachar_set)
      : source_(source), metachar_set_(metachar_set) {}

  // Returns the offset of the first metacharacter in [offset, limit), or `limit`. Polls for interrupts.
  std::size_t find_next(std::size_t offset, std::size_t limit) {
    for (; offset < limit; offset = (window_index_ + 1) * kWindowSize) {
      if (offset / kWindowSize != window_index_) [[unlikely]]
        classify(offset / kWindowSize);
      const std::size_t block = offset % kWindowSize / 64;
      const uint64_t remaining_bits = bits_[block] >> offset % 64 << offset % 64;
      const uint64_t blocks = (nonempty_blocks_ & ~uint64_t{1} << block) | uint64_t{remaining_bits != 0}
                                                                               << block;
      if (blocks == 0) continue;
      const std::size_t found = std::countr_zero(blocks);
      const uint64_t bits = bits_[found] & ~uint64_t{0} << (offset % 64 & -std::size_t{found == block});
      return std::min(window_index_ * kWindowSize + found * 64 + std::countr_zero(bits), limit);
    }
    return limit;
  }

 private:
  static constexpr std::size_t kWindowSize = 4096;

  void classify(std::size_t window_index);

  std::string_view source_;
  MetacharSet metachar_set_;
  std::size_t window_index_ = SIZE_MAX;
  uint64_t nonempty_blocks_ = 0;                 // bit i is set if bits_[i] != 0
  std::array<uint64_t, kWindowSize / 64> bits_;  // one bit per byte of the window
};

}  // namespace wordfilter::markup
