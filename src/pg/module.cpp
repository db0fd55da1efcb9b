// The library's entry point. Connects the core to the server's memory contexts and interrupts, and registers
// the callbacks through which dictionaries learn of commits, aborts, truncations and catalog changes.
#include <new>

#include "base/host.h"
#include "pg/ddl/event_triggers.h"
#include "pg/dictionary/cache.h"
#include "pg/dictionary/tracking/change_writer.h"
#include "pg/server/boundary.h"
#include "pg/server/resources.h"
#include "pg/server/versions.h"

extern "C" {
#include <access/xact.h>
#include <catalog/objectaccess.h>
#include <catalog/pg_trigger.h>
#include <utils/inval.h>
#include <utils/memutils.h>
#include <utils/syscache.h>
}

namespace wordfilter::pg {
namespace {

void poll_server() {
  if (INTERRUPTS_PENDING_CONDITION()) call_postgres([] { CHECK_FOR_INTERRUPTS(); });
}

object_access_hook_type next_object_access_hook;

void on_transaction(XactEvent event, void* /*argument*/) {
  if (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE) {
    run_guarded(dict::before_commit);
  } else {
    dict::after_transaction();
    dict::release_open_dictionaries();
  }
}

void on_subtransaction(SubXactEvent event, SubTransactionId /*current*/, SubTransactionId /*parent*/,
                       void* /*argument*/) {
  if (event == SUBXACT_EVENT_ABORT_SUB) dict::after_subtransaction_abort();
}

void on_relation_change(Datum /*argument*/, Oid relid) {
  dict::invalidate_open_dictionaries(relid);
  dict::invalidate_tracked_tables(relid);
}

void on_privilege_change(Datum /*argument*/, SysCacheIdentifier /*cache*/, uint32 /*hash*/) {
  dict::generation++;
}

void on_object_access(ObjectAccessType access, Oid catalog, Oid object, int column, void* argument) {
  if (next_object_access_hook != nullptr) next_object_access_hook(access, catalog, object, column, argument);
  if (access == OAT_DROP && catalog == TriggerRelationId) run_guarded([&] { before_trigger_drop(object); });
  if (access == OAT_TRUNCATE) run_guarded([&] { dict::track_truncation(object); });
}

void install_callbacks() {
  RegisterXactCallback(on_transaction, nullptr);
  RegisterSubXactCallback(on_subtransaction, nullptr);
  CacheRegisterRelcacheCallback(on_relation_change, 0);
  for (const SysCacheIdentifier cache : {AUTHOID, AUTHMEMROLEMEM, NAMESPACEOID}) {
    CacheRegisterSyscacheCallback(cache, on_privilege_change, 0);
  }
  next_object_access_hook = std::exchange(object_access_hook, on_object_access);
}

}  // namespace
}  // namespace wordfilter::pg

#pragma GCC visibility push(default)
extern "C" {
PG_MODULE_MAGIC;

void _PG_init() {  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
  using namespace wordfilter;
  // The context lives as long as the backend and is never reset: destructors free what is in it.
  MemoryContext context = AllocSetContextCreate(TopMemoryContext, "wordfilter", ALLOCSET_DEFAULT_SIZES);
  // Never destroyed, since static objects may free their memory at exit.
  host.memory = new (MemoryContextAlloc(context, sizeof(pg::ContextResource))) pg::ContextResource(context);
  host.poll = pg::poll_server;
  pg::install_callbacks();
}
}
#pragma GCC visibility pop
