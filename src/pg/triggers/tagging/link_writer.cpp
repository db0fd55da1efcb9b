#include "pg/triggers/tagging/link_writer.h"

#include "pg/catalog/citus.h"
#include "pg/server/resources.h"
#include "pg/triggers/trigger_event.h"

extern "C" {
#include <access/transam.h>
}

namespace wordfilter::pg {
namespace {

String format_mention_count(const LinksTable& links, std::string_view set) {
  return format_set_column(set, links.identity.size());
}

// Names an output column as a row set's zero-based `column` is named.
String format_set_alias(std::size_t column) { return concat(" AS c", std::to_string(column + 1)); }

// Selects each link that differs, its expected count, and whether it is stored. A FULL JOIN rules out a
// nested loop, which would be quadratic for a text with very many names.
String build_comparison_sql(const LinksTable& links, bool prunes, const String& entities) {
  const Vector<LinkColumn>& columns = links.identity;
  const String mentions = format_mention_count(links, "expected");
  const String stored =
      concat("SELECT ",
             join_indexes(columns.size(), ", ",
                          [&](std::size_t i) { return columns[i].qualified_name + format_set_alias(i); }),
             ", ", links.format_scope_filter(), " AS is_automatic, ",
             links.count ? links.count->qualified_name : "0", " AS count, true AS is_stored FROM keys JOIN ",
             links.format_from_item(), " ON ", links.format_key_match("keys"), " WHERE ",
             links.format_entity_filter(entities));
  const String is_same_link = join_indexes(columns.size(), " AND ", [&](std::size_t i) {
    return concat(format_set_column("stored", i), columns[i].equals,
                  columns[i].format_set_value("expected", i));
  });
  const String link = join_indexes(columns.size(), ", ", [&](std::size_t i) {
    return format_cast(concat("COALESCE(", format_set_column("stored", i), ", ",
                              columns[i].format_set_value("expected", i), ")"),
                       columns[i].base_type);
  });
  const String is_miscounted =
      links.count ? concat("(stored.count", links.count->equals,
                           links.count->format_set_value("expected", columns.size()), ") IS NOT TRUE")
                  : "false";
  return concat("SELECT DISTINCT ", link, ", COALESCE(", mentions,
                ", 0), stored.is_stored FROM expected FULL JOIN (", stored, ") AS stored ON ",
                is_same_link,                                                                              //
                " WHERE CASE WHEN stored.is_stored IS NULL THEN ", mentions, " OPERATOR(pg_catalog.>) 0",  //
                " WHEN stored.is_automatic IS NOT TRUE OR ", format_set_column("stored", links.key.size()),
                " IS NULL THEN false",                                            //
                " WHEN ", mentions, " IS NULL THEN ", prunes ? "true" : "false",  //
                " ELSE ", mentions, " OPERATOR(pg_catalog.=) 0 OR ", is_miscounted, " END");
}

// The source is a row set, which a rewrite rule can read again after the rows have been inserted.
String build_insert_sql(const LinksTable& links) {
  const String identity = join(links.identity, ", ", std::mem_fn(&LinkColumn::quote_sql_name));
  String columns = identity;
  String values = links.format_link_values("links");
  if (links.origin) {
    columns += ", " + links.origin->quote_sql_name;
    values += ", " + format_cast(quote_sql_literal(kAutomaticOrigin), links.origin->base_type);
  }
  if (links.count) {
    columns += ", " + links.count->quote_sql_name;
    values += ", " + format_mention_count(links, "links");
  }
  return concat("INSERT INTO ", links.quote_sql_name, " (", columns, ") SELECT ", values, " FROM links",
                links.supports_on_conflict() ? concat(" ON CONFLICT (", identity, ") DO NOTHING") : "");
}

// Tests the origin again, since an editor may have changed it after the comparison.
String format_listed_filter(const LinksTable& links) {
  return concat(" WHERE ", links.format_key_match("links"), " AND ", links.entity.qualified_name,
                links.entity.equals, links.entity.format_set_value("links", links.key.size()), " AND ",
                links.format_scope_filter());
}

String build_delete_sql(const LinksTable& links, LinkScope scope) {
  return concat("DELETE FROM ", links.format_from_item(), " USING keys WHERE ",
                links.format_key_match("keys"), " AND ", links.format_scope_filter(scope));
}

String build_count_update_sql(const LinksTable& links) {
  if (!links.count) return {};
  return concat("UPDATE ", links.format_from_item(), " SET ", links.count->quote_sql_name, " = ",
                format_mention_count(links, "links"), " FROM links", format_listed_filter(links));
}

String build_move_sql(const LinksTable& links) {
  if (links.on_update == LinkScope::none) return {};
  const String assignments = join_indexes(links.key.size(), ", ", [&](std::size_t i) {
    return concat(links.key[i].quote_sql_name, " = ",
                  links.key[i].format_set_value("moves", links.key.size() + i));
  });
  return concat("UPDATE ", links.format_from_item(), " SET ", assignments, " FROM moves WHERE ",
                links.format_key_match("moves"), " AND ", links.format_scope_filter(links.on_update));
}

Vector<String> list_writable_columns(const LinksTable& links) {
  const OpenRelation table(links.table, AccessShareLock);
  Vector<String> names;
  for (int i = 0; i < RelationGetNumberOfAttributes(table.get()); ++i) {
    const auto* column = TupleDescAttr(RelationGetDescr(table.get()), i);
    if (!column->attisdropped && column->attgenerated == '\0') names.emplace_back(NameStr(column->attname));
  }
  return names;
}

// Deletes each moving link whose identity another moving link is about to take, and returns it with its new
// key.
String build_collision_delete_sql(const LinksTable& links) {
  const std::size_t width = links.key.size();
  const String moved_row = join(list_writable_columns(links), ", ", [&](const String& name) {
    const auto column = std::ranges::find(links.key, name, &Column::name);
    return column == links.key.end()
               ? "link." + quote_sql_name(name)
               : column->format_set_value("moves", width + (column - links.key.begin()));
  });
  const String new_keys = join_indexes(width, ", ", [&](std::size_t i) {
    return format_set_column("moves", width + i) + format_set_alias(i);
  });
  const String destinations =
      concat("SELECT ", new_keys, ", ", links.entity.qualified_name, " AS entity FROM moves JOIN ",
             links.format_from_item(), " ON ", links.format_key_match("moves"));
  return concat("DELETE FROM ", links.format_from_item(), " USING moves, (", destinations,
                ") AS destinations WHERE ", links.format_key_match("moves"), " AND ",
                links.format_key_match("destinations"), " AND ", links.entity.qualified_name,
                links.entity.equals, "destinations.entity RETURNING ", moved_row);
}

// Selects the links whose entity it can lock. A link to an entity that the snapshot does not see either is
// selected too, so that the foreign key reports it.
String build_entity_lock_sql(const LinksTable& links, const ForeignKey& foreign_key) {
  String entity =
      concat("SELECT FROM ", format_only_table(foreign_key.referenced_table), " AS entity WHERE true");
  for (const ForeignKey::Part& part : foreign_key.parts) {
    const auto column = std::ranges::find(links.identity, part.column.name, &Column::name);
    if (column == links.identity.end()) continue;
    entity += concat(" AND entity.", quote_sql_name(part.referenced.name), format_operator_name(part.equals),
                     column->format_set_value("links", column - links.identity.begin()));
  }
  return concat("SELECT * FROM links WHERE CASE WHEN EXISTS (", entity,
                " FOR KEY SHARE) THEN true ELSE NOT EXISTS (", entity, " OFFSET 0) END");
}

}  // namespace

LinkComparison::LinkComparison(const LinksTable& links, bool prunes, const String& entities)
    : links_(links), query_(build_comparison_sql(links, prunes, entities)) {}

LinkDiff LinkComparison::compare(RowSet& keys, RowSet& expected) {
  LinkDiff diff{links_.create_link_set(), links_.create_link_set(), links_.create_link_set()};
  SmallVector<NullableDatum, 8> cells(links_.identity.size() + 2);
  query_.for_each_row({{"keys", keys}, {"expected", expected}}, [&](TupleTableSlot* row) {
    read_slot_values(row, as_span(cells));
    const std::span<const NullableDatum> link = as_span(cells).first(cells.size() - 1);
    const bool is_stored = !cells.back().isnull;
    const bool is_expected = DatumGetInt32(link.back().value) > 0;
    (!is_stored ? diff.missing : is_expected ? diff.miscounted : diff.surplus).add(link);
  });
  return diff;
}

LinkWriter::LinkWriter(const LinksTable& links)
    : links_(links),
      select_linked_(concat("SELECT * FROM keys WHERE EXISTS (SELECT FROM ", links.format_from_item(),
                            " WHERE ", links.format_key_match("keys"), ")")),
      insert_(build_insert_sql(links)),
      insert_missing_(build_insert_sql(links)),
      delete_listed_(
          concat("DELETE FROM ", links.format_from_item(), " USING links", format_listed_filter(links))),
      delete_all_(build_delete_sql(links, LinkScope::all)),
      delete_automatic_(build_delete_sql(links, LinkScope::automatic)),
      update_counts_(build_count_update_sql(links)),
      move_(build_move_sql(links)),
      delete_colliding_(build_collision_delete_sql(links)),
      reinsert_(concat("INSERT INTO ", links.quote_sql_name, " (",
                       join(list_writable_columns(links), ", ", quote_sql_name),
                       ") OVERRIDING SYSTEM VALUE SELECT * FROM deleted")),
      cast_links_(concat("SELECT ", links.format_link_values("links"), ", ",
                         format_mention_count(links, "links"), " FROM links")) {
  for (const ForeignKey& foreign_key : links.entity_foreign_keys) {
    if (!citus::manages_table(foreign_key.referenced_table))
      entity_locks_.push_back(
          {foreign_key.referenced_table, SetStatement(build_entity_lock_sql(links, foreign_key))});
  }
}

RowSet LinkWriter::select_linked_keys(RowSet& keys) {
  RowSet linked = create_similar_set(keys);
  append_query_rows(linked, select_linked_, {{"keys", keys}});
  return linked;
}

uint64_t LinkWriter::insert_links(RowSet& links) {
  lock_entities(links);
  return insert_.execute({{"links", links}});
}

void LinkWriter::delete_links(RowSet& keys, LinkScope scope) {
  if (scope == LinkScope::none || keys.empty()) return;
  (scope == LinkScope::all ? delete_all_ : delete_automatic_).execute({{"keys", keys}});
}

// A unique index checks each row as it is updated, so links that would collide are deleted and inserted
// again.
void LinkWriter::move_links(RowSet& moves) {
  if (links_.on_update == LinkScope::none || moves.empty()) return;
  std::optional<RowSet> deleted;
  if (moves.size() > 1 && links_.is_unique) deleted = delete_colliding_.query({{"moves", moves}});
  move_.execute({{"moves", moves}});
  if (deleted && !deleted->empty()) reinsert_.execute({{"deleted", *deleted}});
}

// Locks entities before links, in the order in which deleting an entity does, to avoid a deadlock.
LinkCounts LinkWriter::apply_diff(LinkDiff& diff) {
  lock_entities(diff.missing);
  LinkCounts counts;
  if (!diff.surplus.empty()) counts.removed = delete_listed_.execute({{"links", diff.surplus}});
  if (!diff.miscounted.empty()) update_counts_.execute({{"links", diff.miscounted}});
  if (!diff.missing.empty()) counts.added = insert_missing_.execute({{"links", diff.missing}});
  return counts;
}

// An entity may be deleted after the dictionary's snapshot was taken. A foreign key would then reject the
// link, and so fail the document's statement. This takes the lock that the foreign key's check would take,
// and removes the links of deleted entities from `links`.
void LinkWriter::lock_entities(RowSet& links) {
  if (entity_locks_.empty() || links.empty()) return;
  // A cast from a user-defined type is user code, which must not run as the owner of the entities.
  if (std::ranges::any_of(links.types(), [](Oid type) { return type >= FirstNormalObjectId; }))
    links = cast_links_.query({{"links", links}});
  for (EntityLock& lock : entity_locks_) {
    run_as_table_owner(lock.table, [&] {
      links = lock.query.query({{"links", links}}, ActiveSnapshotSet() ? GetActiveSnapshot() : nullptr);
    });
  }
}

}  // namespace wordfilter::pg
