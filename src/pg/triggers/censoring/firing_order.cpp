#include "pg/triggers/censoring/firing_order.h"

#include "pg/catalog/citus.h"
#include "pg/server/boundary.h"
#include "pg/server/roles.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"
#include "pg/triggers/trigger_event.h"

extern "C" {
#include <catalog/pg_trigger.h>
#include <mb/pg_wchar.h>
}

namespace wordfilter::pg {
namespace {

Vector<String> list_before_row_triggers(Oid table) {
  return list_user_triggers(table, TRIGGER_TYPE_BEFORE, TRIGGER_TYPE_ROW);
}

bool has_first_trigger(const TriggerConfig& config) {
  return std::ranges::any_of(list_rule_triggers(config.table), [&](const TriggerConfig& each) {
    return each.kind == TriggerKind::censor_first && each.shares_rule_with(config);
  });
}

void rename_to_sort_after(TriggerConfig main, const String& user_trigger) {
  // Renaming the root trigger renames its clones on partitions too.
  while (OidIsValid(main.parent_trigger)) main = find_trigger_config(main.parent_trigger).value();
  const String suffix = concat("~", strip_order_prefix(main.name));
  const int max_prefix_size = std::max(0, NAMEDATALEN - 1 - static_cast<int>(suffix.size()));
  const int prefix_size = call_postgres([&] {
    return pg_mbcliplen(user_trigger.c_str(), static_cast<int>(user_trigger.size()), max_prefix_size);
  });
  const String name = user_trigger.substr(0, prefix_size) + suffix;
  if (name <= user_trigger || name.size() >= NAMEDATALEN) {
    throw ValidationError{
        ERRCODE_NAME_TOO_LONG,
        concat("trigger ", double_quote(user_trigger), " would fire after the text is censored"),
        "Give it a shorter name."};
  }
  run_ddl_as_owner(main.table, [&] {
    execute(concat("ALTER TRIGGER ", quote_sql_name(main.name), " ON ", quote_table_name(main.table),
                   " RENAME TO ", quote_sql_name(name)));
  });
}

}  // namespace

bool has_first_pass(const TriggerConfig& config) {
  return !list_before_row_triggers(config.table).empty() && has_first_trigger(config);
}

void order_censor_triggers_last(Oid table) {
  for (const Oid member : list_table_and_descendants(table, NoLock)) {
    for (const TriggerConfig& listed : list_rule_triggers(member)) {
      if (listed.kind != TriggerKind::censor || citus::has_table_names(listed) || !has_first_pass(listed))
        continue;
      // ALTER TRIGGER re-enters this function, so `listed` may have been renamed already.
      const TriggerConfig main = find_trigger_config(listed.trigger).value();
      const String last_user_trigger = list_before_row_triggers(member).back();
      if (last_user_trigger > main.name) rename_to_sort_after(main, last_user_trigger);
    }
  }
}

}  // namespace wordfilter::pg
