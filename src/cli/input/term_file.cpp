#include "cli/input/term_file.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <span>

#include "cli/common/text.h"
#include "cli/input/reader.h"
#include "text/utf8.h"

namespace wordfilter::cli {
namespace {

constexpr std::size_t kSampleLineCount = 1000;

struct Line {
  std::size_t number;
  std::string_view text;  // trimmed, and not empty
};

std::string get_lower_case_extension(const std::string& path) {
  std::string extension = path.substr(std::min(path.rfind('.'), path.size()));
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

bool ends_with_separator(std::string_view line) { return std::string_view(",;|").contains(line.back()); }
bool starts_with_separator(std::string_view line) { return std::string_view(",;|").contains(line.front()); }

bool is_quoted(std::string_view line) {
  return line.size() > 2 && (line.front() == '"' || line.front() == '\'') && line.back() == line.front();
}

// Returns the text after the last of `separators` if it is a number, and otherwise an empty string.
std::string_view get_trailing_number(std::string_view line, std::string_view separators) {
  const std::size_t offset = line.find_last_of(separators);
  const std::string_view field = offset == std::string_view::npos ? "" : text::trim(line.substr(offset + 1));
  return is_digit_string(field) ? field : "";
}

bool has_number_field(std::string_view line) {
  const std::size_t offset = line.find_first_of(",;|");
  return !get_trailing_number(line, ",;|:=").empty() ||
         (offset != std::string_view::npos && is_digit_string(line.substr(0, offset)));
}

bool has_bullet(std::string_view line) {
  const std::size_t size = line.find(' ');
  if (size == std::string_view::npos) return false;
  const std::string_view prefix = line.substr(0, size);
  return prefix == "-" || prefix == "*" || prefix == "•" ||
         ((prefix.ends_with('.') || prefix.ends_with(')')) && is_digit_string(prefix.substr(0, size - 1)));
}

// "the 23135851162": unlike the numbers in Apollo 11 and Boeing 747, frequencies are in descending order.
bool is_frequency_list(std::span<const Line> lines) {
  const auto get_frequency = [](const Line& line) {
    return std::strtod(std::string(get_trailing_number(line.text, " ")).c_str(), nullptr);
  };
  return lines.size() > 1 && get_frequency(lines.back()) > 0 &&
         get_frequency(lines.front()) > get_frequency(lines.back()) &&
         std::ranges::is_sorted(lines, std::greater(), get_frequency);
}

struct FormatCheck {
  bool (*matches)(std::string_view line);
  const char* reason;
  const char* hint;
};

// A single line that matches may be a term, so a check fails only if at least half of the lines match.
constexpr auto kFormatChecks = std::to_array<FormatCheck>({
    {ends_with_separator, "has a trailing comma or other separator",
     "--format csv reads the lines as fields"},
    {starts_with_separator, "starts with a comma or other separator",
     "--format csv reads the lines as fields"},
    {is_quoted, "is in quotes", "--format csv removes double quotes"},
    {has_number_field, "has a count or another number beside the term",
     "--columns term,- ignores a second field"},
    {has_bullet, "starts with a bullet or a number", "Remove these prefixes"},
});

[[noreturn]] void throw_format_error(const Line& line, const std::string& reason, const std::string& hint) {
  throw LineError(line.number,
                  reason + "\nHINT: " + hint + ", and --format list takes whole lines as terms.");
}

// Rejects "Ada Lovelace"@en and "7"^^xsd:integer.
void reject_rdf_literal(const Line& term) {
  const std::size_t offset = term.text.rfind('"');
  if (offset == std::string_view::npos) return;
  const std::string_view suffix = term.text.substr(offset + 1);
  if (suffix.starts_with('@') || suffix.starts_with("^^")) {
    throw_format_error(term, "has a language tag or a type after the term, as SPARQL writes in TSV",
                       "Export the result as CSV");
  }
}

// Throws a LineError if `lines` have the syntax of another format instead of one bare term each.
void validate_list_format(std::span<const Line> lines) {
  if (lines.empty()) return;
  for (const Line& line : lines) {
    reject_rdf_literal(line);
    if (line.text.contains('\t'))
      throw_format_error(line, "has a tab, so it may have several fields",
                         "--columns names each field (- ignores one)");
  }
  const std::span<const Line> sample = lines.first(std::min(lines.size(), kSampleLineCount));
  for (const FormatCheck& check : kFormatChecks) {
    if (2 * std::ranges::count_if(sample, check.matches, &Line::text) >= std::ssize(sample))
      throw_format_error(*std::ranges::find_if(sample, check.matches, &Line::text), check.reason, check.hint);
  }
  if (is_frequency_list(sample))
    throw_format_error(lines.front(), "has a count after the term", "cut -d ' ' -f 1 removes it");
  const auto has_affix_flags = [](const Line& line) { return line.text.contains('/'); };
  if (is_digit_string(lines.front().text) &&
      10 * std::ranges::count_if(sample, has_affix_flags) >= std::ssize(sample))
    throw_format_error(lines.front(), "is a count, as in a Hunspell .dic file",
                       "--format hunspell reads one");
}

}  // namespace

TermFile::TermFile(const std::string& path, const std::string& encoding, const TableSchema& table,
                   const LayoutOptions& options, Purpose purpose)
    : path_(path),
      extension_(get_lower_case_extension(path)),
      options_(options),
      purpose_(purpose),
      format_(read_and_detect_format(encoding)) {
  try {
    if (format_ == Format::json) json_ = parse_json_table(text_);
    layout_ = format_ == Format::list_or_csv ? detect_layout(text_, extension_, table, options)
                                             : make_layout(json_.header, table, options);
  } catch (const LineError& error) {
    rethrow_error(error);
  }
}

// Fills text_, except for a file that the Hunspell library reads.
TermFile::Format TermFile::read_and_detect_format(const std::string& encoding) {
  const bool is_dic = options_.format.empty() ? extension_ == ".dic" : options_.format == "hunspell";
  if (is_dic && !find_affix_file(path_).empty()) return Format::hunspell;

  text_ = BlockReader(path_, encoding).read_all();
  std::string_view remaining = text_;
  for (std::size_t i = 0; i < options_.skipped_line_count && !remaining.empty(); ++i) consume_line(remaining);
  text_.erase(0, text_.size() - remaining.size());

  // A word processor's .dic file is a word list without an entry count.
  if (is_dic && starts_with_entry_count(text_)) {
    if (purpose_ == Purpose::spelling && text_.contains('/')) {
      throw std::runtime_error("the .aff file that defines the flags of " + path_ +
                               " is missing\nHINT: Put it in the same directory, with the same base name.");
    }
    return Format::hunspell_without_affixes;
  }
  const bool is_json = options_.format.empty() ? extension_ == ".json" || extension_ == ".jsonl" ||
                                                     extension_ == ".ndjson" || starts_with_json(text_)
                                               : options_.format == "json";
  return is_json ? Format::json : Format::list_or_csv;
}

void TermFile::for_each_record(const std::function<void(const Record&)>& visit) const {
  const auto validate_and_visit = [&](const Record& record) {
    validate_record(record);
    visit(record);
  };
  Record record{.line_number = 0, .fields = {""}};
  const auto visit_word = [&](std::size_t line_number, std::string_view word) {
    record.line_number = line_number;
    record.fields.front() = word;
    visit(record);
  };
  switch (format_) {
    case Format::json:
      std::ranges::for_each(json_.records, validate_and_visit);
      return;
    case Format::hunspell:
      return for_each_hunspell_word(path_, /*expand_affixes=*/purpose_ == Purpose::spelling, visit_word);
    case Format::hunspell_without_affixes:
      return for_each_stem(text_, visit_word);
    case Format::list_or_csv:
      if (layout_.is_list) return for_each_list_term(visit_word);
      for (CsvReader reader(text_, layout_.separator, options_.skipped_line_count + 1);
           reader.read_record(record);) {
        if (record.line_number > layout_.header_line_number) validate_and_visit(record);
      }
  }
}

// An explicit --format list disables comments and format validation.
void TermFile::for_each_list_term(const WordVisitor& visit) const {
  const bool is_verbatim = options_.format == "list";
  std::vector<Line> lines;
  std::size_t comment_count = 0;
  std::string_view remaining = text_;
  for (std::size_t number = options_.skipped_line_count + 1; !remaining.empty(); ++number) {
    const std::string_view term = text::trim(consume_line(remaining));
    if (!is_verbatim && purpose_ == Purpose::dictionary && (term == "#" || term.starts_with("# "))) {
      ++comment_count;
    } else if (!term.empty()) {
      lines.push_back({number, term});
    }
  }
  if (options_.has_header == true && !lines.empty()) lines.erase(lines.begin());
  if (!is_verbatim) validate_list_format(lines);
  if (comment_count > 0)
    log_message("skipping " + format_count(comment_count, "comment") + "; --format list would load them");
  for (const Line& line : lines) visit(line.number, line.text);
}

void TermFile::validate_record(const Record& record) const {
  const auto make_error = [&](const std::string& reason) { return LineError(record.line_number, reason); };
  const auto& fields = layout_.fields;
  if (record.fields.size() < fields.size() || record.width() > fields.size()) {
    throw make_error("has " + format_count(record.fields.size(), "field") + ", not " +
                     std::to_string(fields.size()) + kColumnsHint);
  }
  bool has_term = false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Column* column = fields[i].column;
    const std::string& value = record.fields[i];
    if (value.empty() && column != nullptr && column->is_key && !column->has_default)
      throw make_error("has no " + column->name);
    if (value.empty() || fields[i].is_ignored) continue;
    if (column == nullptr)
      throw make_error("field " + std::to_string(i + 1) + " has no name in the header" + kColumnsHint);
    if (!column->is_term) continue;
    has_term = true;
    reject_rdf_literal({record.line_number, value});
    if (format_ == Format::list_or_csv &&
        value.find(layout_.separator, value.find_first_of("\r\n")) != std::string::npos)
      throw make_error("a quoted term spans several rows");
  }
  if (!has_term) throw make_error("has no term");
}

void TermFile::rethrow_error(const LineError& error) const {
  if (format_ != Format::json) throw error;  // NOLINT(bugprone-exception-copy-constructor-throws)
  throw std::runtime_error("item " + std::to_string(error.line_number()) + ": " + error.reason());
}

}  // namespace wordfilter::cli
