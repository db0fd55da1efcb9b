#include "pg/server/tables.h"

#include <array>
#include <span>

#include "pg/server/boundary.h"
#include "pg/server/catalog.h"
#include "pg/server/resources.h"
#include "pg/server/sql.h"
#include "pg/server/versions.h"

extern "C" {
#include <access/htup_details.h>
#include <catalog/objectaddress.h>
#include <catalog/pg_attribute.h>
#include <catalog/pg_class.h>
#include <catalog/pg_constraint.h>
#include <catalog/pg_inherits.h>
#include <catalog/pg_type.h>
#include <parser/parse_coerce.h>
#include <storage/lmgr.h>
#include <utils/acl.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/syscache.h>
}

namespace wordfilter::pg {
namespace {

// Indexed by TypeCategory.
constexpr std::array kCategoryNames{"a string", "an array of strings", "an integer", "a boolean", "jsonb"};

// getBaseType may ereport: call inside call_postgres.
bool is_string(Oid type) {
  return OidIsValid(type) && (getBaseType(type) == BPCHAROID || IsBinaryCoercible(type, TEXTOID));
}

Column get_column_by_number(Oid table, AttrNumber number) {
  return get_column(table, call_postgres([&] { return get_attname(table, number, false); }));
}

// Whether the server derived `key` for a partition of the referenced table. A referencing partition's copy
// has its parent's confrelid, so it is not such a key. SearchSysCache may ereport: call inside call_postgres.
bool is_for_referenced_partition(const ForeignKeyCacheInfo& key) {
  const auto read = [](Oid constraint, Oid FormData_pg_constraint::* field) {
    HeapTuple row = SearchSysCache1(CONSTROID, ObjectIdGetDatum(constraint));
    if (row == nullptr) return InvalidOid;
    const Oid value = reinterpret_cast<Form_pg_constraint>(GETSTRUCT(row))->*field;
    ReleaseSysCache(row);
    return value;
  };
  const Oid parent = read(key.conoid, &FormData_pg_constraint::conparentid);
  return OidIsValid(parent) && read(parent, &FormData_pg_constraint::confrelid) != key.confrelid;
}

// A key can be NOT ENFORCED from PostgreSQL 18 on.
template <class Key>
bool is_enforced(const Key& key) {
  if constexpr (requires { key.conenforced; }) return key.conenforced;
  return true;
}

}  // namespace

String get_table_label(Oid table) {
  const char* name = call_postgres([&] { return get_rel_name(table); });
  return double_quote(name != nullptr ? name : std::to_string(table));
}

Vector<Oid> list_table_and_descendants(Oid table, LOCKMODE lock) {
  const List* members = call_postgres([&] { return find_all_inheritors(table, lock, nullptr); });
  Vector<Oid> tables;
  for (int i = 0; i < list_length(members); i++) tables.push_back(list_nth_oid(members, i));
  return tables;
}

Vector<Oid> list_table_and_ancestors(Oid table) {
  Vector<Oid> ancestors{table};
  for (std::size_t i = 0; i < ancestors.size(); ++i) {
    scan_catalog(InheritsRelationId, InheritsRelidSeqnoIndexId, {{Anum_pg_inherits_inhrelid, ancestors[i]}},
                 [&](const CatalogRow& row) {
                   const Oid parent = row.as<FormData_pg_inherits>().inhparent;
                   if (!std::ranges::contains(ancestors, parent)) ancestors.push_back(parent);
                 });
  }
  return ancestors;
}

Oid get_table_owner(Oid table) {
  return call_postgres([&] {
    HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(table));
    if (row == nullptr) {
      ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE), errmsg("relation with OID %u does not exist", table));
    }
    const Oid owner = reinterpret_cast<Form_pg_class>(GETSTRUCT(row))->relowner;
    ReleaseSysCache(row);
    return owner;
  });
}

void require_owner(Oid table) {
  call_postgres([&] {
    if (!object_ownercheck(RelationRelationId, table, GetUserId())) {
      aclcheck_error(ACLCHECK_NOT_OWNER, get_relkind_objtype(get_rel_relkind(table)), get_rel_name(table));
    }
  });
}

void require_table(Oid table) {
  get_table_owner(table);
  const char relkind = call_postgres([&] { return get_rel_relkind(table); });
  if (relkind == RELKIND_RELATION || relkind == RELKIND_PARTITIONED_TABLE) return;
  throw ValidationError{ERRCODE_WRONG_OBJECT_TYPE, get_table_label(table) + " is not a table",
                        "Name an ordinary or a partitioned table."};
}

void lock_owned_table(Oid table, LOCKMODE lock) {
  require_table(table);
  require_owner(table);
  call_postgres([&] { LockRelationOid(table, lock); });
}

bool Column::has_type_category(TypeCategory category) const {
  switch (category) {
    case TypeCategory::string:
      return call_postgres([&] { return is_string(base_type); });
    case TypeCategory::string_array:
      return call_postgres([&] { return is_string(get_element_type(base_type)); });
    case TypeCategory::integer:
      return base_type == INT2OID || base_type == INT4OID || base_type == INT8OID;
    case TypeCategory::boolean:
      return base_type == BOOLOID;
    case TypeCategory::jsonb:
      return base_type == JSONBOID;
  }
  pg_unreachable();
}

String Column::label() const {
  return concat("column ", double_quote(name), " of table ", get_table_label(table));
}

std::optional<Column> find_column(Oid table, const char* name) {
  Column column{};
  column.number = call_postgres([&] { return get_attnum(table, name); });
  if (column.number <= 0) return std::nullopt;
  column.table = table;
  column.name = name;
  call_postgres([&] {
    get_atttypetypmodcoll(table, column.number, &column.type, &column.base_typmod, &column.collation);
    column.base_type = getBaseTypeAndTypmod(column.type, &column.base_typmod);
    const char generated = get_attgenerated(table, column.number);
    column.is_generated = generated != '\0';
    column.is_virtual = column.is_generated && generated != ATTRIBUTE_GENERATED_STORED;
  });
  return column;
}

Column get_column(Oid table, const char* name) {
  if (std::optional<Column> column = find_column(table, name)) return *std::move(column);
  throw ValidationError{
      ERRCODE_UNDEFINED_COLUMN,
      concat("column ", double_quote(name), " of table ", get_table_label(table), " does not exist"),
      "Give the name as it is stored: in its own letter case, without quotes. "
      "If the column was dropped, set the dictionary or trigger up again."};
}

TypeCategory require_type(const Column& column, std::initializer_list<TypeCategory> categories) {
  for (const TypeCategory category : categories) {
    if (column.has_type_category(category)) return category;
  }
  const String expected = join(
      categories, " or ", [](TypeCategory category) { return kCategoryNames[std::to_underlying(category)]; });
  throw ValidationError{
      ERRCODE_DATATYPE_MISMATCH,
      concat(column.label(), " is of type ", call_postgres([&] { return format_type_be(column.type); })),
      concat("It must hold ", expected, ".")};
}

void require_stored(const Column& column) {
  if (!column.is_virtual) return;
  throw ValidationError{ERRCODE_FEATURE_NOT_SUPPORTED, column.label() + " is a virtual generated column",
                        "Only stored values can be read. Declare the column STORED."};
}

void require_writable(const Column& column) {
  if (!column.is_generated) return;
  throw ValidationError{ERRCODE_GENERATED_ALWAYS, column.label() + " is generated",
                        "Name a column that can be written."};
}

Vector<Index> list_indexes(Oid table) {
  const OpenRelation relation(table, AccessShareLock);
  const List* list = call_postgres([&] { return RelationGetIndexList(relation.get()); });
  Vector<Index> indexes;
  for (int i = 0; i < list_length(list); ++i) {
    const OpenRelation opened(list_nth_oid(list, i), AccessShareLock);
    const FormData_pg_index& form = *opened->rd_index;
    if (!form.indisvalid || !heap_attisnull(opened->rd_indextuple, Anum_pg_index_indpred, nullptr)) continue;
    Index index{{}, form.indisunique, !form.indimmediate, form.indisprimary, true};
    for (const AttrNumber number : std::span(&form.indkey.values[0], form.indnkeyatts)) {
      if (number <= 0) {
        index.is_unique = false;
        break;
      }
      index.columns.push_back(get_column_by_number(table, number));
      index.has_no_nulls &= TupleDescAttr(RelationGetDescr(relation.get()), number - 1)->attnotnull;
    }
    if (!index.columns.empty()) indexes.push_back(std::move(index));
  }
  return indexes;
}

Vector<ForeignKey> list_foreign_keys(Oid table) {
  const OpenRelation relation(table, AccessShareLock);
  const auto* list = static_cast<const List*>(
      call_postgres([&] { return copyObjectImpl(RelationGetFKeyList(relation.get())); }));
  Vector<ForeignKey> keys;
  for (int i = 0; i < list_length(list); ++i) {
    const auto& info = *static_cast<const ForeignKeyCacheInfo*>(list_nth(list, i));
    if (call_postgres([&] { return is_for_referenced_partition(info); })) continue;
    ForeignKey& key = keys.emplace_back(ForeignKey{info.confrelid, is_enforced(info), {}});
    for (int part = 0; part < info.nkeys; ++part) {
      key.parts.push_back({get_column_by_number(table, info.conkey[part]),
                           get_column_by_number(info.confrelid, info.confkey[part]), info.conpfeqop[part]});
    }
  }
  return keys;
}

}  // namespace wordfilter::pg
