#include "cli/common/text.h"

#include <strings.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <iomanip>
#include <sstream>
#include <system_error>

#include "base/bytes.h"
#include "cli/common/errors.h"
#include "text/utf8.h"

namespace wordfilter::cli {

std::size_t measure_valid_prefix(std::string_view bytes) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  bytes = bytes.substr(0, bytes.find('\0'));
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  const std::size_t size = bytes.size();
  for (std::size_t offset = 0; offset < size;) {
    while (offset + 8 < size && (load<uint64_t>(data + offset) & kHighBits) == 0) offset += 8;
    const std::size_t start = offset;
    UChar32 code = 0;
    U8_NEXT(data, offset, size, code);
    if (code < 0) return start;
  }
  return size;
}

void require_valid_text(std::string_view bytes, const std::string& description) {
  const std::size_t valid_size = measure_valid_prefix(bytes);
  if (valid_size == bytes.size()) return;
  throw UsageError(description +
                   (bytes[valid_size] == '\0' ? " has a NUL character" : " is not valid UTF-8"));
}

bool is_digit_string(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool equals_ignoring_ascii_case(std::string_view left, std::string_view right) {
  return left.size() == right.size() && strncasecmp(left.data(), right.data(), left.size()) == 0;
}

std::string_view strip_bom(std::string_view text) {
  constexpr std::string_view kBom = "\uFEFF";
  return text.starts_with(kBom) ? text.substr(kBom.size()) : text;
}

std::string_view consume_line(std::string_view& text) {
  const auto* end = std::ranges::find_if(text, [](char byte) { return byte == '\n' || byte == '\r'; });
  const auto size = static_cast<std::size_t>(end - text.begin());
  const std::string_view line = text.substr(0, size + (text.substr(size).starts_with("\r\n") ? 2 : 1));
  text.remove_prefix(line.size());
  return line;
}

std::string normalize_keyword(std::string_view text) {
  text = text::trim(text);
  std::string keyword;
  for (std::size_t offset = 0; offset < text.size();) {
    const auto code = static_cast<UChar32>(text::read_next_char(text, offset));
    text::append_char(keyword, static_cast<char32_t>(u_tolower(code)));
    // U+0130 folds to i and a combining dot. Without the dot, the keyword would not match its own source.
    if (code == U'İ') keyword += "\u0307";
  }
  return keyword;
}

std::string quote_array_element(std::string_view text) {
  std::ostringstream element;
  element << std::quoted(text);
  return std::move(element).str();
}

std::string format_count(std::size_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

void write_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
}

void log_message(const std::string& message) { std::fprintf(stderr, "wordfilter: %s\n", message.c_str()); }

}  // namespace wordfilter::cli
