#include "pg/triggers/rule_cache.h"

#include "pg/server/versions.h"

extern "C" {
#include <access/transam.h>
#include <utils/inval.h>
#include <utils/syscache.h>
}

namespace wordfilter::pg {
namespace {

// The server allows only ten relcache callbacks, so the caches share one.
SmallVector<void (*)(Oid), 2>& get_cache_callbacks() {
  static auto& callbacks = *new SmallVector<void (*)(Oid), 2>;
  return callbacks;
}

void on_table_change(Datum /*argument*/, Oid table) {
  for (const auto invalidate : get_cache_callbacks()) invalidate(table);
}

void on_name_change(Datum argument, SysCacheIdentifier /*cache*/, uint32 /*hash*/) {
  on_table_change(argument, InvalidOid);
}

}  // namespace

void watch_catalogs(void (*invalidate)(Oid table)) {
  if (get_cache_callbacks().empty()) {
    call_postgres([] {
      CacheRegisterRelcacheCallback(on_table_change, 0);
      CacheRegisterSyscacheCallback(NAMESPACEOID, on_name_change, 0);
    });
  }
  get_cache_callbacks().push_back(invalidate);
}

// Only on demand, since each temporary table creates a type.
void watch_type_name(Oid type) {
  static bool is_registered = false;
  if (type < FirstNormalObjectId || std::exchange(is_registered, true)) return;
  call_postgres([] { CacheRegisterSyscacheCallback(TYPEOID, on_name_change, 0); });
}

}  // namespace wordfilter::pg
