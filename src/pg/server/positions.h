// Converts byte ranges of a UTF-8 text to positions in the characters that substr() counts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/containers.h"
#include "pg/server/boundary.h"
#include "text/utf8.h"

extern "C" {
#include <mb/pg_wchar.h>
}

namespace wordfilter::pg {

struct Position {
  int32_t offset;  // from 0
  int32_t length;
};

// The total time is linear if the ranges come in order.
class Positions {
 public:
  // `utf8` is the conversion of `server_bytes`.
  Positions(std::string_view server_bytes, std::string_view utf8) : counter_(utf8) {
    if (encoding_ == PG_EUC_JIS_2004) [[unlikely]]
      find_combined_chars(server_bytes, utf8);
  }

  // Takes byte offsets into the UTF-8. A range that covers part of a character is widened to all of it.
  Position of(std::size_t begin, std::size_t end) {
    const int32_t offset = count_code_points(begin) - count_second_code_points(begin + 1);
    return {offset, count_code_points(end) - count_second_code_points(end) - offset};
  }

 private:
  // EUC_JIS_2004 has 25 characters, such as か゚, that convert to two code points. No other encoding has any.
  static bool is_combined_char(unsigned code) {
    return (code >= 0xA4F7 && code <= 0xA4FB) || (code >= 0xA5F7 && code <= 0xA5FE) || code == 0xA6F8 ||
           code == 0xABC4 || (code >= 0xABC8 && code <= 0xABCF) || code == 0xABE5 || code == 0xABE6;
  }

  void find_combined_chars(std::string_view server_bytes, std::string_view utf8) {
    for (std::size_t offset = 0, utf8_offset = 0, step = 0; offset < server_bytes.size();
         poll_interrupts(step++)) {
      const auto* bytes = reinterpret_cast<const uint8_t*>(&server_bytes[offset]);
      const int size = pg_encoding_mblen(encoding_, &server_bytes[offset]);
      offset += size;
      wordfilter::text::read_next_char(utf8, utf8_offset);
      if (size != 2 || !is_combined_char(bytes[0] << 8 | bytes[1])) continue;
      append(second_code_points_, utf8_offset);
      wordfilter::text::read_next_char(utf8, utf8_offset);
    }
  }

  int32_t count_code_points(std::size_t end) {
    return static_cast<int32_t>(encoding_ == PG_SQL_ASCII ? end : counter_.count_chars_before(end));
  }

  int32_t count_second_code_points(std::size_t end) const {
    return static_cast<int32_t>(std::ranges::lower_bound(second_code_points_, end) -
                                second_code_points_.begin());
  }

  wordfilter::text::CharCounter counter_;
  int encoding_ = GetDatabaseEncoding();
  Vector<std::size_t> second_code_points_;  // their offsets in the UTF-8, ascending
};

}  // namespace wordfilter::pg
