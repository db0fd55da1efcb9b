#include "pg/dictionary/table/dictionary_table.h"

#include <bit>

#include "pg/catalog/citus.h"
#include "pg/catalog/trigger_config.h"
#include "pg/dictionary/table/citus_copies.h"
#include "pg/server/catalog.h"
#include "pg/server/resources.h"
#include "pg/server/tables.h"
#include "pg/server/versions.h"

extern "C" {
#include <access/genam.h>
#include <access/heapam.h>
#include <access/tableam.h>
#include <catalog/objectaddress.h>
#include <catalog/pg_am.h>
#include <catalog/pg_attribute.h>
#include <catalog/pg_class.h>
#include <catalog/pg_namespace.h>
#include <catalog/pg_trigger.h>
#include <commands/trigger.h>
#include <storage/bufmgr.h>
#include <storage/lmgr.h>
#include <utils/acl.h>
#include <utils/lsyscache.h>
#include <utils/rls.h>
#include <utils/snapmgr.h>
}

namespace wordfilter::pg::dict {
namespace {

void lock_table(Oid relid) {
  call_postgres([&] { LockRelationOid(relid, AccessShareLock); });
}

// Why triggers would miss changes to `table`, or workers could not read it; null if there is no such reason.
const char* get_untrackable_reason(Relation table) {
  const char kind = table->rd_rel->relkind;
  if (kind == RELKIND_VIEW) return "is a view";
  if (kind == RELKIND_MATVIEW) return "is a materialized view";
  if (kind == RELKIND_FOREIGN_TABLE) return "is a foreign table";
  if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE) return "is not a table";
  if (table->rd_rel->relpersistence == RELPERSISTENCE_UNLOGGED) return "is unlogged";
  if (table->rd_rel->relpersistence == RELPERSISTENCE_TEMP) return "is temporary";
  if (kind == RELKIND_RELATION && table->rd_tableam != GetHeapamTableAmRoutine())
    return "is not a heap table";
  return nullptr;
}

void check_triggers(Oid relid) {
  int events = 0;
  for (const TriggerConfig& trigger : list_tracking_triggers(relid)) {
    if (trigger.enabled != TRIGGER_FIRES_ALWAYS) {
      throw ValidationError{
          ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
          "trigger " + double_quote(trigger.name) + " on dictionary " + get_table_label(relid) +
              " is disabled",
          "Changes cannot be tracked without it. Use ALTER TABLE ... ENABLE ALWAYS TRIGGER."};
    }
    if (std::has_single_bit(static_cast<unsigned>(trigger.events))) events |= trigger.events;
  }
  if (events != (TRIGGER_TYPE_INSERT | TRIGGER_TYPE_UPDATE | TRIGGER_TYPE_DELETE)) {
    throw ValidationError{ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                          "dictionary " + get_table_label(relid) + " has lost one of its triggers",
                          "Call wordfilter.register again."};
  }
}

Registration read_registration(Oid relid) {
  lock_table(relid);
  if (call_postgres([&] { return get_rel_name(relid); }) == nullptr) {
    throw ValidationError{ERRCODE_UNDEFINED_TABLE,
                          call_postgres([&] { return psprintf("table with OID %u does not exist", relid); }),
                          "The dictionary may have been dropped."};
  }
  check_trackable(relid);
  citus::check_copy(relid);
  check_registered(relid);
  check_triggers(relid);
  return Registration(find_dictionary_config(relid).value());
}

// A hash that changes when the table's storage is replaced, and when its tracking triggers or the given
// columns are altered in any way, even back to what they were.
uint64_t hash_catalog_rows(Oid relid, std::span<const AttrNumber> columns, Snapshot snapshot) {
  Fingerprint version;
  const auto add_storage = [&](const CatalogRow& row) {
    version.add(row.as<FormData_pg_class>().relfilenode);
  };
  scan_catalog(RelationRelationId, ClassOidIndexId, {{Anum_pg_class_oid, relid}}, add_storage, snapshot);
  if (columns.empty()) return version.value();

  for (const TriggerConfig& trigger : list_tracking_triggers(relid, snapshot)) {
    version.add(trigger.trigger).add(trigger.version);
  }
  const auto add_column = [&](const CatalogRow& row) {
    const AttrNumber number = row.as<FormData_pg_attribute>().attnum;
    if (std::ranges::contains(columns, number)) version.add(number).add(row.version());
  };
  scan_catalog(AttributeRelationId, AttributeRelidNumIndexId, {{Anum_pg_attribute_attrelid, relid}},
               add_column, snapshot);
  return version.value();
}

// `next` returns a tuple, or null at the end. It runs inside call_postgres.
template <class Next, class Visit>
void for_each_row(Relation table, const Columns& columns, Next next, Visit visit) {
  Columns::Row row = columns.make_row();
  ScopedMemoryContext scratch;
  while (HeapTuple tuple = call_postgres([&] {
           CHECK_FOR_INTERRUPTS();
           MemoryContext for_row = MemoryContextSwitchTo(scratch.outer());
           HeapTuple found = next();
           MemoryContextSwitchTo(for_row);
           if (found != nullptr) columns.fetch(found, table->rd_att, row);
           return found;
         })) {
    visit(row, tuple->t_self);
    scratch.reset();
  }
}

// Whether a scan of `index` finds every row, by the tests of get_relation_info.
bool is_usable_index(Relation index) {
  // RelationGetIndexPredicate would fold constants, and so run the functions of the table's owner.
  if (!index->rd_index->indisvalid || !heap_attisnull(index->rd_indextuple, Anum_pg_index_indpred, nullptr))
    return false;
  return !index->rd_index->indcheckxmin ||
         TransactionIdPrecedes(HeapTupleHeaderGetXmin(index->rd_indextuple->t_data), TransactionXmin);
}

// A usable B-tree index whose first column is `key`, or InvalidOid.
Oid find_key_index(Relation table, AttrNumber key) {
  if (key == InvalidAttrNumber) return InvalidOid;
  const List* candidates = call_postgres([&] { return RelationGetIndexList(table); });
  for (int i = 0; i < list_length(candidates); i++) {
    const OpenRelation index(list_nth_oid(candidates, i), AccessShareLock);
    if (index->rd_rel->relam != BTREE_AM_OID || index->rd_index->indkey.values[0] != key) continue;
    if (call_postgres([&] { return is_usable_index(index.get()); })) return index->rd_id;
  }
  return InvalidOid;
}

enum class DenialReason { none, schema, table };

// The ACL checks may ereport: call inside call_postgres.
DenialReason find_denial_reason(Oid relid, std::span<const AttrNumber> columns, Oid user) {
  // A regclass can be made from a number, without the look-up that checks the schema.
  if (object_aclcheck(NamespaceRelationId, get_rel_namespace(relid), user, ACL_USAGE) != ACLCHECK_OK) {
    return DenialReason::schema;
  }
  if (pg_class_aclcheck(relid, user, ACL_SELECT) != ACLCHECK_OK) {
    if (columns.empty()) return DenialReason::table;
    for (const AttrNumber column : columns) {
      if (pg_attribute_aclcheck(relid, column, user, ACL_SELECT) != ACLCHECK_OK) return DenialReason::table;
    }
  }
  return DenialReason::none;
}

}  // namespace

void check_registered(Oid relid) {
  const Oid dictionary = find_dictionary_root(relid);
  if (!OidIsValid(dictionary)) {
    throw ValidationError{ERRCODE_WRONG_OBJECT_TYPE, get_table_label(relid) + " is not a dictionary",
                          "Its owner can make a table one with wordfilter.register(table, term_column)."};
  }
  if (dictionary != relid) {
    throw ValidationError{ERRCODE_WRONG_OBJECT_TYPE,
                          get_table_label(relid) + " is only a partition of a dictionary",
                          "Use " + get_table_label(dictionary) + "."};
  }
}

void check_trackable(Oid relid) {
  if (citus::manages_table(relid)) {
    throw ValidationError{ERRCODE_FEATURE_NOT_SUPPORTED,
                          get_table_label(relid) + " cannot be a dictionary, because it is a Citus table",
                          "Keep an ordinary table on each node, and feed it by logical replication."};
  }
  const Vector<Oid> tables = list_table_and_descendants(relid, AccessShareLock);
  for (const Oid member : tables) {
    const OpenRelation table(member, NoLock);
    const char* kind = get_untrackable_reason(table.get());
    if (member == relid && table->rd_rel->relkind == RELKIND_RELATION && tables.size() > 1) {
      kind = "has inheritance children";
    }
    if (kind == nullptr) continue;
    throw ValidationError{ERRCODE_WRONG_OBJECT_TYPE,
                          get_table_label(relid) + " cannot be a dictionary, because " +
                              (member == relid ? "it" : "its partition " + get_table_label(member)) + " " +
                              kind,
                          "Keep the terms in an ordinary or partitioned table that is logged."};
  }
}

DictionaryTable::DictionaryTable(Oid relid) : registration_(read_registration(relid)) {
  for (const Oid member : list_table_and_descendants(relid, AccessShareLock)) {
    const OpenRelation table(member, NoLock);
    if (member != relid) check_triggers(member);
    members_.push_back(
        {member, table->rd_rel->relkind == RELKIND_RELATION, Columns(table.get(), registration_)});
  }
  log_ = find_extension_relation("change_log");
}

bool DictionaryTable::depends_on(Oid relid) const {
  return relid == log_ ||
         std::ranges::any_of(members_, [&](const Member& member) { return member.relid == relid; });
}

void DictionaryTable::lock() const {
  for (const Member& member : members_) lock_table(member.relid);
}

uint64_t DictionaryTable::version(Snapshot snapshot) const {
  Fingerprint version;
  version.add(hash_catalog_rows(log_, {}, snapshot));
  for (const String& argument : registration_.config.arguments()) version.add(argument);
  for (const Member& member : members_) {
    version.add(member.relid).add(hash_catalog_rows(member.relid, member.columns.numbers(), snapshot));
  }
  return version.value();
}

void lock_toast_tables(const DictionaryTable& source) {
  for (const DictionaryTable::Member& member : source.members()) {
    const Oid relid = OpenRelation(member.relid, AccessShareLock)->rd_rel->reltoastrelid;
    if (!OidIsValid(relid)) continue;
    const OpenRelation toast(relid, AccessShareLock);
    call_postgres([&] {
      const List* indexes = RelationGetIndexList(toast.get());
      for (int i = 0; i < list_length(indexes); i++)
        LockRelationOid(list_nth_oid(indexes, i), AccessShareLock);
    });
  }
}

uint64_t get_table_size(const DictionaryTable& source) {
  const auto get_size = [](const OpenRelation& table) {
    return uint64_t{call_postgres([&] { return RelationGetNumberOfBlocks(table.get()); })} * BLCKSZ;
  };
  uint64_t size = 0;
  for (const DictionaryTable::Member& member : source.members()) {
    if (!member.has_rows) continue;
    const OpenRelation table(member.relid, AccessShareLock);
    size += get_size(table);
    const Oid toast = table->rd_rel->reltoastrelid;
    if (OidIsValid(toast)) size += get_size(OpenRelation(toast, AccessShareLock));
  }
  return size;
}

UnconvertibleRows read_entries(const DictionaryTable& source, Snapshot snapshot, const EntryVisitor& visit) {
  UnconvertibleRows unconvertible;
  for (const DictionaryTable::Member& member : source.members()) {
    if (!member.has_rows) continue;
    const OpenRelation table(member.relid, AccessShareLock);
    TableScanDesc scan = call_postgres(
        [&] { return table_beginscan_strat(table.get(), snapshot, 0, nullptr, true, /*allow_sync=*/false); });
    for_each_row(
        table.get(), member.columns, [&] { return heap_getnext(scan, ForwardScanDirection); },
        [&](const Columns::Row& row, ItemPointerData tid) {
          if (member.columns.for_each_entry(row, visit)) return;
          KeyCodec::Buffer buffer;
          record_unconvertible_row(
              unconvertible,
              {std::optional<String>(member.columns.encode_key(row, buffer)), member.relid, tid});
        });
    call_postgres([&] { table_endscan(scan); });
  }
  return unconvertible;
}

KeyLookup::KeyLookup(const DictionaryTable& source) {
  for (const DictionaryTable::Member& member : source.members()) {
    if (member.has_rows && !add_index(member)) is_possible_ = false;
  }
}

bool KeyLookup::has_key_index(Relation table, AttrNumber key) {
  return OidIsValid(find_key_index(table, key));
}

bool KeyLookup::add_index(const DictionaryTable::Member& member) {
  const Oid found =
      find_key_index(OpenRelation(member.relid, AccessShareLock).get(), member.columns.key_number());
  if (!OidIsValid(found)) return false;
  const OpenRelation index(found, NoLock);
  const Oid equality = call_postgres([&] {
    const Oid type = index->rd_opcintype[0];
    return get_opcode(get_opfamily_member(index->rd_opfamily[0], type, type, BTEqualStrategyNumber));
  });
  indexes_.push_back({&member, found, index->rd_indcollation[0], equality});
  return true;
}

bool KeyLookup::read_entries(std::string_view key, Snapshot snapshot, const EntryVisitor& visit) const {
  bool is_complete = true;
  for (const Index& index : indexes_) {
    const Columns& columns = index.table->columns;
    const OpenRelation table(index.table->relid, NoLock);
    const Datum value = columns.keys().to_datum(key);
    ScanKeyData condition;
    SysScanDesc scan = call_postgres([&] {
      ScanKeyEntryInitialize(&condition, 0, columns.key_number(), BTEqualStrategyNumber, InvalidOid,
                             index.collation, index.equality, value);
      return systable_beginscan(table.get(), index.relid, true, snapshot, 1, &condition);
    });
    for_each_row(
        table.get(), columns, [&] { return systable_getnext(scan); },
        [&](const Columns::Row& row, ItemPointerData /*tid*/) {
          // The index also finds equal keys with another encoding, whose entries in the base image remain
          // valid.
          KeyCodec::Buffer buffer;
          if (columns.encode_key(row, buffer) == key) is_complete &= columns.for_each_entry(row, visit);
        });
    call_postgres([&] { systable_endscan(scan); });
  }
  return is_complete;
}

bool can_read_dictionary(Oid relid, std::span<const AttrNumber> columns, Oid role) {
  return call_postgres([&] { return find_denial_reason(relid, columns, role); }) == DenialReason::none;
}

void require_read_privilege(Oid relid, std::span<const AttrNumber> columns, Oid role) {
  call_postgres([&] {
    switch (find_denial_reason(relid, columns, role)) {
      case DenialReason::none:
        break;
      case DenialReason::schema:
        aclcheck_error(ACLCHECK_NO_PRIV, OBJECT_SCHEMA, get_namespace_name(get_rel_namespace(relid)));
        break;
      case DenialReason::table:
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("permission denied for table %s", get_rel_name(relid)),
                errhint("Matching needs SELECT on the dictionary, or on each column that it reads."));
        break;
    }
  });
}

bool are_policies_applied(Oid relid, Oid role) {
  return call_postgres([&] { return check_enable_rls(relid, role, /*noError=*/false); }) == RLS_ENABLED;
}

}  // namespace wordfilter::pg::dict
