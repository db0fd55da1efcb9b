#include "pg/dictionary/tracking/change_log.h"

#include <cstdint>
#include <functional>
#include <string_view>
#include <tuple>

#include "base/bytes.h"
#include "base/maps.h"
#include "pg/server/catalog.h"
#include "pg/server/resources.h"
#include "pg/server/text.h"
#include "pg/server/versions.h"

extern "C" {
#include <access/genam.h>
#include <access/heapam.h>
#include <access/sdir.h>
#include <access/xact.h>
#include <catalog/index.h>
#include <common/pg_prng.h>
#include <executor/executor.h>
#include <storage/itemptr.h>
#include <utils/builtins.h>
#include <utils/fmgroids.h>
#include <utils/snapmgr.h>
}

namespace wordfilter::pg::dict {
namespace {

constexpr Xid kLastXid = UINT64_MAX;

struct Record {
  Oid dictionary = InvalidOid;
  Xid xid = 0;
  int64_t ordinal = 0;
  uint64_t nonce = 0;
  RecordKind kind = RecordKind::epoch;
  // A reset also supersedes the records of all transactions before this ID.
  Xid floor = 0;
  Oid key_type = InvalidOid;
  std::string_view payload = {};
  ItemPointerData tid = {};
};

// Accesses the log below the executor, so that no role needs a privilege on it and no trigger fires.
class LogTable {
 public:
  explicit LogTable(LOCKMODE lock);

  void insert(const Record& record, CommandId command);

  // False if another transaction has deleted the record, or is doing so.
  bool try_delete(const Record& record);

  // Visits the records of the transactions `first` to `last` for as long as `visit` returns true.
  void scan(Oid dictionary, Xid first, Xid last, Snapshot snapshot, ScanDirection direction,
            const std::function<bool(const Record&)>& visit);

 private:
  OpenRelation table_;
  OpenRelation primary_key_;
};

// The first three are the primary key.
enum LogColumn { kDictionary, kXid, kOrdinal, kNonce, kKind, kFloor, kKeyType, kKey, kColumnCount };

// Validates the table's definition. May ereport: call inside call_postgres.
Oid get_primary_key_index(Relation table) {
  list_free(RelationGetIndexList(table));
  if (!OidIsValid(table->rd_pkindex) || table->rd_att->natts != kColumnCount) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("table wordfilter.change_log has been altered"),
            errhint("It needs the columns and the primary key that the extension gave it."));
  }
  return table->rd_pkindex;
}

// Wraps index_insert for an index that a user has added to the log. May ereport: call inside call_postgres.
void insert_into_index(Relation table, Oid index_id, HeapTuple tuple) {
  Relation index = index_open(index_id, RowExclusiveLock);
  EState* state = CreateExecutorState();
  MemoryContext caller_context = MemoryContextSwitchTo(state->es_query_cxt);
  IndexInfo* definition = BuildIndexInfo(index);
  TupleTableSlot* slot = MakeSingleTupleTableSlot(table->rd_att, &TTSOpsHeapTuple);
  ExprContext* expressions = GetPerTupleExprContext(state);
  expressions->ecxt_scantuple = ExecStoreHeapTuple(tuple, slot, false);
  if (definition->ii_ReadyForInserts &&
      ExecQual(ExecPrepareQual(definition->ii_Predicate, state), expressions)) {
    Datum values[INDEX_MAX_KEYS];
    bool nulls[INDEX_MAX_KEYS];
    FormIndexDatum(definition, slot, state, values, nulls);
    index_insert(index, values, nulls, &tuple->t_self, table, UNIQUE_CHECK_NO, false, definition);
    index_insert_cleanup(index, definition);
  }
  ExecDropSingleTupleTableSlot(slot);
  MemoryContextSwitchTo(caller_context);
  FreeExecutorState(state);
  index_close(index, NoLock);
}

LogTable::LogTable(LOCKMODE lock)
    : table_(find_change_log_table(), lock),
      primary_key_(call_postgres([&] { return get_primary_key_index(table_.get()); }), lock) {}

void LogTable::insert(const Record& record, CommandId command) {
  call_postgres([&] {
    text* payload = cstring_to_text_with_len(record.payload.empty() ? "" : record.payload.data(),
                                             static_cast<int>(record.payload.size()));
    Datum values[kColumnCount];
    bool nulls[kColumnCount] = {};
    values[kDictionary] = ObjectIdGetDatum(record.dictionary);
    values[kXid] = UInt64GetDatum(record.xid);
    values[kOrdinal] = Int64GetDatum(record.ordinal);
    values[kNonce] = UInt64GetDatum(record.nonce);
    values[kKind] = CharGetDatum(std::to_underlying(record.kind));
    values[kFloor] = UInt64GetDatum(record.floor);
    values[kKeyType] = ObjectIdGetDatum(record.key_type);
    values[kKey] = PointerGetDatum(payload);

    HeapTuple tuple = heap_form_tuple(table_->rd_att, values, nulls);
    heap_insert(table_.get(), tuple, command, 0, nullptr);
    index_insert(primary_key_.get(), values, nulls, &tuple->t_self, table_.get(), UNIQUE_CHECK_NO, false,
                 nullptr);
    List* indexes = RelationGetIndexList(table_.get());
    for (int i = 0; i < list_length(indexes); i++) {
      const Oid index = list_nth_oid(indexes, i);
      if (index != primary_key_->rd_id) insert_into_index(table_.get(), index, tuple);
    }
    list_free(indexes);
    heap_freetuple(tuple);
    pfree(payload);
  });
}

bool LogTable::try_delete(const Record& record) {
  return call_postgres([&] {
    ItemPointerData tid = record.tid;
    TM_FailureData failure;
    return heap_delete(table_.get(), &tid, GetCurrentCommandId(true), /*options=*/0, InvalidSnapshot,
                       /*wait=*/false, &failure) == TM_Ok;
  });
}

void LogTable::scan(Oid dictionary, Xid first, Xid last, Snapshot snapshot, ScanDirection direction,
                    const std::function<bool(const Record&)>& visit) {
  ScanKeyData keys[3];
  SysScanDesc scan = call_postgres([&] {
    ScanKeyInit(&keys[0], kDictionary + 1, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(dictionary));
    ScanKeyInit(&keys[1], kXid + 1, BTGreaterEqualStrategyNumber, F_XID8GE, UInt64GetDatum(first));
    ScanKeyInit(&keys[2], kXid + 1, BTLessEqualStrategyNumber, F_XID8LE, UInt64GetDatum(last));
    return systable_beginscan_ordered(table_.get(), primary_key_.get(), snapshot, last == kLastXid ? 2 : 3,
                                      keys);
  });
  Datum values[kColumnCount];
  bool nulls[kColumnCount];
  const auto next = [&] {
    CHECK_FOR_INTERRUPTS();
    HeapTuple tuple = systable_getnext_ordered(scan, direction);
    if (tuple != nullptr) heap_deform_tuple(tuple, table_->rd_att, values, nulls);
    return tuple;
  };
  while (HeapTuple tuple = call_postgres(next)) {
    const Record record{.dictionary = dictionary,
                        .xid = DatumGetUInt64(values[kXid]),
                        .ordinal = DatumGetInt64(values[kOrdinal]),
                        .nonce = DatumGetUInt64(values[kNonce]),
                        .kind = static_cast<RecordKind>(DatumGetChar(values[kKind])),
                        .floor = DatumGetUInt64(values[kFloor]),
                        .key_type = DatumGetObjectId(values[kKeyType]),
                        .payload = get_varlena_bytes(values[kKey]),
                        .tid = tuple->t_self};
    if (!visit(record)) break;
  }
  call_postgres([&] { systable_endscan_ordered(scan); });
}

// The history holds the changes that recent compactions deleted, so that an older image stays usable while
// its successor is built. The changes that one reset replaced are packed into a few records, its parts. Each
// part has the reset's nonce, and the number of parts as its `floor`. All have transaction ID 0, which no
// other scan reads.
constexpr Xid kHistoryXid = 0;

// Maps the nonce of a compaction's reset to the packed changes that it replaced.
using History = FlatMap<uint64_t, String>;

// The limits correspond to the number of keys that an overlay can hold.
constexpr std::size_t kMaxCompactions = 15;
constexpr std::size_t kMaxParts = 512;

// Readers only sum the nonces of a key or a scope, so its changes are merged into one that carries the sum.
Vector<String> pack_in_parts(Changes changes) {
  const auto get_sort_key = [](const Change& change) {
    return std::tie(change.granularity, change.key_type, change.payload);
  };
  std::ranges::sort(changes, [&](const Change& left, const Change& right) {
    return get_sort_key(left) < get_sort_key(right);
  });
  Vector<String> parts;
  for (auto change = changes.begin(); change != changes.end(); ++change) {
    const auto next = change + 1;
    if (change->granularity != Granularity::epoch && next != changes.end() &&
        get_sort_key(*next) == get_sort_key(*change)) {
      next->nonce += change->nonce;
      continue;
    }
    if (parts.empty() || parts.back().size() + change->payload.size() > kMaxPayloadSize) parts.emplace_back();
    pack_change(parts.back(), *change);
  }
  return parts;
}

History read_history(LogTable& log, Oid dictionary, Snapshot snapshot) {
  History history;
  String packed;
  uint64_t reset = 0, parts = 0;
  log.scan(dictionary, kHistoryXid, kHistoryXid, snapshot, ForwardScanDirection, [&](const Record& part) {
    if (std::exchange(reset, part.nonce) != part.nonce) {
      packed.clear();
      parts = 0;
    }
    packed += part.payload;
    // The oldest compaction may have lost some of its parts.
    if (++parts == part.floor) history[reset] = packed;
    return true;
  });
  return history;
}

// Also deletes the history of the oldest compactions.
void extend_history(LogTable& log, const Record& reset, Changes replaced, CommandId command) {
  const Vector<String> parts = pack_in_parts(std::move(replaced));
  std::size_t part_count = parts.size(), compaction_count = 1;
  uint64_t latest = reset.nonce;
  log.scan(reset.dictionary, kHistoryXid, kHistoryXid, SnapshotSelf, BackwardScanDirection,
           [&](const Record& part) {
             compaction_count += std::exchange(latest, part.nonce) != part.nonce;
             if (++part_count > kMaxParts || compaction_count > kMaxCompactions) log.try_delete(part);
             return true;
           });
  if (parts.size() > kMaxParts) return;

  Record record{.dictionary = reset.dictionary,
                .xid = kHistoryXid,
                .ordinal = static_cast<int64_t>(reset.xid * kMaxParts),
                .nonce = reset.nonce,
                .kind = RecordKind::history,
                .floor = parts.size()};
  for (const String& part : parts) {
    record.payload = part;
    log.insert(record, command);
    record.ordinal++;
  }
}

Record make_record(Oid dictionary, RecordKind kind) {
  static int64_t ordinal = 0;
  return {.dictionary = dictionary,
          .xid = call_postgres([] { return U64FromFullTransactionId(GetTopFullTransactionId()); }),
          .ordinal = ++ordinal,
          .nonce = pg_prng_uint64(&pg_global_prng_state),
          .kind = kind};
}

Change to_change(const Record& record) {
  const Granularity granularity = record.kind == RecordKind::key     ? Granularity::key
                                  : record.kind == RecordKind::scope ? Granularity::scope
                                                                     : Granularity::epoch;
  return {record.xid, record.nonce, granularity, record.key_type, String(record.payload)};
}

// Keys that were logged before the key column changed its type cannot be looked up.
void promote_mistyped_keys_to_epoch(Changes& changes, Oid key_type) {
  for (Change& change : changes) {
    if (change.granularity == Granularity::key && change.key_type != key_type)
      change.granularity = Granularity::epoch;
  }
}

}  // namespace

void pack_change(String& packed, const Change& change) {
  char header[sizeof change.nonce + 1 + kMaxVarintSize];
  store(header, change.nonce);
  store(header + sizeof change.nonce, change.granularity);
  packed.append(header, write_varint(header + sizeof change.nonce + 1, change.key_type));
  append_counted(packed, change.payload);
}

Changes unpack_changes(std::string_view packed) {
  Changes changes;
  for (const char* in = packed.begin(); in != packed.end();) {
    Change& change = changes.emplace_back();
    change.nonce = load<uint64_t>(in);
    in += sizeof change.nonce;
    change.granularity = load<Granularity>(in++);
    change.key_type = read_varint(in);
    change.payload = read_counted(in);
  }
  return changes;
}

Xid to_full_xid(TransactionId xid) {
  const Xid next = call_postgres([] { return U64FromFullTransactionId(ReadNextFullTransactionId()); });
  return next + static_cast<int32_t>(xid - static_cast<TransactionId>(next));
}

Xid get_current_xid() { return U64FromFullTransactionId(GetTopFullTransactionIdIfAny()); }

Oid find_change_log_table() { return find_extension_relation("change_log"); }

void append_record(Oid dictionary, CommandId command, RecordKind kind, Oid key_type,
                   std::string_view payload) {
  Record record = make_record(dictionary, kind);
  record.key_type = key_type;
  record.payload = payload;
  LogTable(RowExclusiveLock).insert(record, command);
}

Changes read_changes(Oid dictionary, Oid key_type, Snapshot snapshot, Xid first) {
  LogTable log(AccessShareLock);
  Changes changes;
  // A backward scan never visits the records that a reset supersedes, whether or not they have been vacuumed.
  for (std::optional<Xid> last = kLastXid; last && *last >= first;) {
    log.scan(dictionary, first, *std::exchange(last, std::nullopt), snapshot, BackwardScanDirection,
             [&](const Record& record) {
               changes.push_back(to_change(record));
               if (record.kind != RecordKind::reset) return true;
               first = std::max(first, record.floor);
               last = record.xid - 1;
               return false;
             });
  }
  std::ranges::reverse(changes);
  promote_mistyped_keys_to_epoch(changes, key_type);
  return changes;
}

std::optional<Changes> read_compacted_changes(Oid dictionary, Oid key_type, Snapshot snapshot,
                                              const Changes& changes, uint64_t epochs) {
  LogTable log(AccessShareLock);
  History history = read_history(log, dictionary, snapshot);
  Changes compacted;
  Vector<uint64_t> resets;  // those that have a history
  uint64_t sum = 0;
  const auto add_epochs = [&](const Changes& some) {
    sum += sum_nonces(some, Granularity::epoch);
    for (const Change& change : some) {
      if (change.granularity == Granularity::epoch && history.contains(change.nonce))
        resets.push_back(change.nonce);
    }
  };
  add_epochs(changes);
  while (sum != epochs) {
    if (resets.empty()) return std::nullopt;
    const uint64_t reset = resets.back();
    resets.pop_back();
    sum -= reset;
    Changes replaced = unpack_changes(std::exchange(history[reset], {}));
    promote_mistyped_keys_to_epoch(replaced, key_type);
    add_epochs(replaced);
    std::move(replaced.begin(), replaced.end(), std::back_inserter(compacted));
  }
  return compacted;
}

// SnapshotSelf sees all that has committed whatever the isolation level, and takes no predicate locks.
void compact_if_long(Oid dictionary) {
  if (read_changes(dictionary, InvalidOid, SnapshotSelf).size() <= kMaxBacklog) return;

  Record reset = make_record(dictionary, RecordKind::reset);
  reset.floor = to_full_xid(call_postgres([] { return GetLatestSnapshot()->xmin; }));
  LogTable log(RowExclusiveLock);
  // Every compactor deletes the oldest record first, so a failure there means that another one is running.
  bool is_compacting = false;
  Changes replaced;
  log.scan(dictionary, FirstNormalTransactionId, kLastXid, SnapshotSelf, ForwardScanDirection,
           [&](const Record& record) {
             replaced.push_back(to_change(record));
             return is_compacting |= log.try_delete(record);
           });
  if (!is_compacting) return;
  const CommandId command = call_postgres([] { return GetCurrentCommandId(true); });
  log.insert(reset, command);
  extend_history(log, reset, std::move(replaced), command);
}

void delete_superseded_records(Oid dictionary) {
  LogTable log(RowExclusiveLock);
  bool is_obsolete = false;
  log.scan(dictionary, get_current_xid(), get_current_xid(), SnapshotSelf, BackwardScanDirection,
           [&](const Record& record) {
             if (is_obsolete) log.try_delete(record);
             is_obsolete |= record.kind == RecordKind::reset;
             return true;
           });
}

void delete_all_records(Oid dictionary) {
  LogTable log(RowExclusiveLock);
  log.scan(dictionary, 0, kLastXid, SnapshotSelf, ForwardScanDirection, [&](const Record& record) {
    log.try_delete(record);
    return true;
  });
}

}  // namespace wordfilter::pg::dict
