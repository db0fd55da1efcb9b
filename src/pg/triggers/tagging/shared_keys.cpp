#include "pg/triggers/tagging/shared_keys.h"

#include "pg/server/catalog.h"
#include "pg/triggers/rule.h"

extern "C" {
#include <catalog/pg_class.h>
#include <catalog/pg_trigger.h>
#include <catalog/pg_type.h>
#include <utils/acl.h>
}

namespace wordfilter::pg {
namespace {

// Anyone can create a trigger that names `links` on a table of their own.
bool can_insert_links(Oid role, Oid links) {
  return call_postgres([&] {
    return pg_class_aclcheck(links, role, ACL_INSERT) == ACLCHECK_OK ||
           pg_attribute_aclcheck_all(links, role, ACL_INSERT, ACLMASK_ANY) == ACLCHECK_OK;
  });
}

// Returns nullopt unless one rule's link key includes the other's.
std::optional<DocumentTable> resolve_document_table(const TriggerConfig& config, const LinksTable& links) {
  const Vector<const char*> names = config.get_all("key");
  const Vector<const char*> link_names = config.get_all("link_key");
  if (names.empty() || names.size() != link_names.size()) return std::nullopt;
  DocumentTable documents{config.table, {}};
  std::size_t common_count = 0;
  for (const LinkColumn& column : links.key) {
    const auto found = std::ranges::find(link_names, column.name);
    documents.key.push_back(found == link_names.end()
                                ? std::nullopt
                                : find_column(config.table, names[found - link_names.begin()]));
    common_count += documents.key.back().has_value();
  }
  if (common_count < std::min(names.size(), links.key.size())) return std::nullopt;
  return documents;
}

Vector<DocumentTable> find_document_tables(const TriggerConfig& root, const LinksTable& links) {
  Vector<DocumentTable> tables{resolve_document_table(root, links).value()};
  const auto includes = [](Oid ancestor, Oid table) {
    return std::ranges::contains(list_table_and_ancestors(table), ancestor);
  };
  for (const TriggerConfig& other : find_rules_writing_to(root.links)) {
    if (includes(other.table, root.table) || includes(root.table, other.table)) continue;
    if (auto documents = resolve_document_table(other, links)) tables.push_back(*std::move(documents));
  }
  return tables;
}

String build_listed_keys_sql(const DocumentTable& documents, const LinksTable& links,
                             const Vector<Column>& key) {
  const auto format_column = [](const Column& column) {
    return format_cast(format_target_column(column), column.base_type);
  };
  const SmallVector<Oid, 8> types = get_base_types(key);
  return concat("SELECT ", join(key, ", ", format_column), " FROM ", format_only_table(documents.table),
                " AS target WHERE EXISTS (SELECT FROM keys WHERE ",
                documents.format_key_match(links, as_span(types)), ")");
}

}  // namespace

// A cast of the table's column would keep the planner from using its index.
String DocumentTable::format_key_match(const LinksTable& links, std::span<const Oid> set_types) const {
  const auto is_integer = [](Oid type) { return type == INT2OID || type == INT4OID || type == INT8OID; };
  String sql = "true";
  for (std::size_t i = 0; i < key.size(); ++i) {
    if (!key[i]) continue;
    const Oid type = key[i]->base_type;
    const LinkColumn& link = links.key[i];
    sql += type == set_types[i] || (is_integer(type) && is_integer(set_types[i]))
               ? concat(" AND ", format_target_column(*key[i]),
                        format_comparison_operator(type, Comparison::equal), format_set_column("keys", i))
               : concat(" AND ", format_cast(format_target_column(*key[i]), link.base_type), link.equals,
                        link.format_set_value("keys", i));
  }
  return sql;
}

Vector<TriggerConfig> find_rules_writing_to(Oid links) {
  Vector<TriggerConfig> rules;
  for (const Oid trigger : list_dependents(TriggerRelationId, RelationRelationId, links)) {
    const std::optional<TriggerConfig> config = find_trigger_config(trigger);
    if (!config || config->kind != TriggerKind::tag_truncate || config->links != links) continue;
    const std::optional<TriggerConfig> main = find_main_trigger(*config);
    if (main && main->links == links && can_insert_links(get_table_owner(main->table), links))
      rules.push_back(*main);
  }
  return rules;
}

SharedKeyFinder::SharedKeyFinder(const TriggerConfig& root, const Vector<Column>& key,
                                 const LinksTable& links, bool is_key_unique)
    : is_key_unique_(is_key_unique),
      tables_(find_document_tables(root, links)),
      duplicates_(concat(build_listed_keys_sql(tables_[0], links, key), " GROUP BY ",
                         join(key, ", ", format_target_column),
                         " HAVING pg_catalog.count(*) OPERATOR(pg_catalog.>) 1")),
      remaining_(concat(build_listed_keys_sql(tables_[0], links, key), " EXCEPT ALL TABLE ignored")) {
  const SmallVector<Oid, 8> types = get_base_types(key);
  for (const DocumentTable& other : as_span(tables_).subspan(1)) {
    other_tables_.emplace_back(concat("SELECT * FROM keys WHERE EXISTS (SELECT FROM ",
                                      format_only_table(other.table), " AS target WHERE ",
                                      other.format_key_match(links, as_span(types)), ")"));
  }
}

RowSet SharedKeyFinder::find_duplicate_keys(RowSet& keys) {
  RowSet result = create_similar_set(keys);
  run_as_table_owner(tables_[0].table, [&] { append_query_rows(result, duplicates_, {{"keys", keys}}); });
  return result;
}

RowSet SharedKeyFinder::find_shared_keys(RowSet& keys) {
  RowSet result = is_key_unique_ ? create_similar_set(keys) : find_duplicate_keys(keys);
  add_keys_of_other_tables(result, keys);
  return result;
}

RowSet SharedKeyFinder::find_remaining_keys(RowSet& keys, RowSet& ignored) {
  RowSet result = create_similar_set(keys);
  if (!is_key_unique_) {
    run_as_table_owner(tables_[0].table, [&] {
      append_query_rows(result, remaining_, {{"keys", keys}, {"ignored", ignored}});
    });
  }
  add_keys_of_other_tables(result, keys);
  return result;
}

void SharedKeyFinder::add_keys_of_other_tables(RowSet& result, RowSet& keys) {
  for (std::size_t i = 0; i < other_tables_.size(); ++i)
    run_as_table_owner(tables_[i + 1].table,
                       [&] { append_query_rows(result, other_tables_[i], {{"keys", keys}}); });
}

}  // namespace wordfilter::pg
