#include "cli/input/layout.h"

#include <unicode/uchar.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include "cli/common/errors.h"
#include "cli/common/text.h"
#include "text/utf8.h"

namespace wordfilter::cli {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
constexpr std::size_t kSampleRecordCount = 20;
// Headings that map to the term column, whatever its name.
constexpr auto kTermHeadings = std::to_array<std::string_view>(
    {"term", "terms", "word", "words", "name", "names", "keyword", "keywords", "phrase", "phrases"});

// The file's first records, parsed with one separator.
struct Sample {
  char separator;
  std::vector<Record> records;
};

struct Header {
  const Sample* sample;
  const Record* record;

  bool is_first_record() const { return record == &sample->records.front(); }
};

std::vector<Sample> read_samples(std::string_view text, std::size_t first_line_number) {
  std::vector<Sample> samples;
  for (const char separator : kSeparators) {
    Sample sample{separator, {}};
    CsvReader reader(text, separator, first_line_number);
    try {
      for (Record record; sample.records.size() < kSampleRecordCount && reader.read_record(record);)
        sample.records.push_back(record);
    } catch (const LineError&) {  // NOLINT(bugprone-empty-catch)
      // Either this separator is wrong, or the error recurs when the rows are read.
    }
    if (!sample.records.empty()) samples.push_back(std::move(sample));
  }
  return samples;
}

std::size_t count_nonempty_fields(const Record& record) {
  return record.fields.size() - std::ranges::count(record.fields, "");
}

// Makes "Full Name" equal to full_name.
std::string normalize_heading(std::string_view heading) {
  std::string normalized = normalize_keyword(heading);
  std::erase_if(normalized, [](char c) { return c == ' ' || c == '_' || c == '-'; });
  return normalized;
}

// Whether an unknown heading may be a variant of the column's name: person_id, allowed, severty.
bool resembles_column(std::string_view heading, const Column& column) {
  constexpr std::size_t kPrefixSize = 4;
  const std::string normalized = normalize_heading(heading);
  const std::string name = normalize_heading(column.name);
  return (column.is_key && !column.has_default) || normalized.ends_with(name) ||
         normalized.starts_with(name.substr(0, kPrefixSize));
}

// A heading starts with a letter, an underscore or SPARQL's question mark. Numbers, dates and booleans are
// data.
bool may_be_heading(const std::string& field) {
  if (field.empty()) return true;
  std::size_t offset = 0;
  const std::string normalized = normalize_heading(field);
  return (field.starts_with('?') || field.starts_with('_') ||
          u_isalpha(static_cast<UChar32>(text::read_next_char(field, offset))) != 0) &&
         normalized != "true" && normalized != "false";
}

// pandas and R write row numbers in a first field that has no heading.
bool has_row_numbers(const Sample& sample, const Record& header) {
  const std::span<const Record> rows(&header + 1, sample.records.data() + sample.records.size());
  return header.width() > 1 && (header.fields[0].empty() || header.fields[0] == "Unnamed: 0") &&
         !rows.empty() &&
         std::ranges::all_of(rows, [](const Record& row) { return is_digit_string(row.fields[0]); });
}

bool has_term_field(const std::vector<Field>& fields) {
  return std::ranges::any_of(
      fields, [](const Field& field) { return field.column != nullptr && field.column->is_term; });
}

const Column& get_term_column(const TableSchema& table) {
  const auto column = std::ranges::find_if(table.columns, &Column::is_term);
  if (column == table.columns.end())
    throw std::runtime_error("the terms of " + table.name + " are generated, so they cannot be loaded");
  return *column;
}

// Lines above the header are skipped, so they must be distinguishable from data.
void check_title(const Header& header) {
  if (header.is_first_record()) return;
  const Record& record = *header.record;
  const Record& previous = *(header.record - 1);
  if (count_nonempty_fields(record) == 1 && previous.line_number + 1 == record.line_number) {
    throw LineError(record.line_number, "this may be a header under a title, or a term\nHINT: Add --skip " +
                                            std::to_string(previous.line_number) +
                                            " for a header, or --format list.");
  }
  log_message("skipping the lines above the header on line " + std::to_string(record.line_number));
}

// Without a header, a list of words and frequencies has the same shape as one of words and severities.
void check_severities(const Sample& sample, const std::vector<Field>& fields) {
  for (const Record& record : sample.records) {
    for (const auto& [field, value] : std::views::zip(fields, record.fields)) {
      if (field.column->name == "severity" && is_digit_string(value) && (value.size() > 1 || value > "3")) {
        throw LineError(
            record.line_number,
            "invalid value " + value + " for column \"severity\": expected 1, 2 or 3" + kColumnsHint);
      }
    }
  }
}

class LayoutDetector {
 public:
  LayoutDetector(std::string_view text, const TableSchema& table, const LayoutOptions& options)
      : table_(table),
        options_(options),
        term_column_(&get_term_column(table)),
        samples_(read_samples(text, options.skipped_line_count + 1)) {}

  // Decides by content, for a file whose extension does not determine its format.
  bool is_probably_csv() const {
    if (samples_.empty()) return false;
    const std::optional<Header> header = find_header_by_names();
    if (header && header->record->fields.size() > 1) return true;
    // Two fields in each record are not enough: a list of names such as "Gore, Al" has commas too.
    const Sample& sample = get_widest_sample();
    const Record& first = sample.records.front();
    const bool all_have_separator =
        std::ranges::all_of(sample.records, [](const Record& record) { return record.fields.size() > 1; });
    if (all_have_separator &&
        (first.fields.size() > 2 || std::ranges::any_of(first.fields, is_digit_string) ||
         options_.has_header == true || has_row_numbers(sample, first)))
      return true;
    if (header && header->is_first_record() && !options_.has_header) {
      log_message("line " + std::to_string(first.line_number) +
                  " is loaded as a term; if it is a header, add --header");
    }
    return false;
  }

  Layout make_list_layout() const { return {.is_list = true, .fields = {{term_column_}}}; }

  Layout detect_csv_layout() const {
    if (samples_.empty()) return {.fields = {{term_column_}}};
    if (const std::optional<Header> header = find_header()) {
      check_title(*header);
      return {.separator = header->sample->separator,
              .fields = map_fields(*header->record, has_row_numbers(*header->sample, *header->record)),
              .header_line_number = header->record->line_number};
    }
    const Sample& sample = get_widest_sample();
    const Record& first = sample.records.front();
    // pandas writes the heading 0 for an unnamed column.
    if (!options_.has_header && (std::ranges::all_of(first.fields, may_be_heading) ||
                                 first.fields == std::vector<std::string>{"0"})) {
      throw LineError(first.line_number, add_quotes(first.fields[first.width() - 1]) +
                                             " may be a heading or data\nHINT: Add --header or --no-header.");
    }
    if (!options_.columns.empty()) return {.separator = sample.separator, .fields = map_fields_by_option()};
    Layout layout{.separator = sample.separator, .fields = map_fields_by_position(first)};
    check_severities(sample, layout.fields);
    return layout;
  }

  std::vector<Field> map_fields(const Record& header, bool skip_row_numbers) const {
    return options_.columns.empty() ? map_fields_by_header(header, skip_row_numbers) : map_fields_by_option();
  }

 private:
  const Column* find_column(const std::string& heading) const {
    const auto& columns = table_.columns;
    auto column = std::ranges::find(columns, heading, &Column::name);
    if (column != columns.end()) return &*column;
    const std::string normalized = normalize_heading(heading);
    column =
        std::ranges::find(columns, normalized, [](const Column& c) { return normalize_heading(c.name); });
    if (column != columns.end()) return &*column;
    return std::ranges::contains(kTermHeadings, normalized) ? term_column_ : nullptr;
  }

  std::optional<Header> find_header() const {
    if (std::optional<Header> header = find_header_by_names(); header || options_.has_header == false)
      return header;
    const Sample& sample = get_widest_sample();
    const Record& first = sample.records.front();
    const bool all_name_columns = std::ranges::all_of(
        first.fields, [&](const std::string& field) { return find_column(field) != nullptr; });
    if (options_.has_header == true || all_name_columns || has_row_numbers(sample, first))
      return Header{&sample, &first};
    return std::nullopt;
  }

  // Among the records that name a term column, returns the first that names the most columns.
  std::optional<Header> find_header_by_names() const {
    if (options_.has_header == false) return std::nullopt;
    std::optional<Header> best;
    std::pair<std::size_t, std::size_t> best_score;
    for (const Sample& sample : samples_) {
      for (const Record& record : sample.records) {
        std::size_t column_count = 0;
        bool has_term_column = false;
        for (const std::string& field : record.fields) {
          const Column* column = find_column(field);
          column_count += column != nullptr ? 1 : 0;
          has_term_column |= column != nullptr && column->is_term;
        }
        const std::pair score(column_count, record.fields.size());
        if (has_term_column && score > best_score && (column_count > 1 || may_be_header(sample, record))) {
          best = {&sample, &record};
          best_score = score;
        }
      }
    }
    return best;
  }

  // For a record that names only one column, which may also be data, such as the keyword "name".
  bool may_be_header(const Sample& sample, const Record& record) const {
    if (&record == &sample.records.front()) return true;
    if (count_nonempty_fields(record) == 1)
      return normalize_heading(record.fields[record.width() - 1]) == normalize_heading(term_column_->name);
    return std::all_of(sample.records.data(), &record,
                       [](const Record& title) { return count_nonempty_fields(title) == 1; });
  }

  const Sample& get_widest_sample() const {
    return *std::ranges::max_element(
        samples_, {}, [](const Sample& sample) { return sample.records.front().fields.size(); });
  }

  std::string format_unknown_column(const std::string& name) const {
    std::string message = table_.name + " has no column " + add_quotes(name) + ", but has";
    for (const Column& column : table_.columns) message += ' ' + column.name + ',';
    message.pop_back();
    return message;
  }

  std::vector<Field> map_fields_by_option() const {
    std::vector<Field> fields;
    for (const std::string& name : options_.columns) {
      fields.push_back({.column = name == "-" ? nullptr : find_column(name), .is_ignored = name == "-"});
      if (name != "-" && fields.back().column == nullptr) throw UsageError(format_unknown_column(name));
    }
    return fields;
  }

  std::vector<Field> map_fields_by_header(const Record& header, bool skip_row_numbers) const {
    const auto make_error = [&](const std::string& reason) {
      return LineError(header.line_number, reason + kColumnsHint);
    };
    std::vector<Field> fields(header.width());
    const std::size_t first_index = skip_row_numbers ? 1 : 0;
    for (std::size_t i = first_index; i < fields.size(); ++i) {
      const Column* column = find_column(header.fields[i]);
      if (column != nullptr && maps_to_column(fields, *column))
        throw make_error("two fields map to the column " + add_quotes(column->name));
      fields[i] = {.column = column, .is_ignored = column == nullptr && !header.fields[i].empty()};
    }
    if (!has_term_field(fields)) {
      // A single unknown heading must be that of the terms.
      if (std::ranges::count(fields, true, &Field::is_ignored) != 1)
        throw make_error("the header lacks the column " + add_quotes(term_column_->name));
      *std::ranges::find(fields, true, &Field::is_ignored) = {term_column_};
    }
    if (skip_row_numbers) {
      fields.front().is_ignored = true;
      log_message("ignoring the first field, which contains row numbers");
    }
    for (std::size_t i = first_index; i < fields.size(); ++i) {
      if (!fields[i].is_ignored) continue;
      const std::string& heading = header.fields[i];
      for (const Column& column : table_.columns) {
        if (!maps_to_column(fields, column) && resembles_column(heading, column))
          throw make_error(format_unknown_column(heading));
      }
      log_message("ignoring the field " + add_quotes(heading) + ", which is not a column of " + table_.name);
    }
    return fields;
  }

  // Maps fields in table order. A key with a default is skipped unless there is a field for every column.
  std::vector<Field> map_fields_by_position(const Record& first) const {
    if (first.fields.size() == 1 || (first.width() == 1 && table_.columns.size() == 1))
      return {{term_column_}};
    const bool has_all_columns = first.fields.size() == table_.columns.size() && first.width() > 1;
    std::vector<Field> fields;
    for (const Column& column : table_.columns) {
      const bool is_generated_key = column.is_key && column.has_default;
      if (fields.size() < first.fields.size() && (has_all_columns || !is_generated_key))
        fields.push_back({&column});
    }
    // If all columns are text, no type error would reveal a wrong field order or an unrecognized header.
    const bool has_typed_column =
        std::ranges::any_of(fields, [](const Field& field) { return !field.column->is_text; });
    if (first.width() > fields.size() || !has_term_field(fields) ||
        (first.width() > 1 && !has_typed_column)) {
      throw LineError(first.line_number, "has " + format_count(first.fields.size(), "field") +
                                             ", and no header names the column " +
                                             add_quotes(term_column_->name) + kColumnsHint);
    }
    return fields;
  }

  const TableSchema& table_;
  const LayoutOptions& options_;
  const Column* term_column_;
  std::vector<Sample> samples_;
};

}  // namespace

bool maps_to_column(const std::vector<Field>& fields, const Column& column) {
  return std::ranges::contains(fields, &column, &Field::column);
}

Layout detect_layout(std::string_view text, std::string_view extension, const TableSchema& table,
                     const LayoutOptions& options) {
  const LayoutDetector detector(text, table, options);
  const bool is_csv = options.format.empty() ? !options.columns.empty() || extension == ".csv" ||
                                                   extension == ".tsv" || detector.is_probably_csv()
                                             : options.format == "csv";
  return is_csv ? detector.detect_csv_layout() : detector.make_list_layout();
}

Layout make_layout(const std::optional<Record>& header, const TableSchema& table,
                   const LayoutOptions& options) {
  const LayoutDetector detector("", table, options);
  return header ? Layout{.fields = detector.map_fields(*header, /*skip_row_numbers=*/false)}
                : detector.make_list_layout();
}

}  // namespace wordfilter::cli
