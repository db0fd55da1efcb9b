#include "cli/backend/postgres/dictionary.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "cli/backend/postgres/collection.h"
#include "cli/common/errors.h"
#include "cli/common/text.h"

namespace wordfilter::cli {
namespace {

constexpr std::size_t kCopyChunkSize = std::size_t{64} << 10;
constexpr const char* kStagingRelname = "wordfilter_keywords";

constexpr const char* kColumnsSql = R"(
    SELECT attname, attname::text = ANY (term_columns::text[]), attname::text = key_column::text,
           typcategory IN ('S', 'A'), typcategory = 'A',
           coalesce(nullif(typbasetype, 0), atttypid)::regtype IN ('smallint', 'integer', 'bigint'),
           attnotnull, atthasdef OR attidentity <> '' OR typdefault IS NOT NULL,
           CASE WHEN has_sequence_privilege(sequence, 'UPDATE') THEN sequence END
    FROM wordfilter.dictionaries
    JOIN pg_catalog.pg_attribute ON attrelid = dictionary
    JOIN pg_catalog.pg_type ON pg_type.oid = atttypid,
    pg_get_serial_sequence($1::text, CASE WHEN attnum > 0 AND NOT attisdropped THEN attname END) sequence
    WHERE dictionary = $1::text::regclass AND attnum > 0 AND attgenerated = ''
    ORDER BY attnum)";

// An empty field gets its column's default, which COPY applies only to columns that it omits for all rows.
// So rows are grouped by the set of columns that they have values for.
struct CopyBatch {
  std::vector<const Column*> columns;
  std::string data = {};                       // in COPY's text format
  std::vector<std::size_t> line_numbers = {};  // of each row, in the file
};

void append_copy_escaped(std::string& row, std::string_view value) {
  constexpr std::string_view kSpecialBytes = "\\\t\n\r";
  constexpr std::string_view kEscapeLetters = "\\tnr";
  for (const char byte : value) {
    const std::size_t index = byte >= ' ' && byte != '\\' ? std::string_view::npos : kSpecialBytes.find(byte);
    if (index == std::string_view::npos) {
      row += byte;
    } else {
      row.append({'\\', kEscapeLetters[index]});
    }
  }
}

// R writes NA for a missing number or boolean.
bool is_missing_value(const Column& column, const std::string& value) {
  return value.empty() || (!column.is_text && value == "NA");
}

void check_unmapped_columns(const TableSchema& table, const Layout& layout) {
  for (const Column& column : table.columns) {
    if (maps_to_column(layout.fields, column) || column.has_default) continue;
    const std::string message = "the file has no column " + add_quotes(column.name);
    if (column.is_not_null) throw std::runtime_error(message + ", which " + table.name + " needs");
    if (column.is_key) log_message(message + ", so matches will have no key");
  }
}

std::vector<CopyBatch> build_copy_batches(const TermFile& file, bool is_collection) {
  const Layout& layout = file.layout();
  std::vector<CopyBatch> batches;
  std::vector<const Column*> columns;
  std::string row;
  const auto append_value = [&](const Column& column, const std::string& value) {
    if (is_missing_value(column, value)) {
      row += "\\N";
    } else if (column.is_array && (layout.is_list || !value.starts_with('{'))) {
      append_copy_escaped(row, '{' + quote_array_element(value) + '}');
    } else if (column.is_integer && value.ends_with(".0")) {
      // pandas writes an integer column that has missing values as floats.
      append_copy_escaped(row, std::string_view(value).substr(0, value.size() - 2));
    } else if (column.is_term && is_collection) {
      append_copy_escaped(row, normalize_keyword(value));
    } else {
      append_copy_escaped(row, value);
    }
    row += '\t';
  };
  file.for_each_record([&](const Record& record) {
    columns.clear();
    row.clear();
    for (std::size_t i = 0; i < layout.fields.size(); ++i) {
      const Column* column = layout.fields[i].column;
      if (column == nullptr || (is_missing_value(*column, record.fields[i]) && column->has_default)) continue;
      columns.push_back(column);
      append_value(*column, record.fields[i]);
    }
    row.back() = '\n';
    auto batch = std::ranges::find(batches, columns, &CopyBatch::columns);
    if (batch == batches.end()) batch = batches.insert(batch, CopyBatch{.columns = columns});
    batch->data += row;
    batch->line_numbers.push_back(record.line_number);
  });
  return batches;
}

// On a terminal, updates one line at each percent. Otherwise prints a line at every ten percent.
class ProgressReporter {
 public:
  explicit ProgressReporter(const std::vector<CopyBatch>& batches) {
    for (const CopyBatch& batch : batches) total_size_ += batch.data.size();
  }
  ProgressReporter(const ProgressReporter&) = delete;
  ProgressReporter& operator=(const ProgressReporter&) = delete;
  ~ProgressReporter() {
    if (is_terminal_ && reported_percent_ > 0) std::fputc('\n', stderr);
  }

  void add_bytes(std::size_t size) {
    sent_size_ += size;
    const std::size_t percent = sent_size_ * 100 / total_size_;
    const std::size_t step = is_terminal_ ? 1 : 10;
    if (percent / step == reported_percent_ / step) return;
    reported_percent_ = percent;
    std::fprintf(stderr, is_terminal_ ? "\rwordfilter: sent %zu%%" : "wordfilter: sent %zu%%\n", percent);
  }

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  std::size_t total_size_ = 0;
  std::size_t sent_size_ = 0;
  std::size_t reported_percent_ = 0;
};

// Returns the number of the row on which COPY failed, from 1, or 0 if it is unknown. In every message locale,
// the error context has "COPY", then the table's name, and then that number.
std::size_t parse_failed_row_number(const DatabaseError& error, const std::string& relname) {
  const std::string& context = error.context();
  std::size_t offset = context.find(relname, context.find("COPY"));
  if (offset != std::string::npos) offset = context.find_first_of("0123456789", offset + relname.size());
  return offset == std::string::npos ? 0 : std::strtoull(&context[offset], nullptr, 10);
}

void copy_batch(Connection& connection, const std::string& table, const std::string& relname,
                const CopyBatch& batch, ProgressReporter& progress) {
  std::string columns;
  for (const Column* column : batch.columns)
    columns += (columns.empty() ? "" : ", ") + connection.quote_identifier(column->name);
  connection.run_command("COPY " + table + " (" + columns + ") FROM STDIN");
  for (std::size_t offset = 0; offset < batch.data.size(); offset += kCopyChunkSize) {
    const std::string_view chunk = std::string_view(batch.data).substr(offset, kCopyChunkSize);
    connection.send_copy_data(chunk);
    progress.add_bytes(chunk.size());
  }
  try {
    connection.end_copy();
  } catch (const DatabaseError& error) {
    const std::size_t row_number = parse_failed_row_number(error, relname);
    if (row_number == 0 || row_number > batch.line_numbers.size()) throw;
    throw LineError(batch.line_numbers[row_number - 1], error.what());
  }
}

// Prevents the sequences from later generating values that the file has supplied.
void advance_sequences(Connection& connection, const std::string& table, const CopyBatch& batch) {
  for (const Column* column : batch.columns) {
    if (column->sequence.empty()) continue;
    connection.run_query("SELECT pg_catalog.setval($1::text::regclass, max_id) FROM (SELECT max(" +
                             connection.quote_identifier(column->name) + ") AS max_id FROM " + table +
                             ") ids WHERE max_id > coalesce(pg_sequence_last_value($1::text::regclass), 0)",
                         {column->sequence});
  }
}

}  // namespace

DictionaryInfo describe_dictionary(Connection& connection, std::string_view name) {
  const Result relation =
      connection.run_query("SELECT id, relname, oid, " + build_is_collection_sql("id") +
                               " FROM CAST($1::text AS regclass) id JOIN pg_catalog.pg_class ON oid = id",
                           {name});
  DictionaryInfo dictionary{.table = {.name = std::string(relation.get_text(0, 0)), .columns = {}},
                            .relname = std::string(relation.get_text(0, 1)),
                            .regclass_sql = '\'' + std::string(relation.get_text(0, 2)) + "'::regclass",
                            .is_collection = relation.get_bool(0, 3)};

  const Result columns = connection.run_query(kColumnsSql, {dictionary.table.name});
  if (columns.row_count() == 0) {
    throw std::runtime_error(dictionary.table.name +
                             " is not a dictionary that this role may read"
                             "\nHINT: wordfilter.register() makes a table a dictionary.");
  }
  for (int row = 0; row < columns.row_count(); ++row) {
    dictionary.table.columns.push_back({.name = std::string(columns.get_text(row, 0)),
                                        .is_term = columns.get_bool(row, 1),
                                        .is_key = columns.get_bool(row, 2),
                                        .is_text = columns.get_bool(row, 3),
                                        .is_array = columns.get_bool(row, 4),
                                        .is_integer = columns.get_bool(row, 5),
                                        .is_not_null = columns.get_bool(row, 6),
                                        .has_default = columns.get_bool(row, 7),
                                        .sequence = std::string(columns.get_text(row, 8))});
  }
  return dictionary;
}

std::size_t load_term_file(Connection& connection, const DictionaryInfo& dictionary, const TermFile& file,
                           bool replace) {
  const std::string& table = dictionary.table.name;
  check_unmapped_columns(dictionary.table, file.layout());
  const std::vector<CopyBatch> batches = build_copy_batches(file, dictionary.is_collection);
  if (replace) {
    if (batches.empty())
      throw std::runtime_error("the file has no terms, so --replace would empty the dictionary");
    connection.run_command("DELETE FROM " + table);
  }

  ProgressReporter progress(batches);
  if (dictionary.is_collection) {
    // Keywords are unique, and COPY has no ON CONFLICT.
    const std::string staging_table = std::string("pg_temp.") + kStagingRelname;
    connection.run_command("CREATE TABLE " + staging_table + " (id text, term text)");
    for (const CopyBatch& batch : batches)
      copy_batch(connection, staging_table, kStagingRelname, batch, progress);
    return connection
        .run_query("INSERT INTO " + table + " (term) SELECT term FROM " + staging_table +
                   " ON CONFLICT DO NOTHING")
        .affected_row_count();
  }
  std::size_t row_count = 0;
  for (const CopyBatch& batch : batches) {
    copy_batch(connection, table, dictionary.relname, batch, progress);
    advance_sequences(connection, table, batch);
    row_count += batch.line_numbers.size();
  }
  return row_count;
}

std::string MatchArguments::build_sql(Parameters& parameters) const {
  std::string sql;
  const auto add_argument = [&](const std::string& name, const std::optional<std::string>& value,
                                bool is_list) {
    if (!value) return;
    require_valid_text(*value, "the " + name);
    parameters.emplace_back(*value);
    const std::string parameter = '$' + std::to_string(parameters.size()) + "::text";
    // A list may already have the braces of an array literal.
    sql += ", " + name + " => " +
           (is_list ? "('{' || pg_catalog.btrim(" + parameter + ", '{}') || '}')::text[]" : parameter);
  };
  add_argument("format", format, /*is_list=*/false);
  add_argument("scope", scope, /*is_list=*/false);
  add_argument("languages", languages, /*is_list=*/true);
  add_argument("categories", categories, /*is_list=*/true);
  return sql;
}

}  // namespace wordfilter::cli
