// Reads a file of terms in any supported format (list, CSV, JSON or Hunspell) as validated records.
// `load` and `spell --build` both use it.
#pragma once

#include <functional>
#include <string>

#include "cli/common/errors.h"
#include "cli/input/hunspell.h"
#include "cli/input/layout.h"
#include "cli/input/records.h"

namespace wordfilter::cli {

class TermFile {
 public:
  // For a spelling filter, Hunspell affixes are expanded and no line is a comment.
  enum class Purpose { dictionary, spelling };

  // `table` and `options` must outlive this object. Throws if the layout is ambiguous.
  TermFile(const std::string& path, const std::string& encoding, const TableSchema& table,
           const LayoutOptions& options, Purpose purpose);

  const Layout& layout() const { return layout_; }

  // Each record has at least the layout's fields, and a term in one of them.
  void for_each_record(const std::function<void(const Record&)>& visit) const;

  // Throws `error`. For JSON, its message names an item instead of a line.
  [[noreturn]] void rethrow_error(const LineError& error) const;

 private:
  enum class Format { list_or_csv, json, hunspell, hunspell_without_affixes };

  Format read_and_detect_format(const std::string& encoding);
  void for_each_list_term(const WordVisitor& visit) const;
  void validate_record(const Record& record) const;

  std::string path_;
  std::string extension_;  // in lower case
  const LayoutOptions& options_;
  Purpose purpose_;
  std::string text_;  // without the skipped lines
  Format format_;
  JsonTable json_;
  Layout layout_;
};

}  // namespace wordfilter::cli
