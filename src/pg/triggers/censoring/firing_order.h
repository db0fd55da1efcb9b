// Orders a rule's triggers around the user's BEFORE ROW triggers, which must see a text censored, and whose
// output must be censored too. Triggers fire in name order, so a rule has a first trigger whose name sorts
// first, and a main trigger whose name sorts last.
#pragma once

#include <string_view>

#include "pg/catalog/trigger_config.h"

namespace wordfilter::pg {

// Whether a user trigger fires between the rule's two triggers, on the table of `config`.
bool has_first_pass(const TriggerConfig& config);

// On `table` and its descendants, renames each main trigger that sorts before a user trigger: after
// "zz_audit", "wordfilter_censor_1" becomes "zz_audit~wordfilter_censor_1".
void order_censor_triggers_last(Oid table);

inline std::string_view strip_order_prefix(std::string_view name) { return name.substr(name.rfind('~') + 1); }

}  // namespace wordfilter::pg
