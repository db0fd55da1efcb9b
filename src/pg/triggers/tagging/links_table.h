// The links table of an auto_tag rule: its columns and constraints, the SQL fragments that name them, and the
// role that writes to it.
//
// In this directory, a document is a row of the tagged table (an "article" in SQL), and an entity is a key of
// the dictionary (a "person"). Links are written by set-based SQL, from row sets of three shapes:
//
//   keys    a document's key
//   moves   a document's old key, then its new key
//   links   a document's key, an entity, and the mention count, which is 0 for a link to delete
#pragma once

#include <optional>
#include <ranges>

#include "pg/catalog/trigger_config.h"
#include "pg/server/roles.h"
#include "pg/server/row_set.h"
#include "pg/server/tables.h"

namespace wordfilter::pg {

// What the trigger writes to the origin column.
inline constexpr const char* kAutomaticOrigin = "auto";

// Joins `format(i)` for each i below `count`.
template <class Format>
String join_indexes(std::size_t count, std::string_view separator, Format&& format) {
  return join(std::views::iota(0UZ, count), separator, format);
}

template <class Columns>
SmallVector<Oid, 8> get_base_types(const Columns& columns) {
  SmallVector<Oid, 8> types;
  for (const Column& column : columns) types.push_back(column.base_type);
  return types;
}

// An empty set whose columns have the types of `key`, then `extra_types`.
template <class Columns>
RowSet create_keyed_set(const Columns& key, std::span<const Oid> extra_types = {}) {
  SmallVector<Oid, 8> types = get_base_types(key);
  types.insert(types.end(), extra_types.begin(), extra_types.end());
  return RowSet(as_span(types));
}

// An empty set with the column types of `set`.
RowSet create_similar_set(const RowSet& set);

// Unlike SetStatement::query, this holds no more than work_mem in memory.
void append_query_rows(RowSet& result, SetStatement& query, SetStatement::Tables tables = {});

// The owner of the documents, unless that role does not trust the owner of `links`. The table's defaults,
// constraints and triggers must then run as their author, as they do under a foreign key's actions.
Oid get_link_writer_role(Oid documents_owner, Oid links);

// Which of a document's links the trigger deletes or moves. A foreign key's action decides on the others.
enum class LinkScope : uint8_t { none, automatic, all };

struct LinkColumn : Column {
  // The zero-based `column` of the row set `set`, cast to this column's type.
  String format_set_value(std::string_view set, std::size_t column) const;

  String quote_sql_name;
  String qualified_name;  // link.name
  String equals;          // its type's equality operator
};

class LinksTable {
 public:
  // `root` is the trigger that the user created, of which `config` may be a partition's copy.
  LinksTable(const TriggerConfig& config, const TriggerConfig& root);

  // Calls `body` as get_link_writer_role. All SQL on the table must run inside it.
  void run_as_writer(const RoleCallback& body) const;

  bool supports_on_conflict() const { return is_unique && !has_rules; }

  // An empty set of links, with the table's column types.
  RowSet create_link_set() const;
  // Removes the `rows` that begin with a key that `keys` has from `first_column` on.
  void exclude_keys(RowSet& rows, RowSet& keys, std::size_t first_column = 0) const;

  // SQL fragments, in which the table's alias is `link`.
  String format_from_item() const { return quote_sql_name + " AS link"; }
  String format_key_columns() const;
  // The key and the entity in the set of links `set`, cast to the table's types.
  String format_link_values(std::string_view set) const;
  // The condition that the link has the key that `set` begins with.
  String format_key_match(std::string_view set) const;
  // The condition that the link's entity is in the SQL array `entities`; true if `entities` is empty.
  String format_entity_filter(const String& entities) const;
  // The condition that the link's origin is in `scope`. Precondition: `scope` is not `none`.
  String format_scope_filter(LinkScope scope = LinkScope::automatic) const;

  Oid table;
  Oid documents_owner;
  String quote_sql_name;
  Vector<LinkColumn> key;
  LinkColumn entity;
  Vector<LinkColumn> identity;  // `key`, then `entity`
  std::optional<LinkColumn> origin;
  std::optional<LinkColumn> count;

  bool has_key_index = false;  // an index starts with a column of `key`
  bool is_unique = false;      // a non-deferrable unique index is on `identity`
  bool has_rules = false;
  bool references_documents = false;
  LinkScope on_delete = LinkScope::all;
  LinkScope on_update = LinkScope::all;
  Vector<ForeignKey> entity_foreign_keys;

 private:
  void read_indexes();
  void read_foreign_keys(const Vector<Oid>& document_tables);
  void require_delegable() const;
  bool can_user_see_entities() const;

  bool has_deferred_triggers_ = false;
  Oid dictionary_;
  String search_path_;
};

}  // namespace wordfilter::pg
