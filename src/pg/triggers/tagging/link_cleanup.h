// Deletes the links of documents that disappear without a row trigger firing: by TRUNCATE, with their
// partition, or while the trigger was disabled. Otherwise the next documents with those keys would inherit
// the links.
#pragma once

#include "pg/server/events.h"

namespace wordfilter::pg {

struct TagRule;

// Call at ddl_command_start. If `command` fails, the deletion is rolled back with it.
void delete_links_of_dropped_partitions(const Node& command);

// Deletes only the automatic links, which retag can restore, since the documents still exist.
void delete_links_of_detached_partition(Oid parent, Oid partition);

// Deletes the links whose document no longer exists, and returns their count. If the SQL array `entities` is
// not empty, only links to those are deleted.
uint64_t delete_orphaned_links(const TagRule& rule, const String& entities);

}  // namespace wordfilter::pg
