// profanity_report: describes each match in the terms of the ApiLayer Bad Words API, and censors the
// document. The host serializes the words as JSON.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "api/censor.h"

namespace wordfilter::api {

struct ReportWord {
  ByteRange source;  // in the string's UTF-8
  std::string_view original;
  std::string_view word;  // the entry, without wildcards
  std::optional<std::string_view> category;
  int info;  // the severity, less 1
  unsigned deviations;
  std::size_t replaced_length;  // the characters of mask that were written
};

// The members by which the words of one string refer to it. Each word repeats them, so long paths share a
// budget that is linear in the document's size. A string with a long path always has its index.
struct PathFields {
  bool has_path;
  bool has_string_index;
};

class ReportWriter {
 public:
  // Called before the string is masked. Its words follow.
  virtual void begin_string(const DocumentString& string, std::size_t word_count, PathFields fields) = 0;
  virtual void add_word(const ReportWord& word) = 0;

 protected:
  ~ReportWriter() = default;
};

void write_report(const Search& search, const Document& document, const Mask& mask, DocumentEditor& editor,
                  ReportWriter& writer);

// The characters that are substituted or skipped in a match of any mode. Letter case does not count.
unsigned count_deviations(const Settings& settings, std::string_view text, const Match& match);

}  // namespace wordfilter::api
