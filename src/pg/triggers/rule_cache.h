// Caches each trigger's resolved rule for the life of the backend, until one of its tables is invalidated.
#pragma once

#include <memory>

#include "base/containers.h"
#include "base/maps.h"
#include "pg/server/boundary.h"

namespace wordfilter::pg {

// Registers `invalidate` for relcache invalidations. It gets InvalidOid when any qualified name may have
// changed.
void watch_catalogs(void (*invalidate)(Oid table));
// Invalidates all rules whenever a type changes, if `type` is user-defined. For a rule whose SQL names
// `type`.
void watch_type_name(Oid type);

// A `Rule` is constructed from a trigger's OID, and has `bool depends_on(Oid table) const`.
template <class Rule>
class RuleCache {
 public:
  // The result is shared, since an invalidation may evict the rule while it runs.
  static std::shared_ptr<Rule> get(Oid trigger) {
    RuleCache& cache = instance();
    const auto found = cache.entries_.find(trigger);
    if (found != cache.entries_.end() && !found->second.is_stale) return found->second.rule;
    return cache.load_rule(trigger);
  }

 private:
  struct Entry {
    std::shared_ptr<Rule> rule;
    bool is_stale = false;
  };

  RuleCache() { watch_catalogs(invalidate_rules); }

  static RuleCache& instance() {
    static RuleCache& cache = *new RuleCache;  // never destroyed, since the server may exit from anywhere
    return cache;
  }

  std::shared_ptr<Rule> load_rule(Oid trigger) {
    for (auto entry = entries_.begin(); entry != entries_.end();)
      entry = entry->second.is_stale ? entries_.erase(entry) : entry + 1;
    auto rule = std::make_shared<Rule>(trigger);
    entries_[trigger] = {rule};
    return rule;
  }

  static void invalidate_rules(Oid table) {
    for (auto& [trigger, entry] : instance().entries_) {
      if (!OidIsValid(table) || entry.rule->depends_on(table)) entry.is_stale = true;
    }
  }

  FlatMap<Oid, Entry> entries_;
};

}  // namespace wordfilter::pg
