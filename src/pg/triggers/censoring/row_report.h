// The value of a report column: a jsonb object with one entry for each reported column, under its name.
//
// A stored entry can hold more than a new match would find: the words that were masked, and with
// keep_original the original text. So entries are carried over and extended rather than recomputed. They come
// with the row, and may be malformed, forged, or filed under a column's former name.
#pragma once

#include <optional>

#include "pg/functions/json.h"
#include "pg/triggers/censoring/censor_rule.h"

namespace wordfilter::pg {

// One entry, in the format of profanity_report.
class ColumnReport {
 public:
  // Returns none unless `json` has that format.
  static std::optional<ColumnReport> parse(std::optional<Json> json);

  Json json() const { return json_; }
  std::size_t word_count() const { return words_.size(); }

  // Whether `body` is the censored text that the report records.
  bool has_output(InputValue body) const;
  bool has_same_output(const ColumnReport& other) const { return output_ == other.output_; }
  // Whether `body` is the text that was censored. Without "content", this is known only for plain text.
  bool has_input(InputValue body) const;
  bool describes(InputValue body) const { return has_output(body) || has_input(body); }

  // Merges in the words of `next`, a report on this one's output, at their offsets in this one's input.
  Json compose(const ColumnReport& next) const;

 private:
  ColumnReport(Json json, Vector<Json> words, Json output)
      : json_(json), words_(std::move(words)), output_(output) {}

  Json json_;
  Vector<Json> words_;
  Json output_;
};

class RowReport {
 public:
  // Starts from the report of `row`, or of `old_row` if that is no object. `old_row` is null for an INSERT.
  // Each entry moves to the column whose value it describes, and one that describes no value is removed.
  RowReport(const CensorRule& rule, const CensoredRow& row, const CensoredRow* old_row);

  std::optional<Json> get_entry(const Column& column) const;
  void set_entry(const Column& column, std::optional<Json> entry);

  // For a column that an UPDATE leaves unchanged: puts back the old entry, unless the new one lists as many
  // words for the same text. Returns false if the column has no entry, and a removed one may have been its
  // own.
  bool restore_entry(const Column& column);

  // None if the row has no report, and no entry was set.
  std::optional<Datum> to_datum();

 private:
  Vector<JsonMember> members_;
  Vector<JsonMember> old_members_;
  bool exists_ = false;
  bool has_removed_entry_ = false;
};

}  // namespace wordfilter::pg
