// Validation, splitting and formatting of user-supplied text, and output to the standard streams.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace wordfilter::cli {

// Returns the size of the longest prefix that PostgreSQL accepts as text: valid UTF-8 without NUL.
std::size_t measure_valid_prefix(std::string_view bytes);
inline bool is_valid_text(std::string_view bytes) { return measure_valid_prefix(bytes) == bytes.size(); }
// Throws a UsageError that starts with `description` unless `bytes` is valid text.
void require_valid_text(std::string_view bytes, const std::string& description);

bool is_digit_string(std::string_view text);
bool equals_ignoring_ascii_case(std::string_view left, std::string_view right);

std::string_view strip_bom(std::string_view text);
// Removes the first line from `text` and returns it with its terminator: LF, CRLF or CR.
std::string_view consume_line(std::string_view& text);
// Trims and lower-cases `text`, as a collection stores it.
std::string normalize_keyword(std::string_view text);

inline std::string add_quotes(std::string_view text) { return '"' + std::string(text) + '"'; }
// Quotes and escapes `text` as an element of a PostgreSQL array literal.
std::string quote_array_element(std::string_view text);
// Returns "1 row" or "2 rows".
std::string format_count(std::size_t count, const std::string& noun);

// Writes to standard output and flushes, since the peer of a pipe may wait for it before sending more.
void write_output(std::string_view text);
// Writes one line to standard error.
void log_message(const std::string& message);

}  // namespace wordfilter::cli
