// Detects whether a file is a word list or CSV, and maps its fields to a dictionary's columns.
//
// The first records are parsed once with each candidate separator. The record that names the most columns is
// the header; without one, fields map by position. An ambiguous file is an error that names the option to
// add.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/input/records.h"

namespace wordfilter::cli {

inline constexpr const char* kColumnsHint =
    "\nHINT: --columns names each field (- ignores one), and --format list takes whole lines as terms.";

struct Column {
  std::string name;
  bool is_term = false;
  bool is_key = false;
  bool is_text = false;  // or an array of text: any string is a valid value
  bool is_array = false;
  bool is_integer = false;
  bool is_not_null = false;
  bool has_default = false;
  std::string sequence = {};  // the column's serial sequence, if the current role may set it
};

// The destination of a file's records.
struct TableSchema {
  std::string name;             // quoted and qualified as in SQL
  std::vector<Column> columns;  // the writable ones, in table order
};

struct LayoutOptions {
  std::string format;                // "list", "csv", "json" or "hunspell"; empty to detect it
  std::vector<std::string> columns;  // one for each field; "-" ignores the field
  std::optional<bool> has_header;    // from --header or --no-header
  std::size_t skipped_line_count = 0;
};

struct Field {
  const Column* column = nullptr;
  bool is_ignored = false;  // a field without a column must be empty unless it is ignored
};

bool maps_to_column(const std::vector<Field>& fields, const Column& column);

struct Layout {
  bool is_list = false;
  char separator = ',';
  std::vector<Field> fields = {};
  std::size_t header_line_number = 0;  // 0 without a header
};

// `text` starts after the skipped lines. `extension` is the file name's, in lower case and with its dot.
Layout detect_layout(std::string_view text, std::string_view extension, const TableSchema& table,
                     const LayoutOptions& options);

// For a format whose header is explicit. Without a header, each record is one term.
Layout make_layout(const std::optional<Record>& header, const TableSchema& table,
                   const LayoutOptions& options);

}  // namespace wordfilter::cli
