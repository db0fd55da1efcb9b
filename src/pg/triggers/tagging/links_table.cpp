#include "pg/triggers/tagging/links_table.h"

#include "pg/catalog/citus.h"
#include "pg/dictionary/table/dictionary_table.h"
#include "pg/server/catalog.h"
#include "pg/server/resources.h"
#include "pg/server/text.h"
#include "pg/triggers/rule_cache.h"
#include "pg/triggers/trigger_event.h"

extern "C" {
#include <catalog/pg_constraint.h>
#include <catalog/pg_trigger.h>
#include <catalog/pg_type.h>
#include <nodes/parsenodes.h>
#include <utils/acl.h>
#include <utils/lsyscache.h>
#include <utils/rls.h>
}

namespace wordfilter::pg {
namespace {

LinkColumn get_link_column(Oid table, const char* name) {
  const Column column = get_column(table, name);
  require_writable(column);
  watch_type_name(column.base_type);
  return {column, quote_sql_name(name), "link." + quote_sql_name(name),
          format_comparison_operator(column.base_type, Comparison::equal)};
}

// The path on which the table's own triggers resolve names, so that the writer cannot choose it.
String format_search_path(Oid table) {
  const char* schema = call_postgres([&] { return get_namespace_name(get_rel_namespace(table)); });
  return concat("pg_catalog, ", quote_sql_name(schema), ", public, pg_temp");
}

// The detail of a constraint violation quotes the link, and so a key of the dictionary.
void move_detail_to_log(ErrorData& error) {
  if (error.detail_log == nullptr) {
    error.detail_log = error.detail;
  } else if (error.detail != nullptr) {
    pfree(error.detail);
  }
  error.detail = nullptr;
}

}  // namespace

RowSet create_similar_set(const RowSet& set) {
  const SmallVector<Oid, 8> types = set.types();
  return RowSet(as_span(types));
}

void append_query_rows(RowSet& result, SetStatement& query, SetStatement::Tables tables) {
  SmallVector<NullableDatum, 8> cells(result.types().size());
  query.for_each_row(tables, [&](TupleTableSlot* row) {
    read_slot_values(row, as_span(cells));
    result.add(as_span(cells));
  });
}

Oid get_link_writer_role(Oid documents_owner, Oid links) {
  const Oid links_owner = get_table_owner(links);
  return is_trusted_by(links_owner, documents_owner) ? documents_owner : links_owner;
}

String LinkColumn::format_set_value(std::string_view set, std::size_t column) const {
  return format_cast(format_set_column(set, column), base_type);
}

LinksTable::LinksTable(const TriggerConfig& config, const TriggerConfig& root)
    : table(citus::find_colocated_links(config)),
      documents_owner(get_table_owner(root.table)),
      quote_sql_name(quote_table_name(table)),
      entity(get_link_column(table, config.get("link_person"))),
      has_rules(OpenRelation(table, AccessShareLock)->rd_rules != nullptr),
      dictionary_(config.dictionary),
      search_path_(format_search_path(table)) {
  for (const char* name : config.get_all("link_key")) key.push_back(get_link_column(table, name));
  identity = key;
  identity.push_back(entity);
  if (const char* name = config.find("link_origin")) origin = get_link_column(table, name);
  if (const char* name = config.find("link_count")) count = get_link_column(table, name);
  read_indexes();
  read_foreign_keys(list_table_and_ancestors(config.table));
  scan_catalog(
      TriggerRelationId, TriggerRelidNameIndexId, {{Anum_pg_trigger_tgrelid, table}},
      [&](const CatalogRow& row) { has_deferred_triggers_ |= row.as<FormData_pg_trigger>().tginitdeferred; });
}

void LinksTable::read_indexes() {
  const auto is_identity = [&](const Column& column) {
    return std::ranges::contains(identity, column.name, &Column::name);
  };
  bool is_deferrable = false;
  for (const Index& index : list_indexes(table)) {
    has_key_index |= std::ranges::contains(key, index.columns[0].name, &Column::name);
    if (index.is_unique && index.columns.size() == identity.size() &&
        std::ranges::all_of(index.columns, is_identity)) {
      is_unique = true;
      is_deferrable |= index.is_deferrable;
    }
  }
  is_unique &= !is_deferrable;
}

void LinksTable::read_foreign_keys(const Vector<Oid>& document_tables) {
  for (ForeignKey& foreign_key : list_foreign_keys(table)) {
    if (!foreign_key.is_enforced) continue;
    if (foreign_key.has(entity.number)) {
      entity_foreign_keys.push_back(std::move(foreign_key));
    } else if (foreign_key.has(key[0].number)) {
      references_documents |= std::ranges::contains(document_tables, foreign_key.referenced_table);
    }
  }
  if (!references_documents) return;

  // NO ACTION is the default, and so expresses no wish to keep links. Any other action but CASCADE applies to
  // editors' links, and without an origin column any link may be an editor's.
  const auto protects_links = [](char action) {
    return action != FKCONSTR_ACTION_CASCADE && action != FKCONSTR_ACTION_NOACTION;
  };
  const LinkScope unprotected = origin ? LinkScope::automatic : LinkScope::none;
  const auto is_key = [&](NullableDatum number) { return DatumGetInt16(number.value) == key[0].number; };
  const auto read_actions = [&](const CatalogRow& row) {
    const auto& form = row.as<FormData_pg_constraint>();
    if (!std::ranges::contains(document_tables, form.confrelid) ||
        std::ranges::none_of(get_array_elements(row.value(Anum_pg_constraint_conkey).value), is_key)) {
      return;
    }
    if (protects_links(form.confdeltype)) on_delete = unprotected;
    if (protects_links(form.confupdtype)) on_update = unprotected;
  };
  scan_catalog(ConstraintRelationId, ConstraintRelidTypidNameIndexId, {{Anum_pg_constraint_conrelid, table}},
               read_actions);
}

void LinksTable::run_as_writer(const RoleCallback& body) const {
  const bool hides_entities = !can_user_see_entities();
  const Oid role = get_link_writer_role(documents_owner, table);
  if (role != documents_owner) require_delegable();
  try {
    // The documents' owner needs no restriction: it can put any trigger on the table that the session writes
    // to.
    run_checked_as_role(role, search_path_.c_str(),
                        role == documents_owner ? 0 : SECURITY_RESTRICTED_OPERATION, body);
  } catch (const ServerError& error) {
    if (hides_entities && error.data != nullptr) move_detail_to_log(*error.data);
    throw;
  }
}

// Writing as the links' owner must give the documents' owner nothing that it could not do itself.
void LinksTable::require_delegable() const {
  call_postgres([&] {
    constexpr AclMode kPrivileges = ACL_SELECT | ACL_INSERT | ACL_UPDATE | ACL_DELETE;
    if (pg_class_aclmask(table, documents_owner, kPrivileges, ACLMASK_ALL) != kPrivileges) {
      ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
              errmsg("permission denied for table %s", get_rel_name(table)),
              errhint("Grant SELECT, INSERT, UPDATE and DELETE on it to %s, the owner of the articles.",
                      GetUserNameFromId(documents_owner, false)));
    }
    if (!has_deferred_triggers_ && check_enable_rls(table, documents_owner, true) != RLS_ENABLED) return;
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("links table \"%s\" must have the same owner as the articles", get_rel_name(table)),
            has_deferred_triggers_
                ? errdetail("It has a deferred constraint or trigger, which would run as the session's user.")
                : errdetail("Its row-level security policies would run as the owner of the articles."),
            errhint("Change its owner to \"%s\".", GetUserNameFromId(documents_owner, false)));
  });
}

bool LinksTable::can_user_see_entities() const {
  const Oid user = GetUserId();
  return user == documents_owner || (dict::can_read_dictionary(dictionary_, {}) && call_postgres([&] {
                                       return check_enable_rls(dictionary_, user, true) != RLS_ENABLED;
                                     }));
}

RowSet LinksTable::create_link_set() const { return create_keyed_set(identity, std::array<Oid, 1>{INT4OID}); }

void LinksTable::exclude_keys(RowSet& rows, RowSet& keys, std::size_t first_column) const {
  if (rows.empty() || keys.empty()) return;
  const String condition = join_indexes(key.size(), " AND ", [&](std::size_t i) {
    return concat(key[i].format_set_value("source", i), key[i].equals,
                  key[i].format_set_value("keys", first_column + i));
  });
  rows =
      SetStatement(concat("SELECT * FROM source WHERE NOT EXISTS (SELECT FROM keys WHERE ", condition, ")"))
          .query({{"source", rows}, {"keys", keys}});
}

String LinksTable::format_key_columns() const {
  return join(key, ", ", std::mem_fn(&LinkColumn::qualified_name));
}

String LinksTable::format_link_values(std::string_view set) const {
  return join_indexes(identity.size(), ", ",
                      [&](std::size_t i) { return identity[i].format_set_value(set, i); });
}

String LinksTable::format_key_match(std::string_view set) const {
  return join_indexes(key.size(), " AND ", [&](std::size_t i) {
    return concat(key[i].qualified_name, key[i].equals, key[i].format_set_value(set, i));
  });
}

String LinksTable::format_entity_filter(const String& entities) const {
  return entities.empty() ? "true" : concat(entity.qualified_name, entity.equals, "ANY (", entities, ")");
}

String LinksTable::format_scope_filter(LinkScope scope) const {
  if (!origin || scope == LinkScope::all) return "true";
  return concat(origin->qualified_name, origin->equals,
                format_cast(quote_sql_literal(kAutomaticOrigin), origin->base_type));
}

}  // namespace wordfilter::pg
