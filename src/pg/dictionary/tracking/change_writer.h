// Turns the current transaction's writes to dictionaries into change log records, at the finest granularity
// that keeps the log short.
//
// The work is done in the tracking triggers' WHEN clause, which the server evaluates as soon as it has
// written the row. A trigger function runs only at the end of the statement, and a reader before then would
// see rows that are not in the log. The clause is never true, so no trigger event is queued.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "pg/server/boundary.h"

namespace wordfilter::pg::dict {

// Incremented by each local event that can change a match's result without changing its snapshot.
inline uint64_t generation = 1;

// Whether the changes of `command` need no record, because it has logged an epoch that no reader has seen.
bool is_covered(Oid dictionary, CommandId command);

// What is known of a changed row. With neither a key nor a scope, any row may have changed.
struct ChangedRow {
  Oid key_type = InvalidOid;
  std::optional<std::string_view> key = {};
  std::optional<std::string_view> scope = {};

  friend bool operator==(const ChangedRow&, const ChangedRow&) = default;
};

void log_change(Oid dictionary, CommandId command, const ChangedRow& row = {});

// A reader calls this before it scans the log. It may build an image from the records that it sees, so later
// changes need new records.
void record_read(Oid dictionary, CommandId snapshot_command);

// Deletes all records of `dictionary`, and this transaction's state for it.
void discard_change_records(Oid dictionary);

// Equal for two snapshots of one transaction if they see the same subset of that transaction's records.
struct LocalWriteVersion {
  uint64_t edit_count = 0;
  CommandId command = 0;

  friend bool operator==(const LocalWriteVersion&, const LocalWriteVersion&) = default;
};

LocalWriteVersion get_local_write_version(CommandId snapshot_command);

void before_commit();
void after_subtransaction_abort() noexcept;
void after_transaction() noexcept;

// Called before `relid` is truncated, possibly before the privilege check.
void track_truncation(Oid relid);

// InvalidOid means every table.
void invalidate_tracked_tables(Oid relid) noexcept;

}  // namespace wordfilter::pg::dict
