#include "pg/dictionary/tracking/change_writer.h"

#include "base/maps.h"
#include "pg/dictionary/table/dictionary_table.h"
#include "pg/dictionary/table/registration.h"
#include "pg/dictionary/tracking/change_log.h"
#include "pg/server/boundary.h"
#include "pg/server/resources.h"

extern "C" {
#include <access/heapam.h>
#include <access/parallel.h>
#include <access/xact.h>
#include <common/pg_prng.h>
#include <storage/bufmgr.h>
#include <storage/lmgr.h>
#include <utils/snapmgr.h>
}

namespace wordfilter::pg::dict {
namespace {

// Counting the backlog takes a scan, so a commit does it with a probability of (its records / this constant).
constexpr uint64_t kRecordsPerMeasurement = 64;

// Above these limits, a transaction logs an epoch instead of scope records.
constexpr std::size_t kMaxScopes = kMaxBacklog;
constexpr std::size_t kMaxBacklogWithScopes = 16 * kMaxBacklog;

struct DictionaryWrites {
  std::size_t backlog = 0;  // records since the last reset
  bool has_reset = false;
  CommandId latest_command = FirstCommandId;
  // The command that needs no more records, for any row and for the rows of each scope.
  CommandId covered_command = InvalidCommandId;
  FlatMap<String, CommandId> covered_in_scope;

  // Called when a reader has seen the records of the commands before `end`, or they have been rolled back.
  void uncover_before(CommandId end) noexcept {
    if (covered_command < end) covered_command = InvalidCommandId;
    for (auto& [scope, command] : covered_in_scope) {
      if (command < end) command = InvalidCommandId;
    }
  }
};

struct TransactionWrites {
  FlatMap<Oid, DictionaryWrites> dictionaries;
  LocalWriteVersion all;
};

TransactionWrites& get_transaction_writes() {
  static auto* state = new TransactionWrites;
  return *state;
}

constexpr std::size_t kMaxTrackedTables = 1024;

struct TrackedTable {
  bool is_valid = false;
  Oid dictionary = InvalidOid;
  std::optional<Columns> columns;  // nullopt while the settings do not match the table
  bool has_key_index = false;
};

FlatMap<Oid, TrackedTable>& get_tracked_tables() {
  static auto* tables = new FlatMap<Oid, TrackedTable>;
  return *tables;
}

const TrackedTable& get_tracked_table(Relation table) {
  if (get_tracked_tables().size() > kMaxTrackedTables) get_tracked_tables().clear();
  TrackedTable& tracked = get_tracked_tables()[table->rd_id];
  if (tracked.is_valid) return tracked;

  // The writer's lock keeps the table's triggers and columns as they are.
  const ScopedMemoryContext scratch;
  tracked.dictionary = find_dictionary_root(table->rd_id);
  tracked.columns.reset();
  if (const auto registration = try_read_registration(table->rd_id)) {
    try {
      tracked.columns.emplace(table, *registration);
      tracked.has_key_index = KeyLookup::has_key_index(table, tracked.columns->key_number());
    } catch (const ValidationError&) {  // NOLINT(bugprone-empty-catch): readers report it
    }
  }
  tracked.is_valid = true;
  return tracked;
}

// A tuple that the current transaction has inserted or deleted. Any role can call log_change with any TID, so
// the tuple header is checked.
class WrittenTuple {
 public:
  enum class RowOperation { inserted, deleted };

  WrittenTuple(Relation table, const ItemPointerData* tid, RowOperation operation) {
    if (!ItemPointerIsValid(tid) || !BlockNumberIsValid(ItemPointerGetBlockNumberNoCheck(tid))) return;
    tuple_.t_self = *tid;
    call_postgres([&] {
      if (!heap_fetch(table, SnapshotAny, &tuple_, &buffer_, false)) return;
      LockBuffer(buffer_, BUFFER_LOCK_SHARE);
      command_ = operation == RowOperation::inserted ? get_inserting_command(tuple_.t_data)
                                                     : get_deleting_command(tuple_.t_data);
      LockBuffer(buffer_, BUFFER_LOCK_UNLOCK);
    });
  }
  WrittenTuple(const WrittenTuple&) = delete;
  WrittenTuple& operator=(const WrittenTuple&) = delete;
  ~WrittenTuple() {
    if (BufferIsValid(buffer_)) ReleaseBuffer(buffer_);
  }

  bool exists() const { return command_ != InvalidCommandId; }
  CommandId command() const { return command_; }

  Columns::Row row(Relation table, const Columns& columns) {
    Columns::Row row = columns.make_row();
    if (exists()) call_postgres([&] { columns.fetch(&tuple_, table->rd_att, row); });
    return row;
  }

 private:
  static CommandId get_inserting_command(HeapTupleHeader header) {
    if (!TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetRawXmin(header))) return InvalidCommandId;
    // A row from COPY FREEZE no longer counts as this transaction's, but still has its command ID.
    return HeapTupleHeaderXminFrozen(header) ? HeapTupleHeaderGetRawCommandId(header)
                                             : HeapTupleHeaderGetCmin(header);
  }

  static CommandId get_deleting_command(HeapTupleHeader header) {
    const bool is_current_transaction =
        (header->t_infomask & HEAP_XMAX_INVALID) == 0 && !HEAP_XMAX_IS_LOCKED_ONLY(header->t_infomask) &&
        TransactionIdIsCurrentTransactionId(HeapTupleHeaderGetUpdateXid(header));
    return is_current_transaction ? HeapTupleHeaderGetCmax(header) : InvalidCommandId;
  }

  HeapTupleData tuple_ = {};
  Buffer buffer_ = InvalidBuffer;
  CommandId command_ = InvalidCommandId;
};

// Lets a bulk load skip the heap fetch for each row. The writing command's ID lies between the active
// snapshot's and the current one, so it is known when those are equal.
bool is_bulk_load(Oid dictionary) {
  const CommandId current = GetCurrentCommandId(false);
  return is_covered(dictionary, current) && ActiveSnapshotSet() && GetActiveSnapshot()->curcid == current;
}

void track_row(Relation table, const ItemPointerData* old_tid, const ItemPointerData* new_tid) {
  const TrackedTable& tracked = get_tracked_table(table);
  if (!OidIsValid(tracked.dictionary) || is_bulk_load(tracked.dictionary)) return;
  WrittenTuple before(table, old_tid, WrittenTuple::RowOperation::deleted);
  WrittenTuple after(table, new_tid, WrittenTuple::RowOperation::inserted);
  if (!before.exists() && !after.exists()) return;
  const CommandId command = (after.exists() ? after : before).command();
  if (is_covered(tracked.dictionary, command)) return;
  if (!tracked.columns) return log_change(tracked.dictionary, command);

  const Columns& columns = *tracked.columns;
  const Columns::Row old_row = before.row(table, columns);
  const Columns::Row new_row = after.row(table, columns);
  const bool is_update = before.exists() && after.exists();
  if (is_update && columns.are_identical(old_row, new_row, table->rd_att)) return;

  KeyCodec::Buffer buffers[4];
  const auto describe = [&](const Columns::Row& row, KeyCodec::Buffer& key, KeyCodec::Buffer& scope) {
    ChangedRow changed{columns.keys().type(), columns.encode_key(row, key), columns.encode_scope(row, scope)};
    // Without an index, a key record would invalidate the image for every tenant.
    if (changed.scope && !tracked.has_key_index) changed.key.reset();
    return changed;
  };
  const auto old_version =
      before.exists() ? std::optional(describe(old_row, buffers[0], buffers[1])) : std::nullopt;
  const auto new_version =
      after.exists() ? std::optional(describe(new_row, buffers[2], buffers[3])) : std::nullopt;
  if (old_version) log_change(tracked.dictionary, command, *old_version);
  if (new_version && new_version != old_version) log_change(tracked.dictionary, command, *new_version);
}

// Runs `body` if the relation is a heap table on which this transaction holds `lock` or a stronger one.
template <class Body>
void with_locked_table(Oid relid, LOCKMODE lock, Body body) {
  Relation table = call_postgres([&] { return RelationIdGetRelation(relid); });
  if (table == nullptr) return;
  if (table->rd_rel->relkind == RELKIND_RELATION && table->rd_tableam == GetHeapamTableAmRoutine() &&
      call_postgres([&] { return CheckRelationLockedByMe(table, lock, true); })) {
    body(table);
  }
  call_postgres([&] { RelationClose(table); });
}

}  // namespace

bool is_covered(Oid dictionary, CommandId command) {
  const auto found = get_transaction_writes().dictionaries.find(dictionary);
  return found != get_transaction_writes().dictionaries.end() && found->second.covered_command == command;
}

void log_change(Oid dictionary, CommandId command, const ChangedRow& row) {
  if (is_covered(dictionary, command)) return;
  DictionaryWrites& writes = get_transaction_writes().dictionaries[dictionary];
  const auto scope = row.scope ? writes.covered_in_scope.find(*row.scope) : writes.covered_in_scope.end();
  const bool is_known_scope = scope != writes.covered_in_scope.end();
  if (is_known_scope && scope->second == command) return;

  writes.latest_command = std::max(writes.latest_command, command);
  get_transaction_writes().all = {get_transaction_writes().all.edit_count + 1,
                                  std::max(get_transaction_writes().all.command, command + 1)};
  generation++;
  writes.backlog++;

  const auto fits = [](std::optional<std::string_view> payload) {
    return payload && payload->size() <= kMaxPayloadSize;
  };
  if (fits(row.key) && writes.backlog <= kMaxBacklog) {
    append_record(dictionary, command, RecordKind::key, row.key_type, *row.key);
  } else if (fits(row.scope) && writes.backlog <= kMaxBacklogWithScopes &&
             (is_known_scope || writes.covered_in_scope.size() < kMaxScopes)) {
    append_record(dictionary, command, RecordKind::scope, InvalidOid, *row.scope);
    writes.covered_in_scope[String(*row.scope)] = command;
  } else {
    // A reset supersedes earlier records, so it cannot be used after a nested command has logged: a snapshot
    // may see this command and not the nested one.
    const bool resets = command == writes.latest_command;
    append_record(dictionary, command, resets ? RecordKind::reset : RecordKind::epoch);
    if (resets) writes.backlog = 1;
    writes.has_reset |= resets;
    writes.covered_command = command;
  }
}

void record_read(Oid dictionary, CommandId snapshot_command) {
  const auto found = get_transaction_writes().dictionaries.find(dictionary);
  if (found != get_transaction_writes().dictionaries.end()) found->second.uncover_before(snapshot_command);
}

void discard_change_records(Oid dictionary) {
  call_postgres([] { CommandCounterIncrement(); });
  delete_all_records(dictionary);
  get_transaction_writes().dictionaries.erase(dictionary);
}

LocalWriteVersion get_local_write_version(CommandId snapshot_command) {
  // A parallel worker does not know what its leader has written.
  if (IsParallelWorker()) return {0, snapshot_command};
  return {get_transaction_writes().all.edit_count,
          std::min(get_transaction_writes().all.command, snapshot_command)};
}

void before_commit() {
  if (get_transaction_writes().dictionaries.empty() || !OidIsValid(find_change_log_table())) return;
  const ScopedMemoryContext scratch;
  call_postgres([] {
    CommandCounterIncrement();  // a command cannot delete what it has written
    PushActiveSnapshot(GetTransactionSnapshot());
  });
  for (const auto& [dictionary, writes] : get_transaction_writes().dictionaries) {
    if (writes.has_reset) delete_superseded_records(dictionary);
    if (pg_prng_uint64(&pg_global_prng_state) % kRecordsPerMeasurement < writes.backlog)
      compact_if_long(dictionary);
  }
  call_postgres([] { PopActiveSnapshot(); });
}

void after_subtransaction_abort() noexcept {
  generation++;
  if (get_transaction_writes().all.edit_count == 0) return;
  get_transaction_writes().all.edit_count++;
  for (auto& [dictionary, writes] : get_transaction_writes().dictionaries)
    writes.uncover_before(InvalidCommandId);
}

void after_transaction() noexcept {
  generation++;
  get_transaction_writes().dictionaries.clear();
  get_transaction_writes().all = {};
}

// TRUNCATE assigns a new relfilenode, which readers see in pg_class, unless the same subtransaction created
// the old one. A trigger cannot cover that case, since partitions do not inherit TRUNCATE triggers.
void track_truncation(Oid relid) {
  with_locked_table(relid, AccessExclusiveLock, [](Relation table) {
    const Oid dictionary = get_tracked_table(table).dictionary;
    if (OidIsValid(dictionary))
      log_change(dictionary, call_postgres([] { return GetCurrentCommandId(true); }));
  });
}

void invalidate_tracked_tables(Oid relid) noexcept {
  if (!OidIsValid(relid)) {
    for (auto& [table, tracked] : get_tracked_tables()) tracked.is_valid = false;
  } else if (const auto found = get_tracked_tables().find(relid); found != get_tracked_tables().end()) {
    found->second.is_valid = false;
  }
}

// log_change(old_table oid, old_row tid, new_table oid, make_row tid), with NULLs for a missing side.
WORDFILTER_FUNCTION(log_change) {
  const auto table_arg = [&](int i) { return PG_ARGISNULL(i) ? InvalidOid : PG_GETARG_OID(i); };
  const auto row_arg = [&](int i) {
    return PG_ARGISNULL(i) ? nullptr : reinterpret_cast<ItemPointer>(PG_GETARG_POINTER(i));
  };
  // A row that moves between partitions is reported as a deletion and an insertion, and possibly also as an
  // update.
  if (!PG_ARGISNULL(0) && !PG_ARGISNULL(2) && table_arg(0) != table_arg(2)) PG_RETURN_BOOL(false);

  with_locked_table(table_arg(PG_ARGISNULL(0) ? 2 : 0), RowExclusiveLock,
                    [&](Relation table) { track_row(table, row_arg(1), row_arg(3)); });
  PG_RETURN_BOOL(false);
}

// This function only identifies the extension's triggers on a dictionary, whose arguments hold the settings.
WORDFILTER_FUNCTION(registered) { return Datum{0}; }

}  // namespace wordfilter::pg::dict
