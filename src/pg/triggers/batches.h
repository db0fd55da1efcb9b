// Drives retag and recensor through a table by keyset pagination. Each batch is committed, unless the
// procedure was called in a transaction block, and its last key is saved in wordfilter.retag_progress. An
// interrupted call resumes from that key, provided that the finished batches would still give the same
// result.
#pragma once

#include <functional>
#include <optional>

#include "pg/catalog/trigger_config.h"
#include "pg/server/tables.h"

namespace wordfilter::pg {

// The values of a row's sort columns, as text.
using SortKey = Vector<String>;

struct Batch {
  // The condition on `target` that selects the batch's rows.
  String format_filter() const;
  // The same for `expressions`, which stand for the first columns of `order`. If they stand for only some,
  // the condition also holds for rows just outside the batch.
  String format_range(const Vector<String>& expressions) const;

  bool is_last() const { return last_key.empty(); }

  Oid trigger;   // of the rule to apply
  String table;  // the SQL for FROM or UPDATE, with the alias `target`
  bool has_where_clause;
  bool is_first;  // of this call, for this rule
  Vector<Column> order;
  SortKey previous_key;  // empty at the start of the table
  SortKey last_key = {};
};

struct BatchJob {
  const char* procedure;
  TriggerKind kind;
  Oid table;
  int batch_size;
  // The call's other arguments as SQL, each as `, name => value`.
  String arguments = {};
  // The caller's SQL, which may name the table and its columns. It runs as the caller.
  std::optional<String> where_clause = {};
};

// Calls `process` for each batch of each rule of `job.kind`, with an active snapshot and a temporary memory
// context.
using BatchProcessor = std::function<void(const Batch&)>;
void run_in_batches(FunctionCallInfo fcinfo, const BatchJob& job, const BatchProcessor& process);

// Deletes the saved progress of the rules with these main `triggers`.
void delete_saved_progress(const Vector<Oid>& triggers);

}  // namespace wordfilter::pg
