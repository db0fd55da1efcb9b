// Parses CSV (with libcsv) and JSON (with nlohmann/json) into records of string fields.
#pragma once

#include <csv.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wordfilter::cli {

struct Record {
  std::size_t line_number = 0;           // of the record's first line; in JSON, the item's number from 1
  std::vector<std::string> fields = {};  // trimmed

  // The number of fields, without trailing empty ones.
  std::size_t width() const;
};

class CsvReader {
 public:
  CsvReader(std::string_view text, char separator, std::size_t first_line_number);
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;
  ~CsvReader() { csv_free(&parser_); }

  // Reads the next record that is not blank. Returns false at the end of the text.
  bool read_record(Record& record);

 private:
  void parse_record(Record& record);

  csv_parser parser_{};
  std::string_view text_;
  std::size_t line_number_;
};

struct JsonTable {
  std::optional<Record> header;  // the member names, if the items are objects
  std::vector<Record> records;
};

// Whether `text` starts with a bracket or brace that is followed by a string or another bracket or brace.
bool starts_with_json(std::string_view text);

// Accepts an array of strings or of objects, an object that contains one such array, or JSON Lines.
JsonTable parse_json_table(std::string_view text);

}  // namespace wordfilter::cli
