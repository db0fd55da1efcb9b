// Describes the DDL command that fired an event trigger.
#pragma once

#include <initializer_list>

#include "pg/server/boundary.h"

extern "C" {
#include <catalog/objectaddress.h>
#include <nodes/parsenodes.h>
}

namespace wordfilter::pg {

// The subcommands of an ALTER TABLE that have one of `types`. Empty for any other command.
Vector<const AlterTableCmd*> list_subcommands(const Node& command,
                                              std::initializer_list<AlterTableType> types);

// At ddl_command_end: the objects that the command has created or altered.
Vector<ObjectAddress> list_changed_objects();

struct AddedColumn {
  Oid table;
  const char* name;
};

// At ddl_command_end: the columns that the command added, also to the tables of an altered type, without
// those that IF NOT EXISTS skipped.
Vector<AddedColumn> list_added_columns();

struct DroppedObject {
  ObjectAddress address;
  Vector<String> names;  // the schema, the relation, and then the name of a column or a trigger
};

// At sql_drop: the relations, columns and triggers that the command has dropped.
Vector<DroppedObject> list_dropped_objects();

}  // namespace wordfilter::pg
