// `wordfilter spell`: builds a Bloom filter from a word list, and lists the words that are not in it. Runs
// the extension's code in this process, without a server.

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <unordered_set>

#include "bloom/builder.h"
#include "bloom/filter.h"
#include "bloom/spelling.h"
#include "cli/commands/commands.h"
#include "cli/common/errors.h"
#include "cli/common/text.h"
#include "cli/input/reader.h"
#include "cli/input/term_file.h"

namespace wordfilter::cli {
namespace {

namespace fs = std::filesystem;

std::string read_filter_file(const std::string& path) {
  try {
    return read_binary_file(path);
  } catch (const std::system_error& error) {
    throw std::runtime_error(std::string(error.what()) +
                             "\nHINT: wordfilter spell --build WORDLIST makes a filter.");
  }
}

void add_words(const CommonOptions& common, const SpellOptions& options, bloom::Builder& builder) {
  const TableSchema table{.name = "a word list",
                          .columns = {{.name = "word", .is_term = true, .is_text = true}}};
  const TermFile file(options.word_list_path, common.encoding, table, options.layout,
                      TermFile::Purpose::spelling);
  const std::vector<Field>& fields = file.layout().fields;
  const auto field_index = static_cast<std::size_t>(
      std::ranges::find(fields, table.columns.data(), &Field::column) - fields.begin());
  try {
    file.for_each_record([&](const Record& record) { builder.add(record.fields.at(field_index)); });
  } catch (const LineError& error) {
    file.rethrow_error(error);
  }
}

// Writes a temporary file and renames it, so that a failure leaves the previous filter intact.
void write_filter_file(const std::string& path, std::string_view bytes) {
  const bool is_written_in_place = fs::is_symlink(path) || fs::is_other(path);
  const std::string temp_path = is_written_in_place ? path : path + '.' + std::to_string(getpid());
  std::ofstream file(temp_path, std::ios::binary);
  file << bytes;
  file.close();
  std::error_code error(file ? 0 : errno, std::generic_category());
  if (!is_written_in_place) {
    if (!error) fs::rename(temp_path, path, error);
    if (error) unlink(temp_path.c_str());
  }
  if (error) throw std::system_error(error, "cannot write " + path);
}

}  // namespace

void run_spell_build(const CommonOptions& common, const SpellOptions& options) {
  if (std::error_code ignored; fs::equivalent(options.word_list_path, options.filter_path, ignored)) {
    throw UsageError("the filter would overwrite its own word list");
  }
  bloom::Builder builder(
      {.fp_rate = options.fp_rate, .expected = options.expected_word_count, .words = true});
  add_words(common, options, builder);
  const auto bytes = builder.build();
  const std::string_view file(bytes.data(), bytes.size());
  if (bloom::FilterView(file).estimate().items == 0) throw std::runtime_error("the word list has no words");
  write_filter_file(options.filter_path, file);
  log_message("wrote " + format_count(file.size(), "byte") + " to " + options.filter_path);
}

void run_spell_check(const CommonOptions& common, const SpellOptions& options) {
  const std::string file = read_filter_file(options.filter_path);
  const bloom::FilterView filter(file);

  std::unordered_set<std::string> reported_words;
  std::string line;
  const auto check_text = [&](std::string_view text) {
    bloom::for_each_misspelling(
        text, [&](std::string_view word) { return filter.contains(word); },
        [&](std::string_view word) {
          if (reported_words.emplace(word).second) line.append(line.empty() ? "" : " ").append(word);
        });
  };
  for (const std::string& word : options.words) {
    require_valid_text(word, "a word");
    check_text(word);
  }
  if (options.words.empty()) {
    BlockReader reader(kStandardInput, common.encoding);
    for (std::string_view block; !(block = reader.read_block()).empty();) check_text(block);
  }
  write_output(line + '\n');
}

}  // namespace wordfilter::cli
