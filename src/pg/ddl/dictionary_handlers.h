// Keeps registered dictionaries consistent with DDL on their tables. event_triggers.cpp calls these handlers.
#pragma once

#include "pg/server/events.h"

namespace wordfilter::pg::dict {

void before_command(const Node& command);
void after_change(const Node& command, const ObjectAddress& object);
void after_drops(const Vector<DroppedObject>& dropped);

// Stores which columns a registration of version 0.1.0 now reads, on a table and its partitions.
void bind_old_registration(Oid table);

}  // namespace wordfilter::pg::dict
