// `wordfilter censor` and `wordfilter names`, which filter standard input through the server.
//
// Each block of lines is sent as the text[] parameter of one query, and the next block is read while the
// server runs it. HTML or Markdown input is a single document, since markup can span lines.

#include <algorithm>
#include <utility>

#include "cli/backend/postgres/dictionary.h"
#include "cli/commands/commands.h"
#include "cli/common/errors.h"
#include "cli/common/text.h"
#include "cli/input/reader.h"
#include "text/utf8.h"

namespace wordfilter::cli {
namespace {

constexpr std::size_t kMaxDocumentSize = std::size_t{256} << 20;

enum class FilterOutput {
  // One value: the input with its changes. Line terminators and the byte-order mark are preserved.
  edited_text,
  // One value, with a line for each input text.
  json_lines,
  // One row for each match: the text's number, then the columns of find_names.
  match_rows,
};
constexpr int kStartColumn = 3;
constexpr int kMatchColumnCount = 6;

struct FilterQuery {
  std::string sql;
  Parameters parameters;  // the first is a placeholder for the texts
  FilterOutput output;
};

// A lone CR does not end a line, so that line numbers agree with those of paste and wc. The exception is an
// input without any LF, which is entirely in the first block: it has classic Mac OS line terminators.
TextArray split_lines(std::string_view block, bool is_first_block, bool keep_terminators) {
  const char terminator = is_first_block && !block.contains('\n') ? '\r' : '\n';
  TextArray lines;
  while (!block.empty()) {
    std::string_view line = block.substr(0, std::min(block.find(terminator), block.size()) + 1);
    block.remove_prefix(line.size());
    if (!keep_terminators) {
      if (line.ends_with('\n')) line.remove_suffix(1);
      if (line.ends_with('\r')) line.remove_suffix(1);
    }
    lines.push_back(line);
  }
  return lines;
}

// Returns the columns in [begin, end), each preceded by a tab.
std::string format_columns(const Result& matches, int row, int begin, int end) {
  std::string fields;
  for (int column = begin; column < end; ++column) {
    fields += '\t';
    for (const char byte : matches.get_text(row, column))
      fields += byte == '\t' || byte == '\n' || byte == '\r' ? ' ' : byte;
  }
  return fields;
}

void write_block_result(const Result& result, FilterOutput kind, std::size_t first_line_number) {
  if (kind != FilterOutput::match_rows) return write_output(result.get_text(0, 0));
  std::string output;
  for (int row = 0; row < result.row_count(); ++row) {
    output += std::to_string(first_line_number + result.get_unsigned(row, 0) - 1) +
              format_columns(result, row, 1, kMatchColumnCount) + '\n';
  }
  write_output(output);
}

// Converts each match's position in `document` to a line number and a position in that line.
void write_document_matches(const Result& matches, std::string_view document) {
  std::string output;
  std::size_t line_number = 1;
  std::size_t line_offset = 0;  // in characters, like line_length
  std::size_t line_length = text::count_chars(consume_line(document));
  for (int row = 0; row < matches.row_count(); ++row) {
    const std::size_t start = matches.get_unsigned(row, kStartColumn);
    for (; start > line_offset + line_length && !document.empty(); ++line_number)
      line_offset += std::exchange(line_length, text::count_chars(consume_line(document)));
    output += std::to_string(line_number) + format_columns(matches, row, 1, kStartColumn) + '\t' +
              std::to_string(start - line_offset) +
              format_columns(matches, row, kStartColumn + 1, kMatchColumnCount) + '\n';
  }
  write_output(output);
}

void filter_document(FilterQuery& query, Connection& connection, BlockReader& reader) {
  std::string input;
  for (std::string_view block; !(block = reader.read_block()).empty();) {
    input += block;
    if (input.size() > kMaxDocumentSize)
      throw std::runtime_error(
          "the input is larger than 256 MiB\nHINT: --lines processes each line separately.");
  }
  std::string_view document = strip_bom(input);
  if (query.output == FilterOutput::edited_text) {
    write_output(std::string_view(input).substr(0, input.size() - document.size()));
  } else {
    document = document.substr(0, document.find_last_not_of("\r\n") + 1);
  }
  TextArray texts;
  texts.push_back(document);
  query.parameters.front() = texts.bytes();
  const Result result = connection.run_query(query.sql, query.parameters);
  if (query.output == FilterOutput::match_rows) return write_document_matches(result, document);
  write_output(result.get_text(0, 0));
}

// Sends each block before it writes the previous block's result, so that client and server run concurrently.
void filter_lines(FilterQuery& query, Connection& connection, BlockReader& reader) {
  const bool is_edit = query.output == FilterOutput::edited_text;
  std::size_t pending_line_number = 0;  // of the first line in the pending query, or 0 if there is none
  const auto finish_pending_query = [&] {
    if (pending_line_number != 0)
      write_block_result(connection.receive_result(), query.output, std::exchange(pending_line_number, 0));
  };
  try {
    for (std::string_view block; !(block = reader.read_block()).empty();) {
      const bool is_first_block = reader.first_line_number() == 1;
      const std::string_view text = is_first_block ? strip_bom(block) : block;
      if (is_edit) write_output(block.substr(0, block.size() - text.size()));
      const TextArray lines = split_lines(text, is_first_block, /*keep_terminators=*/is_edit);

      const Result previous = pending_line_number != 0 ? connection.receive_result() : Result();
      query.parameters.front() = lines.bytes();
      connection.send_query(query.sql, query.parameters);
      if (pending_line_number != 0) write_block_result(previous, query.output, pending_line_number);
      pending_line_number = reader.first_line_number();
      if (!reader.is_block_ready()) finish_pending_query();
    }
  } catch (const LineError&) {
    finish_pending_query();
    throw;
  }
  finish_pending_query();
}

void filter_input(FilterQuery query, Connection& connection, const CommonOptions& common,
                  const FilterOptions& options) {
  BlockReader reader(kStandardInput, common.encoding);
  if (options.match_arguments.has_markup() && !options.split_markup_lines)
    return filter_document(query, connection, reader);
  filter_lines(query, connection, reader);
}

// Concatenates `expression` over all lines, since one value is far cheaper to transfer than a row for each
// line. In a select list, unlike in FROM, unnest does not materialize its rows.
std::string build_concatenation_sql(const std::string& expression) {
  return "SELECT pg_catalog.string_agg(" + expression +
         ", '') FROM (SELECT pg_catalog.unnest($1::text[])) input (line)";
}

std::string build_json_lines_sql(const std::string& expression) {
  return build_concatenation_sql(expression + "::text || E'\\n'");
}

}  // namespace

void run_censor(const CommonOptions& common, const CensorOptions& options) {
  require_valid_text(options.mask, "the mask");
  const FilterOptions& filter = options.filter;
  Connection connection(common.conninfo);
  Parameters parameters{"", options.mask};
  const std::string arguments = "(line, " + describe_dictionary(connection, filter.dictionary).regclass_sql +
                                ", $2::text, " + std::to_string(options.min_severity) +
                                filter.match_arguments.build_sql(parameters);
  const std::string sql =
      filter.output_json
          ? build_json_lines_sql(connection.qualify_function("profanity_report") + arguments + ")")
          : build_concatenation_sql(connection.qualify_function("censor") + arguments + ", keep => " +
                                    std::to_string(options.keep) + ")");
  filter_input({sql, parameters, filter.output_json ? FilterOutput::json_lines : FilterOutput::edited_text},
               connection, common, filter);
}

void run_names(const CommonOptions& common, const FilterOptions& options) {
  Connection connection(common.conninfo);
  const DictionaryInfo dictionary = describe_dictionary(connection, options.dictionary);
  const bool has_integer_key = std::ranges::any_of(
      dictionary.table.columns, [](const Column& column) { return column.is_key && column.is_integer; });
  Parameters parameters{""};
  const std::string matches = "(SELECT person_id, name, start, length, matched FROM " +
                              connection.qualify_function(has_integer_key ? "find_names" : "find_terms") +
                              "(line, " + dictionary.regclass_sql +
                              options.match_arguments.build_sql(parameters) + ") found (person_id, name)) m";
  // A lateral function call runs once for each line in turn, which preserves the input order.
  const std::string sql =
      options.output_json
          ? build_json_lines_sql("pg_catalog.array_to_json(ARRAY(SELECT m FROM " + matches + "))")
          : "SELECT number, m.* FROM pg_catalog.unnest($1::text[]) WITH ORDINALITY input (line, number), "
            "LATERAL " +
                matches;
  filter_input({sql, parameters, options.output_json ? FilterOutput::json_lines : FilterOutput::match_rows},
               connection, common, options);
}

}  // namespace wordfilter::cli
