#include "pg/server/events.h"

#include "pg/server/text.h"

extern "C" {
#include <catalog/pg_class.h>
#include <catalog/pg_trigger.h>
#include <executor/executor.h>
#include <tcop/deparse_utility.h>
#include <utils/fmgroids.h>
#include <utils/tuplestore.h>
}

namespace wordfilter::pg {
namespace {

// Calls pg_event_trigger_ddl_commands or pg_event_trigger_dropped_objects, whose rows start with an object
// address. It bypasses SPI, because planning a query would take longer than many DDL commands.
template <class Visit>
void for_each_object(Oid function, Visit visit) {
  ReturnSetInfo result{};  // NOLINT(bugprone-invalid-enum-default-initialization): the callee sets the mode
  TupleTableSlot* row = call_postgres([&] {
    result.type = T_ReturnSetInfo;
    result.econtext = CreateStandaloneExprContext();
    result.allowedModes = SFRM_Materialize;
    FmgrInfo info;
    fmgr_info(function, &info);
    LOCAL_FCINFO(invocation, 0);
    InitFunctionCallInfoData(*invocation, &info, 0, InvalidOid, nullptr, reinterpret_cast<Node*>(&result));
    FunctionCallInvoke(invocation);
    return MakeSingleTupleTableSlot(result.setDesc, &TTSOpsMinimalTuple);
  });
  while (call_postgres([&] {
    if (!tuplestore_gettupleslot(result.setResult, true, false, row)) return false;
    slot_getallattrs(row);
    return true;
  })) {
    const Datum* values = row->tts_values;
    if (row->tts_isnull[0]) continue;
    visit(ObjectAddress{DatumGetObjectId(values[0]), DatumGetObjectId(values[1]), DatumGetInt32(values[2])},
          *row);
  }
  call_postgres([&] { tuplestore_end(result.setResult); });
}

}  // namespace

Vector<const AlterTableCmd*> list_subcommands(const Node& command,
                                              std::initializer_list<AlterTableType> types) {
  const List* parts =
      IsA(&command, AlterTableStmt) ? reinterpret_cast<const AlterTableStmt&>(command).cmds : NIL;
  Vector<const AlterTableCmd*> found;
  for (int i = 0; i < list_length(parts); i++) {
    const auto* part = static_cast<const AlterTableCmd*>(list_nth(parts, i));
    if (std::ranges::contains(types, part->subtype)) found.push_back(part);
  }
  return found;
}

Vector<ObjectAddress> list_changed_objects() {
  Vector<ObjectAddress> objects;
  for_each_object(F_PG_EVENT_TRIGGER_DDL_COMMANDS,
                  [&](ObjectAddress address, TupleTableSlot& /*row*/) { objects.push_back(address); });
  return objects;
}

Vector<DroppedObject> list_dropped_objects() {
  constexpr int kAddressNamesColumn = 10;
  Vector<DroppedObject> objects;
  for_each_object(F_PG_EVENT_TRIGGER_DROPPED_OBJECTS, [&](ObjectAddress address, TupleTableSlot& row) {
    if (address.classId != RelationRelationId && address.classId != TriggerRelationId) return;
    if (row.tts_isnull[kAddressNamesColumn]) return;
    objects.push_back({address, get_array_strings(row.tts_values[kAddressNamesColumn], "address_names")});
  });
  return objects;
}

Vector<AddedColumn> list_added_columns() {
  constexpr int kCommandColumn = 8;
  Vector<AddedColumn> columns;
  for_each_object(F_PG_EVENT_TRIGGER_DDL_COMMANDS, [&](ObjectAddress /*address*/, TupleTableSlot& row) {
    const auto* command =
        reinterpret_cast<const CollectedCommand*>(DatumGetPointer(row.tts_values[kCommandColumn]));
    if (command->type != SCT_AlterTable) return;
    const List* executed = command->d.alterTable.subcmds;
    for (int i = 0; i < list_length(executed); i++) {
      const auto* subcommand = static_cast<const CollectedATSubcmd*>(list_nth(executed, i));
      const auto* part = reinterpret_cast<const AlterTableCmd*>(subcommand->parsetree);
      // The other subcommands that have a ColumnDef name an existing column. A skipped one has no address.
      if (OidIsValid(subcommand->address.objectId) && part->name == nullptr && part->def != nullptr &&
          IsA(part->def, ColumnDef))
        columns.push_back(
            {subcommand->address.objectId, reinterpret_cast<const ColumnDef*>(part->def)->colname});
    }
  });
  return columns;
}

}  // namespace wordfilter::pg
