// The backend's LRU cache of open dictionaries, with its validity checks and its memory limit. dictionary.h
// declares the functions that open one.
#pragma once

#include "pg/server/boundary.h"

namespace wordfilter::pg::dict {

// InvalidOid means every table.
void invalidate_open_dictionaries(Oid relid) noexcept;

// For the end of a transaction, when nothing is in use.
void release_open_dictionaries() noexcept;

}  // namespace wordfilter::pg::dict
