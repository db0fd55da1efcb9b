// register, unregister and create_dictionary, which create and drop a table's tracking triggers.
//
// The extension's tables, wordfilter.names and wordfilter.profanity, need more, because pg_dump writes only
// their rows. Their columns must not change and they must not have policies. Their changed settings are also
// stored in an ordinary function, such as wordfilter.names_settings(), which pg_dump does write.
#pragma once

#include "pg/catalog/trigger_config.h"

extern "C" {
#include <catalog/objectaddress.h>
}

namespace wordfilter::pg::dict {

// Deletes the log records and image files of a table that is no longer a dictionary.
void forget_dictionary(Oid dictionary);

// Applies restored settings, and refuses a change to the tables that a restore would lose.
void keep_extension_tables_restorable(const Node& command, const ObjectAddress& object);

// Applies and removes the rows of wordfilter.changed_settings, where version 0.1.0 kept the settings.
void adopt_changed_settings();

}  // namespace wordfilter::pg::dict
