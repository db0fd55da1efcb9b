#include "cli/input/records.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <unordered_map>

#include "cli/common/errors.h"
#include "cli/common/text.h"
#include "text/utf8.h"

namespace wordfilter::cli {
namespace {

// Preserves the order of members, which --columns relies on.
using Json = nlohmann::ordered_json;

constexpr std::size_t kMaxJsonMembers = 1000;

struct CsvState {
  Record& record;
  bool is_complete = false;
};

void append_csv_field(void* data, std::size_t size, void* state) {
  static_cast<CsvState*>(state)->record.fields.emplace_back(text::trim({static_cast<char*>(data), size}));
}

void end_csv_record(int /*terminator*/, void* state) { static_cast<CsvState*>(state)->is_complete = true; }

Json parse_json_items(std::string_view text) {
  Json values = Json::array();
  std::istringstream stream{std::string(text)};
  try {
    do {
      stream >> values.emplace_back();
    } while (!(stream >> std::ws).eof());
  } catch (const Json::exception& error) {
    throw std::runtime_error(std::string("the file is not valid JSON: ") + error.what());
  }
  if (values.size() > 1) return values;

  Json& value = values.front();
  if (value.is_array()) return std::move(value);
  // A wrapper object may have scalar members, such as a version, but only one array.
  if (value.is_object() && std::ranges::count_if(value, &Json::is_structured) == 1) {
    Json& member = *std::ranges::find_if(value, &Json::is_structured);
    if (member.is_array() && !value.contains("name") && !value.contains("term")) return std::move(member);
  }
  throw std::runtime_error(
      "the JSON file is not an array of terms\nHINT: Extract the array, as with jq '.words' or jq keys.");
}

// An array of strings becomes a PostgreSQL array literal.
std::string convert_json_field(const Json& value, std::size_t item_number) {
  if (value.is_null()) return {};
  if (value.is_string()) {
    const auto& string = value.get_ref<const std::string&>();
    if (!is_valid_text(string)) throw LineError(item_number, "has a NUL character");
    return std::string(text::trim(string));
  }
  if (value.is_primitive()) return value.dump();
  if (!value.is_array() || !std::ranges::all_of(value, &Json::is_string))
    throw LineError(item_number, "has a value that is not a string, a number or an array of strings");
  std::string literal;
  for (const Json& element : value)
    literal += (literal.empty() ? "" : ",") + quote_array_element(convert_json_field(element, item_number));
  return '{' + literal + '}';
}

}  // namespace

std::size_t Record::width() const {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].empty()) --width;
  return width;
}

CsvReader::CsvReader(std::string_view text, char separator, std::size_t first_line_number)
    : text_(text), line_number_(first_line_number) {
  csv_init(&parser_, 0);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator));
}

bool CsvReader::read_record(Record& record) {
  while (!text_.empty()) {
    parse_record(record);
    if (record.width() > 0) return true;
  }
  return false;
}

// A single-line record is parsed leniently, to accept unescaped quotes (Dwayne "The Rock" Johnson). A
// multi-line record is parsed strictly, so that a missing quote cannot merge the following rows into it.
void CsvReader::parse_record(Record& record) {
  record.line_number = line_number_++;
  CsvState state{record};
  const auto check_syntax = [&](bool is_valid) {
    if (!is_valid) throw LineError(record.line_number, "a quoted field is not closed properly");
  };
  const auto parse_line = [&](std::string_view line) {
    check_syntax(csv_parse(&parser_, line.data(), line.size(), append_csv_field, end_csv_record, &state) ==
                 line.size());
    if (!line.ends_with('\n') && !line.ends_with('\r'))
      csv_parse(&parser_, "\n", 1, append_csv_field, end_csv_record, &state);
  };
  const std::string_view first_line = consume_line(text_);
  const auto parse_first_line = [&](unsigned char quote) {
    record.fields.clear();
    csv_set_opts(&parser_, CSV_REPALL_NL);
    csv_set_quote(&parser_, quote);
    parse_line(first_line);
  };

  parse_first_line(CSV_QUOTE);
  if (!state.is_complete &&
      (csv_get_delim(&parser_) == '\t' || std::ranges::count(first_line, '"') % 2 == 0)) {
    // The opening quote is data ("Weird Al" Yankovic). A tab-separated record is always one line.
    csv_fini(&parser_, nullptr, nullptr, nullptr);
    parse_first_line('\0');
  }
  csv_set_opts(&parser_, CSV_STRICT);
  for (; !state.is_complete; ++line_number_) {
    check_syntax(!text_.empty());
    parse_line(consume_line(text_));
  }
}

bool starts_with_json(std::string_view text) {
  text = text::trim(text);
  if (!text.starts_with('[') && !text.starts_with('{')) return false;
  const std::size_t offset = text.find_first_not_of(" \t\r\n", 1);
  return offset != std::string_view::npos && std::string_view("\"'{[]").contains(text[offset]);
}

JsonTable parse_json_table(std::string_view text) {
  const Json items = parse_json_items(text);
  JsonTable table;
  if (!items.empty() && items.front().is_object()) table.header = Record{.line_number = 1};
  std::unordered_map<std::string, std::size_t> field_indexes;
  for (const Json& item : items) {
    const std::size_t item_number = table.records.size() + 1;
    Record& record = table.records.emplace_back(item_number);
    if (table.header ? !item.is_object() : item.is_structured())
      throw LineError(item_number, table.header ? "is not an object, unlike item 1" : "is not a string");
    if (!table.header) {
      record.fields.push_back(convert_json_field(item, item_number));
      continue;
    }
    for (const auto& [name, value] : item.items()) {
      const auto [entry, is_new] = field_indexes.emplace(name, field_indexes.size());
      if (is_new) table.header->fields.push_back(name);
      if (field_indexes.size() > kMaxJsonMembers)
        throw LineError(item_number, "the items have over 1,000 different members");
      record.fields.resize(field_indexes.size());
      record.fields[entry->second] = convert_json_field(value, item_number);
    }
  }
  std::erase_if(table.records, [](const Record& record) { return record.width() == 0; });
  for (Record& record : table.records) record.fields.resize(std::max(field_indexes.size(), 1UZ));
  return table;
}

}  // namespace wordfilter::cli
