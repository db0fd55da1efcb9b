#include "pg/triggers/batches.h"

#include <ranges>

#include "base/bytes.h"
#include "pg/catalog/citus.h"
#include "pg/dictionary/table/dictionary_table.h"
#include "pg/dictionary/tracking/change_log.h"
#include "pg/server/catalog.h"
#include "pg/server/resources.h"
#include "pg/server/roles.h"
#include "pg/server/row_set.h"
#include "pg/server/text.h"
#include "pg/triggers/rule.h"

extern "C" {
#include <executor/spi.h>
#include <parser/parser.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
#include <utils/rls.h>
}

namespace wordfilter::pg {
namespace {

// Passes the name of the progress table to `run`. No other role may use that table, since it holds users'
// keys.
template <class Callback>
void use_progress_table(Callback&& run) {
  const Oid table = find_extension_relation("retag_progress");
  if (OidIsValid(table)) run_as_table_owner(table, [&] { run(quote_table_name(table)); });
}

// The row of the progress table for one rule and one list of arguments. Its last_key is the fingerprint, then
// the last finished key. That key is empty once the rule is done, while other rules of the table are not.
struct SavedProgress {
  std::optional<SortKey> load_key() const {
    SortKey stored;
    use_progress_table([&](const String& table) {
      SetStatement(concat("SELECT last_key FROM ", table, format_filter()))
          .for_each_row({}, [&](TupleTableSlot* row) {
            stored = get_array_strings(get_slot_value(row, 1).value, "last_key");
          });
    });
    if (fingerprint.empty() || stored.empty() || stored.front() != fingerprint) return std::nullopt;
    return SortKey(stored.begin() + 1, stored.end());
  }

  void save_key(SortKey key) const {
    key.insert(key.begin(), fingerprint);
    use_progress_table([&](const String& table) {
      execute(concat("INSERT INTO ", table, " VALUES ('", std::to_string(trigger), "', '",
                     std::to_string(arguments_hash), "', ARRAY[", join(key, ", ", quote_sql_literal),
                     "]::pg_catalog.text[]) ON CONFLICT (trigger_id, arguments) DO UPDATE SET last_key = "
                     "excluded.last_key"));
    });
  }

  void delete_row() const {
    use_progress_table([&](const String& table) { execute(concat("DELETE FROM ", table, format_filter())); });
  }

  String format_filter() const {
    return concat(" WHERE trigger_id OPERATOR(pg_catalog.=) '", std::to_string(trigger),
                  "' AND arguments OPERATOR(pg_catalog.=) '", std::to_string(arguments_hash), "'");
  }

  Oid trigger = InvalidOid;
  int64_t arguments_hash = 0;
  String fingerprint;
};

// Identifies all that the finished batches depended on: the built-in lists, the dictionary's contents, the
// rule, the partitions, and the meaning of a saved key. Empty if a policy applies, which may show other rows
// to the next call.
String compute_fingerprint(const TriggerConfig& rule, const Vector<Column>& order) {
  const Oid owner = get_table_owner(get_root_config(rule).table);
  if (call_postgres([&] {
        return check_enable_rls(rule.table, GetUserId(), true) == RLS_ENABLED ||
               check_enable_rls(rule.dictionary, GetUserId(), true) == RLS_ENABLED ||
               check_enable_rls(rule.dictionary, owner, true) == RLS_ENABLED;
      })) {
    return {};
  }
  const SqlResult version = execute(
      "SELECT extversion FROM pg_catalog.pg_extension WHERE extname OPERATOR(pg_catalog.=) 'wordfilter'");
  String state = concat(version.first_value.value(), GetConfigOption("lc_monetary", false, false),
                        rule.format_arguments());
  const auto add = [&](uint64_t number) { state += concat(" ", std::to_string(number)); };
  add(dict::DictionaryTable(rule.dictionary).version(GetActiveSnapshot()));
  add(dict::sum_nonces(dict::read_changes(rule.dictionary, InvalidOid, GetActiveSnapshot()),
                       dict::Granularity::key));
  for (const Oid table : list_table_and_descendants(rule.table, NoLock)) add(table);
  for (const Column& column : order) add(uint64_t{column.type} << 32 | column.collation);
  return String(std::to_string(hash_bytes(state)));
}

// A unique key if the table has one, and otherwise the rule's key. With neither, the table is one batch.
Vector<Column> choose_sort_columns(const TriggerConfig& rule) {
  Vector<Column> columns;
  for (const Index& index : list_indexes(rule.table)) {
    if (index.is_unique && index.has_no_nulls && (columns.empty() || index.is_primary))
      columns = index.columns;
  }
  if (columns.empty() && rule.find("key") != nullptr) columns = {get_column(rule.table, rule.get("key"))};
  // A row comparison can name only one operator.
  const auto has_other_operator = [&](const Column& column) {
    return format_comparison_operator(column.base_type, Comparison::greater) !=
           format_comparison_operator(columns[0].base_type, Comparison::greater);
  };
  columns.erase(std::find_if(columns.begin(), columns.end(), has_other_operator), columns.end());
  return columns;
}

// Only a rule of auto_censor extends to inheritance children.
String format_from_item(const BatchJob& job) {
  const String table =
      job.kind == TriggerKind::censor ? quote_table_name(job.table) : format_only_table(job.table);
  return concat(
      job.where_clause ? concat("(SELECT * FROM ", table, " WHERE (", *job.where_clause, "\n))") : table,
      " AS target");
}

template <class Body>
void run_with_settings(std::initializer_list<std::pair<const char*, const char*>> settings, Body&& body) {
  const int level = NewGUCNestLevel();
  call_postgres([&] {
    for (const auto& [name, value] : settings)
      set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
  });
  body();
  call_postgres([&] { AtEOXact_GUC(true, level); });
}

// Text that any session parses to the same values, whatever its settings. Empty if a value is NULL.
SortKey format_sort_key(const Vector<Column>& columns, TupleTableSlot* row) {
  SortKey key;
  const auto format_columns = [&] {
    for (AttrNumber number = 1; key.size() < columns.size(); ++number) {
      const NullableDatum cell = get_slot_value(row, number);
      if (cell.isnull) return key.clear();
      key.emplace_back(call_postgres([&] {
        Oid output = InvalidOid;
        bool is_varlena = false;
        getTypeOutputInfo(columns[number - 1].type, &output, &is_varlena);
        return OidOutputFunctionCall(output, cell.value);
      }));
    }
  };
  run_with_settings(
      {{"datestyle", "ISO"}, {"intervalstyle", "iso_8601"}, {"extra_float_digits", "3"}, {"search_path", ""}},
      format_columns);
  return key;
}

// Empty if the batch extends to the end of the table.
SortKey find_last_key(const Batch& batch, int batch_size) {
  if (batch.order.empty()) return {};
  const String columns = join(batch.order, ", ", format_target_column);
  SortKey key;
  SetStatement(concat("SELECT ", columns, " FROM ", batch.table, " WHERE ", batch.format_filter(),
                      " ORDER BY ", columns, " OFFSET ", std::to_string(batch_size - 1), " LIMIT 1"))
      .for_each_row({}, [&](TupleTableSlot* row) { key = format_sort_key(batch.order, row); });
  return key;
}

class BatchRunner {
 public:
  BatchRunner(const BatchJob& job, bool commits, const BatchProcessor& process)
      : job_(job), commits_(commits), process_(process) {}

  void run_rules(const Vector<Oid>& triggers) {
    Vector<SavedProgress> finished;
    for (const Oid trigger : triggers) finished.push_back(run_rule(trigger, trigger == triggers.back()));
    for (const SavedProgress& progress : finished) progress.delete_row();
  }

 private:
  SavedProgress run_rule(Oid trigger, bool is_last_rule) {
    SavedProgress progress;
    Vector<Column> order;
    std::optional<SortKey> finished_key;
    run_step([&] {
      const TriggerConfig rule = read_trigger_config(trigger);
      order = choose_sort_columns(rule);
      progress = {trigger,
                  static_cast<int64_t>(hash_bytes(job_.arguments + join(order, ",", format_target_column))),
                  compute_fingerprint(rule, order)};
      finished_key = progress.load_key();
    });
    if (finished_key && !std::exchange(has_resumed_, true)) {
      call_postgres([&] {
        ereport(NOTICE,
                errmsg("resuming interrupted %s of table \"%s\"", job_.procedure, get_rel_name(job_.table)));
      });
    }
    for (bool is_first = true; !finished_key || !finished_key->empty(); is_first = false) {
      bool commits_batch = false;
      run_step([&] {
        Batch batch{trigger, format_from_item(job_),          job_.where_clause.has_value(), is_first,
                    order,   finished_key.value_or(SortKey())};
        finished_key = batch.last_key = find_last_key(batch, job_.batch_size);
        process_(batch);
        // The job's last batch is committed together with the deletion of its progress.
        commits_batch = commits_ && !(batch.is_last() && is_last_rule);
        if (commits_batch) progress.save_key(batch.last_key);
      });
      if (commits_batch) call_postgres([] { SPI_commit(); });
    }
    return progress;
  }

  // Each commit releases the table's lock and the snapshot.
  template <class Body>
  void run_step(Body&& body) const {
    lock_owned_table(job_.table, RowShareLock);
    const ScopedMemoryContext step_context;
    call_postgres([] { PushActiveSnapshot(GetTransactionSnapshot()); });
    // Otherwise a NULL element of an array key would be parsed as a string.
    run_with_settings({{"array_nulls", "on"}}, body);
    call_postgres([] { PopActiveSnapshot(); });
  }

  const BatchJob& job_;
  bool commits_;
  bool has_resumed_ = false;
  const BatchProcessor& process_;
};

Vector<Oid> list_job_triggers(const BatchJob& job) {
  Vector<Oid> triggers;
  for (const TriggerConfig& config : list_rule_triggers(job.table)) {
    if (config.kind == job.kind) triggers.push_back(config.trigger);
  }
  if (!triggers.empty()) return triggers;
  const bool is_tagging = job.kind == TriggerKind::tag;
  throw ValidationError{ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE,
                        concat("table ", get_table_label(job.table), " is not set up for ",
                               is_tagging ? "tagging" : "censoring"),
                        concat("Call wordfilter.", is_tagging ? "auto_tag" : "auto_censor", " first.")};
}

// A condition that parses both with and without enclosing parentheses cannot close them.
void validate_where_clause(const String& condition) {
  for (const String& sql : {concat("SELECT WHERE ", condition), concat("SELECT WHERE (", condition, "\n)")})
    call_postgres([&] { raw_parser(sql.c_str(), RAW_PARSE_DEFAULT); });
}

}  // namespace

String Batch::format_filter() const {
  Vector<String> columns;
  for (const Column& column : order) columns.push_back(format_target_column(column));
  return format_range(columns);
}

String Batch::format_range(const Vector<String>& expressions) const {
  const String row = concat("(", join(expressions, ", ", std::identity()), ")");
  const auto format_bound = [&](const SortKey& key) {
    const auto format_value = [&](std::size_t i) {
      return format_cast(quote_sql_literal(key[i]), order[i].base_type);
    };
    return concat("(", join(std::views::iota(0UZ, expressions.size()), ", ", format_value), ")");
  };
  const auto format_condition = [&](const String& left, Comparison comparison, const String& right) {
    return concat(" AND ", left, format_comparison_operator(order[0].base_type, comparison), right);
  };
  String range = "true";
  if (!previous_key.empty()) {
    range += expressions.size() == order.size()
                 ? format_condition(row, Comparison::greater, format_bound(previous_key))
                 : format_condition(format_bound(previous_key), Comparison::at_most, row);
  }
  if (!is_last()) range += format_condition(row, Comparison::at_most, format_bound(last_key));
  return range;
}

void run_in_batches(FunctionCallInfo fcinfo, const BatchJob& job, const BatchProcessor& process) {
  if (job.batch_size < 1) {
    WORDFILTER_ERROR(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                     errmsg("argument \"batch_size\" must be at least 1"));
  }
  if (job.where_clause) validate_where_clause(*job.where_clause);
  const auto* context = reinterpret_cast<const CallContext*>(fcinfo->context);
  const bool commits = context != nullptr && IsA(context, CallContext) && !context->atomic;

  call_postgres([&] { SPI_connect_ext(commits ? SPI_OPT_NONATOMIC : 0); });
  lock_owned_table(job.table, RowShareLock);
  const Vector<Oid> triggers = list_job_triggers(job);
  if (citus::manages_table(job.table)) {
    citus::call_on_shards(job.procedure, job.table,
                          concat(", batch_size => ", std::to_string(job.batch_size), job.arguments), commits);
  } else {
    BatchRunner(job, commits, process).run_rules(triggers);
  }
  call_postgres([] { SPI_finish(); });
}

void delete_saved_progress(const Vector<Oid>& triggers) {
  if (triggers.empty()) return;
  const String list = join(triggers, ",", [](Oid trigger) { return std::to_string(trigger); });
  use_progress_table([&](const String& table) {
    execute(concat("DELETE FROM ", table, " WHERE trigger_id OPERATOR(pg_catalog.=) ANY ('{", list, "}')"));
  });
}

}  // namespace wordfilter::pg
