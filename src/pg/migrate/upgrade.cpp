// The C symbols that version 0.1.0's catalog and the frozen script from 0.1.0 to 0.2.0 refer to.
#include "pg/catalog/trigger_config.h"
#include "pg/ddl/dictionary_handlers.h"
#include "pg/ddl/event_triggers.h"
#include "pg/ddl/rule_handlers.h"
#include "pg/dictionary/register.h"
#include "pg/triggers/censoring/firing_order.h"
#include "pg/triggers/rule_setup.h"

namespace wordfilter::pg {

// pg_upgrade looks up each symbol that a 0.1.0 catalog names. On such a catalog, a call fails the version
// check.
WORDFILTER_FUNCTION(prepare_to_register) { PG_RETURN_VOID(); }
WORDFILTER_FUNCTION(prepare_to_unregister) { PG_RETURN_VOID(); }
WORDFILTER_FUNCTION(find_keys) { PG_RETURN_NULL(); }
WORDFILTER_FUNCTION(new_table_name) { PG_RETURN_NULL(); }
WORDFILTER_FUNCTION(follow_column_renames) { PG_RETURN_VOID(); }
WORDFILTER_FUNCTION(forget) { PG_RETURN_VOID(); }

// The upgrade script declares this function, calls it and drops it.
WORDFILTER_FUNCTION(adopt_stored_objects) {
  for (const TriggerConfig& config : list_all_triggers()) {
    if (config.kind == TriggerKind::dictionary) dict::bind_old_registration(config.table);
    if (config.is_main()) upgrade_old_rules(config.table);
    if (config.kind == TriggerKind::censor) order_censor_triggers_last(config.table);
  }
  dict::adopt_changed_settings();
  rebuild_restore_order();
  PG_RETURN_VOID();
}

}  // namespace wordfilter::pg
