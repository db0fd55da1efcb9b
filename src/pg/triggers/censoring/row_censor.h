// Applies a rule to one row.
//
// A rule can make several passes over a row: one before the user's BEFORE triggers and one after them, and
// both again when an INSERT turns into an UPDATE (ON CONFLICT) or an UPDATE into an INSERT (a partition
// move). Each pass gets the result of the previous one. A text that is still that pass's output keeps its
// result, so that it isn't masked twice or reported as clean. If the scope has changed, the text is censored
// again from that pass's input, so that only the row's final tenant decides.
#pragma once

#include <functional>
#include <optional>

#include "pg/functions/json.h"
#include "pg/triggers/censoring/censor_rule.h"

namespace wordfilter::pg {

// The result of a pass for one of the rule's text columns.
struct TextResult {
  enum class Status : uint8_t {
    skipped,      // an UPDATE left the text unchanged
    provisional,  // the first pass did not use the row's scope, so the main pass must censor `input` again
    censored,
  };

  Status status = Status::skipped;
  bool is_masked = false;
  NullableDatum input;
  NullableDatum output;
  std::optional<Json> input_report = {};  // the column's entry in the report, before and after the pass
  std::optional<Json> output_report = {};
};

struct PassResult {
  bool is_first_pass;
  NullableDatum scope;
  SmallVector<TextResult, 2> texts = {};
  std::optional<Datum> report = {};  // none to leave the report column as it is
  bool has_rejected_words = false;   // in a stored text, which is not rejected

  bool has_masked_text() const { return std::ranges::any_of(texts, &TextResult::is_masked); }
};

struct PassOptions {
  bool is_first_pass = false;
  const PassResult* previous = nullptr;
  // Whether the INSERT is the second half of an UPDATE that moves the row to another partition.
  bool is_partition_move = false;
  // Whether to censor unchanged texts too.
  bool is_recensoring = false;
  // Whether policies may hide dictionary rows from recensor, which must then clear no flag.
  bool keeps_flags = false;
  // Whether an UPDATE assigns the report column.
  bool assigns_report = false;
  // Called before the dictionary is used. If it returns false, only the shared words apply.
  std::function<bool()> check_scope = [] { return true; };
};

// `old_row` is null for an INSERT. Raises an error if the rule rejects the row.
PassResult run_censor_pass(const CensorRule& rule, const CensoredRow& row, const CensoredRow* old_row,
                           const PassOptions& options);

}  // namespace wordfilter::pg
