// The server's basic headers, with C linkage. Include further ones after this, inside extern "C".
#pragma once

// The server redefines names such as snprintf and gettext, so the C++ library must come first.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <locale>
#include <memory>
#include <string>

#include "base/containers.h"

// Before PostgreSQL 16, PGDLLEXPORT is empty, and hidden visibility would hide the entry points.
#pragma GCC visibility push(default)
extern "C" {
// clang-format off
#include <postgres.h>
#include <fmgr.h>
#include <miscadmin.h>
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif
// clang-format on
}
#pragma GCC visibility pop

namespace wordfilter::pg {
// The server's macros name this type, so the core's namespace is wordfilter::text here.
using ::text;
}  // namespace wordfilter::pg
