#include "pg/triggers/trigger_event.h"

#include <exception>

#include "pg/catalog/trigger_config.h"
#include "pg/server/catalog.h"

extern "C" {
#include <access/htup_details.h>
#include <access/tableam.h>
#include <access/xact.h>
#include <catalog/pg_trigger.h>
}

namespace wordfilter::pg {

TriggerData& get_trigger_data(FunctionCallInfo fcinfo, TriggerEvent flags) {
  auto* data = reinterpret_cast<TriggerData*>(fcinfo->context);
  if (!CALLED_AS_TRIGGER(fcinfo) ||
      (data->tg_event & (TRIGGER_EVENT_ROW | TRIGGER_EVENT_TIMINGMASK)) != flags) {
    WORDFILTER_ERROR(errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
                     errmsg("this function is only for the triggers that auto_tag and auto_censor make"));
  }
  return *data;
}

bool is_trigger_enabled(char enabled) {
  const bool is_replica = SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA;
  return enabled == TRIGGER_FIRES_ALWAYS ||
         enabled == (is_replica ? TRIGGER_FIRES_ON_REPLICA : TRIGGER_FIRES_ON_ORIGIN);
}

Vector<String> list_user_triggers(Oid table, int timing, int level) {
  Vector<String> names;
  scan_catalog(TriggerRelationId, TriggerRelidNameIndexId, {{Anum_pg_trigger_tgrelid, table}},
               [&](const CatalogRow& row) {
                 const auto& trigger = row.as<FormData_pg_trigger>();
                 if ((trigger.tgtype & TRIGGER_TYPE_LEVEL_MASK) == level &&
                     (trigger.tgtype & TRIGGER_TYPE_TIMING_MASK) == timing && !trigger.tgisinternal &&
                     !find_trigger_config(trigger.oid)) {
                   names.emplace_back(NameStr(trigger.tgname));
                 }
               });
  return names;
}

// After an error, the abort releases the row's buffer.
RowFetcher::~RowFetcher() {
  if (row_ != nullptr && std::uncaught_exceptions() == 0) ExecDropSingleTupleTableSlot(row_);
}

TupleTableSlot* RowFetcher::fetch(RowAddress address) {
  if (!table_ || RelationGetRelid(table_->get()) != address.table) {
    if (row_ != nullptr) call_postgres([&] { ExecDropSingleTupleTableSlot(std::exchange(row_, nullptr)); });
    table_.emplace(address.table, NoLock);
  }
  Relation table = table_->get();
  call_postgres([&] {
    MemoryContext caller_context = MemoryContextSwitchTo(context_);
    if (row_ == nullptr) row_ = table_slot_create(table, nullptr);
    MemoryContextSwitchTo(caller_context);
    ItemPointerData tid;
    ItemPointerSet(&tid, address.block, address.offset);
    if (!table_tuple_fetch_row_version(table, &tid, SnapshotAny, row_))
      elog(ERROR, "could not fetch tuple (%u,%u) of table \"%s\"", address.block, address.offset,
           RelationGetRelationName(table));
  });
  return row_;
}

bool is_moved_row(TupleTableSlot* row) {
  return call_postgres([&] {
    bool is_copy = false;
    return HeapTupleHeaderIndicatesMovedPartitions(ExecFetchSlotHeapTuple(row, false, &is_copy)->t_data);
  });
}

StatementId get_statement_id() {
  return {call_postgres([] { return GetTopTransactionId(); }),
          ActiveSnapshotSet() ? GetActiveSnapshot()->curcid : InvalidCommandId};
}

}  // namespace wordfilter::pg
