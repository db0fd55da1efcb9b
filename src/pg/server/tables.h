// Looks up and validates tables, with their columns, indexes and foreign keys. The `require_` functions throw
// a ValidationError, except for the privilege error of require_owner.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "pg/server/boundary.h"

extern "C" {
#include <access/attnum.h>
#include <storage/lockdefs.h>
}

namespace wordfilter::pg {

// The table's name in double quotes, for a message.
String get_table_label(Oid table);

// Wraps find_all_inheritors: `table`, then its partitions or children at every level, each locked with
// `lock`.
Vector<Oid> list_table_and_descendants(Oid table, LOCKMODE lock);

// `table`, then its parents at every level. Takes no lock.
Vector<Oid> list_table_and_ancestors(Oid table);

Oid get_table_owner(Oid table);
void require_owner(Oid table);

// Accepts an ordinary or a partitioned table.
void require_table(Oid table);

// Checks ownership first, so that no other role can queue for `lock`. The lock lasts until the transaction
// ends.
void lock_owned_table(Oid table, LOCKMODE lock);

// A string is a text, varchar, char or citext.
enum class TypeCategory : uint8_t { string, string_array, integer, boolean, jsonb };

struct Column {
  Oid table;
  String name;
  AttrNumber number;
  Oid type;
  Oid base_type;  // under any domains
  int32 base_typmod;
  Oid collation;
  bool is_generated;
  bool is_virtual;

  bool has_type_category(TypeCategory category) const;
  String label() const;  // for a message: column "x" of table "y"
};

std::optional<Column> find_column(Oid table, const char* name);
Column get_column(Oid table, const char* name);

// Returns the first of `categories` that the column's type belongs to.
TypeCategory require_type(const Column& column, std::initializer_list<TypeCategory> categories);
void require_stored(const Column& column);
void require_writable(const Column& column);

struct Index {
  Vector<Column> columns;  // the key columns, up to the first expression
  bool is_unique;          // on exactly `columns`
  bool is_deferrable;
  bool is_primary;
  bool has_no_nulls;
};

// The valid, non-partial indexes whose first key is a column.
Vector<Index> list_indexes(Oid table);

struct ForeignKey {
  struct Part {
    Column column;
    Column referenced;
    Oid equals;  // the operator for `referenced = column`
  };

  Oid referenced_table;
  bool is_enforced;
  Vector<Part> parts;

  bool has(AttrNumber column) const {
    return std::ranges::any_of(parts, [&](const Part& part) { return part.column.number == column; });
  }
};

// The declared foreign keys, without those that the server adds for each partition of a referenced table.
Vector<ForeignKey> list_foreign_keys(Oid table);

}  // namespace wordfilter::pg
