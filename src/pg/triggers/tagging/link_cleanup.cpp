#include "pg/triggers/tagging/link_cleanup.h"

#include "pg/catalog/citus.h"
#include "pg/triggers/tagging/tag_rule.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_namespace.h>
#include <storage/lmgr.h>
#include <utils/acl.h>
#include <utils/lsyscache.h>
#include <utils/rls.h>
#include <utils/syscache.h>
}

namespace wordfilter::pg {
namespace {

bool is_partition(Oid table) {
  return call_postgres([&] { return get_rel_relispartition(table); });
}

// Reads each partition of `table` as its own owner.
RowSet read_document_keys(const TagRule& rule, Oid table) {
  RowSet keys = create_keyed_set(rule.key);
  for (const Oid member : is_partitioned_table(table) ? list_table_and_descendants(table, AccessShareLock)
                                                      : Vector<Oid>{table}) {
    if (is_partitioned_table(member)) continue;
    SetStatement query(
        concat("SELECT ", rule.format_key_columns(), " FROM ", format_only_table(member), " AS target"));
    run_as_table_owner(member, [&] { append_query_rows(keys, query); });
  }
  return keys;
}

// `is_detached` says that the rows of `table` have already left the rule's table, and are not being deleted.
void delete_links_of_table(TagRule& rule, Oid table, bool is_detached) {
  const LinksTable& links = rule.links;
  if (is_detached && !links.origin) return;
  const LinkScope scope = is_detached ? LinkScope::automatic : LinkScope::all;
  // Citus cannot send a row set to its shards.
  if (citus::manages_table(links.table)) {
    const String has_same_key = join_indexes(rule.key.size(), " AND ", [&](std::size_t i) {
      const LinkColumn& column = links.key[i];
      return concat(column.qualified_name, column.equals,
                    format_cast(format_target_column(rule.key[i]), column.base_type));
    });
    return links.run_as_writer([&] {
      execute(concat("DELETE FROM ", links.format_from_item(), " USING ", format_only_table(table),
                     " AS target WHERE ", has_same_key, " AND ", links.format_scope_filter(scope)));
    });
  }
  RowSet keys = read_document_keys(rule, table);
  RowSet no_keys = create_keyed_set(rule.key);
  if (!keys.empty())
    links.run_as_writer([&] { rule.delete_links(keys, is_detached ? no_keys : keys, scope); });
}

// A disabled trigger does not, and the links of a Citus table are maintained on its shards.
bool maintains_links(const TriggerConfig& config) {
  return config.kind == TriggerKind::tag && is_trigger_enabled(config.enabled) &&
         OidIsValid(config.dictionary) && !citus::has_table_names(config);
}

// The tables that a command drops by their names, their schemas or their owners.
class DropTargets {
 public:
  explicit DropTargets(const Node& command) {
    if (IsA(&command, DropOwnedStmt)) {
      const List* roles = reinterpret_cast<const DropOwnedStmt&>(command).roles;
      for (int i = 0; i < list_length(roles); ++i)
        owners_.push_back(
            call_postgres([&] { return get_rolespec_oid(list_nth_node(RoleSpec, roles, i), true); }));
    }
    if (!IsA(&command, DropStmt)) return;
    const auto& drop = reinterpret_cast<const DropStmt&>(command);
    for (int i = 0; i < list_length(drop.objects); ++i) {
      void* name = list_nth(drop.objects, i);
      if (drop.removeType == OBJECT_TABLE || drop.removeType == OBJECT_FOREIGN_TABLE) {
        tables_.push_back(call_postgres([&] {
          return RangeVarGetRelid(makeRangeVarFromNameList(static_cast<List*>(name)), NoLock, true);
        }));
      } else if (drop.removeType == OBJECT_SCHEMA && drop.behavior == DROP_CASCADE) {
        schemas_.push_back(
            call_postgres([&] { return get_namespace_oid(static_cast<::String*>(name)->sval, true); }));
      }
    }
  }

  bool contains(Oid table) const {
    return std::ranges::contains(tables_, table) || std::ranges::contains(owners_, get_table_owner(table)) ||
           std::ranges::contains(schemas_, call_postgres([&] { return get_rel_namespace(table); }));
  }

  // A superset of the triggers on the partitions that are dropped.
  Vector<TriggerConfig> list_candidate_triggers() const {
    if (!schemas_.empty() || !owners_.empty()) return list_all_triggers(TriggerKind::tag);
    Vector<TriggerConfig> triggers;
    for (const Oid table : tables_) {
      if (is_partition(table)) std::ranges::move(list_rule_triggers(table), std::back_inserter(triggers));
    }
    return triggers;
  }

 private:
  Vector<Oid> tables_;
  Vector<Oid> schemas_;
  Vector<Oid> owners_;
};

bool can_drop_table(Oid table) {
  return has_role_privileges(get_table_owner(table)) || has_role_privileges(call_postgres([&] {
           return GetSysCacheOid1(NAMESPACEOID, Anum_pg_namespace_nspowner,
                                  ObjectIdGetDatum(get_rel_namespace(table)));
         }));
}

// Whether `role` may learn which keys `table` has, and the table's owner can safely read all its partitions.
bool can_read_all_keys(Oid table, Oid role) {
  const auto is_trusted = [&](Oid member) {
    return is_trusted_by(get_table_owner(member), get_table_owner(table));
  };
  return std::ranges::all_of(list_table_and_descendants(table, AccessShareLock), is_trusted) &&
         call_postgres([&] {
           return pg_class_aclcheck(table, role, ACL_SELECT) == ACLCHECK_OK &&
                  check_enable_rls(table, role, true) != RLS_ENABLED;
         });
}

}  // namespace

void delete_links_of_dropped_partitions(const Node& command) {
  const DropTargets targets(command);
  const auto is_dropped = [&](Oid table) { return targets.contains(table); };
  for (const TriggerConfig& clone : targets.list_candidate_triggers()) {
    if (!OidIsValid(clone.parent_trigger) || !maintains_links(clone) || !is_dropped(clone.table)) continue;
    const Oid parent = read_trigger_config(clone.parent_trigger).table;
    if (std::ranges::any_of(list_table_and_ancestors(parent), is_dropped) || is_dropped(clone.links) ||
        !can_drop_table(clone.table))
      continue;
    // Takes the locks of the command, in its order, so that no document is inserted in between.
    call_postgres([&] { LockRelationOid(parent, AccessExclusiveLock); });
    list_table_and_descendants(clone.table, AccessExclusiveLock);
    TagRule rule(clone.parent_trigger);
    delete_links_of_table(rule, clone.table, /*is_detached=*/false);
  }
}

void delete_links_of_detached_partition(Oid parent, Oid partition) {
  for (const TriggerConfig& config : list_rule_triggers(parent)) {
    if (!maintains_links(config)) continue;
    TagRule rule(config.trigger);
    delete_links_of_table(rule, partition, /*is_detached=*/true);
  }
}

// Each table is read by a statement of its own, since each may have another owner.
uint64_t delete_orphaned_links(const TagRule& rule, const String& entities) {
  const LinksTable& links = rule.links;
  const String columns = links.format_key_columns();
  SetStatement select_keys(concat("SELECT DISTINCT ", columns, " FROM ", links.format_from_item(),
                                  " WHERE pg_catalog.num_nulls(", columns, ") OPERATOR(pg_catalog.=) 0 AND ",
                                  links.format_entity_filter(entities)));
  RowSet keys = create_keyed_set(links.key);
  links.run_as_writer([&] { append_query_rows(keys, select_keys); });

  const SmallVector<Oid, 8> types = keys.types();
  for (const DocumentTable& documents : rule.shared_keys.tables()) {
    // A document may have moved to a partition that has no rule.
    const Oid table =
        is_partition(documents.table) ? list_table_and_ancestors(documents.table).back() : documents.table;
    if (!can_read_all_keys(table, links.documents_owner)) {
      call_postgres([&] {
        ereport(
            NOTICE, errmsg("links without an article are not removed"),
            errdetail("Rows of table \"%s\" may be hidden from the articles' owner.", get_rel_name(table)));
      });
      return 0;
    }
    SetStatement select_unmatched(concat("SELECT * FROM keys WHERE NOT EXISTS (SELECT FROM ",
                                         quote_table_name(table), " AS target WHERE ",
                                         documents.format_key_match(links, as_span(types)), ")"));
    RowSet unmatched = create_similar_set(keys);
    run_as_table_owner(table, [&] { append_query_rows(unmatched, select_unmatched, {{"keys", keys}}); });
    keys = std::move(unmatched);
  }

  uint64_t deleted_count = 0;
  SetStatement delete_links(concat("DELETE FROM ", links.format_from_item(), " USING keys WHERE ",
                                   links.format_key_match("keys"), " AND ",
                                   links.format_entity_filter(entities)));
  if (!keys.empty()) links.run_as_writer([&] { deleted_count = delete_links.execute({{"keys", keys}}); });
  return deleted_count;
}

// The BEFORE TRUNCATE trigger.
WORDFILTER_FUNCTION(untag_table) {
  const Oid trigger = get_trigger_data(fcinfo, TRIGGER_EVENT_BEFORE).tg_trigger->tgoid;
  const std::optional<TriggerConfig> config = find_trigger_config(trigger);
  if (config && !find_main_trigger(*config)) return Datum{0};
  TagRule rule(trigger);
  // With a foreign key, the links table is being truncated as well.
  if (!rule.links.references_documents) delete_links_of_table(rule, rule.table, /*is_detached=*/false);
  return Datum{0};
}

}  // namespace wordfilter::pg
