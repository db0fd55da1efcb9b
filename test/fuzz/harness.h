// What the fuzz targets share. Each target defines run_fuzz_case(), and aborts if an invariant fails.
#pragma once

#include <unicode/unistr.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "base/simd.h"
#include "text/utf8.h"

namespace wordfilter::fuzz {

void run_fuzz_case(std::string_view input);

inline void require(bool condition, std::source_location location = std::source_location::current()) {
  if (condition) return;
  std::fprintf(stderr, "invariant failed at %s:%u\n", location.file_name(), location.line());
  std::abort();
}

// Replaces each invalid sequence with U+FFFD, since the core accepts only valid UTF-8.
inline std::string repair_utf8(std::string_view bytes) {
  std::string text;
  return icu::UnicodeString::fromUTF8({bytes.data(), static_cast<int32_t>(bytes.size())}).toUTF8String(text);
}

inline void require_valid_utf8(std::string_view text) { require(repair_utf8(text) == text); }

// Requires that `range` lies within `text`, on character boundaries.
inline void require_valid_range(std::string_view text, ByteRange range) {
  require(range.begin <= range.end && range.end <= text.size());
  for (const uint32_t offset : {range.begin, range.end})
    require(offset == text.size() || !text::is_continuation(text[offset]));
}

// A copy with no spare capacity or terminator, so that AddressSanitizer detects any access beyond it.
class ExactString {
 public:
  explicit ExactString(std::string_view bytes) : bytes_(bytes.begin(), bytes.end()) {}

  std::string_view view() const {
    return bytes_.empty() ? "" : std::string_view(bytes_.data(), bytes_.size());
  }

 private:
  std::vector<char> bytes_;
};

// Removes the first line from `input`, and returns it without its newline.
inline std::string_view consume_line(std::string_view& input) {
  const std::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(line.size() + (line.size() < input.size() ? 1 : 0));
  return line;
}

// Activates one of the SIMD targets that this CPU supports.
inline void select_simd_target(std::size_t number) {
  active_simd_target = static_cast<SimdTarget>(number % (static_cast<std::size_t>(detect_simd_target()) + 1));
}

// Runs `action`, which may reject its input with an Error that has a message.
template <class Action>
void tolerate_error(Action action) {
  try {
    action();
  } catch (const Error& error) {
    require(*error.what() != '\0');
  }
}

}  // namespace wordfilter::fuzz

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one translation unit
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, std::size_t size) {
  wordfilter::fuzz::run_fuzz_case({reinterpret_cast<const char*>(data), size});
  return 0;
}
