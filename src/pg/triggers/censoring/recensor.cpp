#include "pg/triggers/censoring/recensor.h"

#include "pg/dictionary/table/dictionary_table.h"
#include "pg/server/catalog.h"
#include "pg/server/function_call.h"
#include "pg/server/sql.h"
#include "pg/server/tables.h"
#include "pg/triggers/batches.h"
#include "pg/triggers/censoring/row_censor.h"

extern "C" {
#include <utils/fmgrprotos.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

struct RowCounts {
  uint64_t read = 0;
  uint64_t changed = 0;
  uint64_t rejectable = 0;  // those that the rule would reject if they were written now
};

// Makes a batch the current one for the lifetime of the object.
class ActiveBatch : public RecensorBatch {
 public:
  ActiveBatch(const CensorRule& rule, RowCounts& counts)
      : RecensorBatch{dict::are_policies_applied(rule.dictionary, GetUserId())},
        rule(rule),
        counts(counts),
        outer_(std::exchange(current, this)) {}
  ActiveBatch(const ActiveBatch&) = delete;
  ~ActiveBatch() { current = outer_; }

  static inline ActiveBatch* current = nullptr;
  const CensorRule& rule;
  RowCounts& counts;

 private:
  ActiveBatch* outer_;
};

void require_enabled_triggers(const CensorRule& rule) {
  const TriggerConfig main = read_trigger_config(rule.trigger);
  for (const Oid table : list_table_and_descendants(rule.table, AccessShareLock)) {
    for (const TriggerConfig& copy : list_rule_triggers(table)) {
      if (copy.kind != TriggerKind::censor || is_trigger_enabled(copy.enabled)) continue;
      if (copy.trigger != main.trigger && !copy.shares_rule_with(main)) continue;
      throw ValidationError{
          ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
          concat("trigger ", double_quote(copy.name), " on table ", get_table_label(table), " is disabled"),
          "Enable it, and check session_replication_role."};
    }
  }
}

// A mask can't be undone, so a tenant's rows must not be masked while its `allow` rows are hidden. If
// policies apply to both tables, they select the same tenants for recensor as for any other writer.
void require_visible_tenants(const CensorRule& rule) {
  if (rule.action != Action::mask || !rule.scope ||
      !dict::are_policies_applied(rule.dictionary, GetUserId()) ||
      dict::are_policies_applied(rule.table, GetUserId())) {
    return;
  }
  throw ValidationError{
      ERRCODE_INSUFFICIENT_PRIVILEGE,
      concat("cannot mask all tenants of table ", get_table_label(rule.table),
             " while row-level security applies to dictionary ", get_table_label(rule.dictionary)),
      "Call recensor as a role that bypasses the dictionary's policies."};
}

// If a row is updated concurrently, the server waits, and evaluates the condition again.
String build_update_sql(const CensorRule& rule, const Batch& batch) {
  // Only the columns that can change are assigned, since that decides which UPDATE OF triggers fire.
  Vector<Column> assigned;
  if (rule.action == Action::mask || !rule.report) assigned.assign(rule.texts.begin(), rule.texts.end());
  if (rule.report) assigned.push_back(*rule.report);
  const String assignments = join(assigned, ", ", [](const Column& column) {
    return concat(quote_sql_name(column.name), " = ", format_target_column(column));
  });
  return concat("UPDATE ", batch.table, " SET ", assignments, " WHERE ", batch.format_filter(), " AND ",
                quote_sql_name(call_postgres([] { return get_namespace_name(find_extension_schema()); })),
                ".needs_recensoring(", format_select_list<CensoredRow>(rule), ")");
}

void report_counts(const RowCounts& counts, const CensorRule& rule, const Batch& batch, bool has_read_rows) {
  call_postgres([&] {
    if (has_read_rows || batch.is_first) {
      ereport(NOTICE,
              errmsg("rows read: " UINT64_FORMAT ", changed: " UINT64_FORMAT, counts.read, counts.changed));
    }
    if (!batch.is_last() || counts.rejectable == 0) return;
    ereport(WARNING, errcode(ERRCODE_CHECK_VIOLATION),
            errmsg("rows of table \"%s\" with words that are not allowed: " UINT64_FORMAT,
                   get_rel_name(rule.table), counts.rejectable),
            errdetail("A rule that rejects leaves stored texts as they are."),
            errhint("Find them with has_profanity, and edit or delete them."));
  });
}

}  // namespace

const RecensorBatch* find_recensor_batch(Oid root_trigger) {
  const ActiveBatch* batch = ActiveBatch::current;
  return batch != nullptr && batch->rule.root_trigger == root_trigger ? batch : nullptr;
}

// The arguments are the values of a CensoredRow.
WORDFILTER_FUNCTION(needs_recensoring) {
  const auto throw_misuse_error = [] [[noreturn]] {
    WORDFILTER_ERROR(errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg("this function is only for recensor"));
  };
  const ActiveBatch* batch = ActiveBatch::current;
  if (batch == nullptr) throw_misuse_error();
  int index = 0;
  const CensoredRow row(batch->rule, [&](const Column& column) {
    if (index >= PG_NARGS() || get_fn_expr_argtype(fcinfo->flinfo, index) != column.type)
      throw_misuse_error();
    return fcinfo->args[index++];
  });

  const PassResult result =
      run_censor_pass(batch->rule, row, &row,
                      {.is_recensoring = true, .keeps_flags = batch->keeps_flags, .assigns_report = true});
  ++batch->counts.read;
  batch->counts.rejectable += result.has_rejected_words ? 1 : 0;
  if (result.has_masked_text()) PG_RETURN_BOOL(true);
  PG_RETURN_BOOL(result.report &&
                 (row.report.isnull || call_postgres([&] {
                    return DatumGetBool(DirectFunctionCall2(jsonb_ne, *result.report, row.report.value));
                  })));
}

WORDFILTER_FUNCTION(recensor) {
  const BatchJob job{"recensor", TriggerKind::censor, DatumGetObjectId(get_required_arg(fcinfo, 0, "target")),
                     DatumGetInt32(get_required_arg(fcinfo, 1, "batch_size"))};
  RowCounts counts;
  run_in_batches(fcinfo, job, [&](const Batch& batch) {
    const CensorRule rule(batch.trigger);
    const ActiveBatch active_batch(rule, counts);
    if (batch.is_first) counts = {};
    require_enabled_triggers(rule);
    require_visible_tenants(rule);
    const uint64_t previous_read_count = counts.read;
    if (!rule.texts.empty() || rule.report)
      counts.changed += execute(build_update_sql(rule, batch)).row_count;
    report_counts(counts, rule, batch, counts.read > previous_read_count);
  });
  PG_RETURN_VOID();
}

}  // namespace wordfilter::pg
