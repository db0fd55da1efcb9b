#include "text/utf8.h"

#include <unicode/uchar.h>

#include <algorithm>

#include "base/bytes.h"

namespace wordfilter::text {
namespace {

bool is_trimmed(char32_t code) {
  // Fast path: no white space lies between U+00A0 and U+1680, where most alphabets are.
  if ((code > ' ' && code < 0x80) || (code > U'\u00A0' && code < U'\u1680')) return false;
  return code == U'\uFEFF' || u_isUWhiteSpace(static_cast<UChar32>(code));
}

}  // namespace

std::size_t count_chars(std::string_view text) {
  constexpr uint64_t kLowBits = 0x0101010101010101;
  std::size_t continuation_count = 0;
  std::size_t offset = 0;
  // The inner loop has a fixed trip count, so that compilers vectorize it.
  for (constexpr std::size_t kStride = 64; offset + kStride <= text.size(); offset += kStride) {
    uint8_t count = 0;
    for (std::size_t index = 0; index < kStride; ++index)
      count += static_cast<int8_t>(text[offset + index]) < -0x40 ? 1 : 0;
    continuation_count += count;
  }
  for (; offset + 8 <= text.size(); offset += 8) {
    const auto bytes = load<uint64_t>(text.data() + offset);
    continuation_count += (((bytes & ~(bytes << 1)) >> 7 & kLowBits) * kLowBits) >> 56;
  }
  return text.size() - continuation_count - std::ranges::count_if(text.substr(offset), is_continuation);
}

std::string_view trim(std::string_view text) {
  for (std::size_t end = 0; !text.empty() && is_trimmed(read_next_char(text, end)); end = 0) {
    text.remove_prefix(end);
  }
  for (std::size_t begin = text.size(); begin > 0 && is_trimmed(read_previous_char(text, begin));) {
    text = text.substr(0, begin);
  }
  return text;
}

}  // namespace wordfilter::text
