// The BEFORE ROW triggers of auto_censor. Each firing runs one pass of the rule (row_censor.h), and saves the
// result if the rule may fire again for the same row.
#include "pg/triggers/censoring/firing_order.h"
#include "pg/triggers/censoring/recensor.h"
#include "pg/triggers/censoring/row_censor.h"
#include "pg/triggers/censoring/row_policies.h"
#include "pg/triggers/rule_cache.h"
#include "pg/triggers/trigger_event.h"

extern "C" {
#include <access/htup_details.h>
#include <access/sysattr.h>
#include <utils/datum.h>
}

namespace wordfilter::pg {
namespace {

// The latest pass of a rule over the row that a statement is processing. Triggers run in the executor's
// per-tuple memory context, which is reset for each row. That context holds the values, identifies the
// statement, and removes the record when it is reset.
struct SavedPass {
  MemoryContext row_context;
  Oid root_trigger;
  Oid table;
  std::optional<RowAddress> updated_row;  // none for an INSERT
  bool is_partition_move;
  PassResult result;
};

Vector<SavedPass>& get_saved_passes() {
  static auto& passes = *new Vector<SavedPass>;  // never destroyed, since the server may exit from anywhere
  return passes;
}

void forget_saved_passes(void* row_context) {
  Vector<SavedPass>& passes = get_saved_passes();
  const auto removed = std::ranges::remove(passes, row_context, &SavedPass::row_context);
  passes.erase(removed.begin(), removed.end());
}

HeapTuple get_new_tuple(const TriggerData& event) {
  return TRIGGER_FIRED_BY_UPDATE(event.tg_event) ? event.tg_newtuple : event.tg_trigtuple;
}

class CensorFiring {
 public:
  CensorFiring(FunctionCallInfo fcinfo, const CensorRule& rule, bool is_first_pass)
      : fcinfo_(fcinfo),
        event_(*reinterpret_cast<const TriggerData*>(fcinfo->context)),
        rule_(rule),
        is_first_pass_(is_first_pass),
        row_(rule, make_column_reader(get_new_row(event_))) {
    if (TRIGGER_FIRED_BY_UPDATE(event_.tg_event))
      old_row_.emplace(rule, make_column_reader(event_.tg_trigslot));
  }

  HeapTuple run() {
    const std::optional<SavedPass> previous = take_previous_pass();
    const RecensorBatch* batch = old_row_ ? find_recensor_batch(rule_.root_trigger) : nullptr;
    const PassOptions options{
        .is_first_pass = is_first_pass_,
        .previous = previous ? &previous->result : nullptr,
        .is_partition_move = !old_row_ && previous && (previous->updated_row || previous->is_partition_move),
        .is_recensoring = batch != nullptr,
        .keeps_flags = batch != nullptr && batch->keeps_flags,
        .assigns_report = assigns_report(),
        .check_scope = [this] { return check_scope(); }};
    PassResult result = run_censor_pass(rule_, row_, old_row_ ? &*old_row_ : nullptr, options);
    HeapTuple tuple = form_tuple(result);
    if (is_first_pass_ || (old_row_ ? rule_.table != rule_.root_table : result.has_masked_text()))
      save_pass(std::move(result), options.is_partition_move);
    return tuple;
  }

 private:
  bool assigns_report() const {
    return old_row_ && rule_.report &&
           (bms_is_member(rule_.report->number - FirstLowInvalidHeapAttributeNumber, event_.tg_updatedcols) ||
            !is_same_value(*rule_.report, old_row_->report, row_.report));
  }

  // A violation in the first pass is no error, since a user trigger may still correct the scope.
  bool check_scope() const {
    const std::optional<PolicyViolation> violation = find_policy_violation(fcinfo_, rule_, is_first_pass_);
    if (violation && !is_first_pass_) violation->raise();
    return !violation;
  }

  std::optional<SavedPass> take_previous_pass() const {
    Vector<SavedPass>& passes = get_saved_passes();
    const auto found = std::ranges::find_if(passes, [&](const SavedPass& pass) {
      return pass.row_context == CurrentMemoryContext && pass.root_trigger == rule_.root_trigger;
    });
    if (found == passes.end()) return std::nullopt;
    SavedPass pass = std::move(*found);
    passes.erase(found);
    return is_same_row(pass) ? std::optional(std::move(pass)) : std::nullopt;
  }

  // The parts of a data-modifying WITH share the per-tuple context, so it may hold a pass over another row.
  bool is_same_row(const SavedPass& pass) const {
    if (pass.result.texts.size() != rule_.texts.size()) return false;
    if (pass.result.is_first_pass)
      return !is_first_pass_ && pass.table == rule_.table && pass.updated_row == get_updated_row();
    if (pass.updated_row) return !old_row_ && is_moved_row(RowFetcher().fetch(*pass.updated_row));
    return old_row_ && pass.table == rule_.table;
  }

  std::optional<RowAddress> get_updated_row() const {
    return old_row_ ? std::optional(RowAddress::locate_slot(event_.tg_relation, *event_.tg_trigslot))
                    : std::nullopt;
  }

  // The values are copied, because the server frees a tuple when a trigger replaces it.
  void save_pass(PassResult result, bool is_partition_move) const {
    const auto copy_value = [&](const Column& column, NullableDatum& value) {
      const auto* attribute = TupleDescAttr(RelationGetDescr(event_.tg_relation), column.number - 1);
      if (!value.isnull) value.value = datumCopy(value.value, attribute->attbyval, attribute->attlen);
    };
    const auto copy_json = [](std::optional<Json>& json) {
      if (!json) return;
      auto* bytes = static_cast<char*>(palloc(json->bytes.size()));
      json->bytes = {bytes, json->bytes.copy(bytes, json->bytes.size())};
    };
    call_postgres([&] {
      if (rule_.scope) copy_value(*rule_.scope, result.scope);
      for (std::size_t i = 0; i < result.texts.size(); ++i) {
        TextResult& text = result.texts[i];
        copy_value(rule_.texts[i], text.input);
        if (text.is_masked) {
          copy_value(rule_.texts[i], text.output);
        } else {
          text.output = text.input;
        }
        copy_json(text.input_report);
        copy_json(text.output_report);
      }
      auto* callback = static_cast<MemoryContextCallback*>(palloc(sizeof(MemoryContextCallback)));
      *callback = {forget_saved_passes, CurrentMemoryContext, nullptr};
      MemoryContextRegisterResetCallback(CurrentMemoryContext, callback);
    });
    get_saved_passes().push_back({CurrentMemoryContext, rule_.root_trigger, rule_.table, get_updated_row(),
                                  is_partition_move, std::move(result)});
  }

  HeapTuple form_tuple(const PassResult& result) const {
    SmallVector<std::pair<AttrNumber, Datum>, 4> changes;
    for (std::size_t i = 0; i < rule_.texts.size(); ++i) {
      const NullableDatum output = result.texts[i].output;
      if (!output.isnull && !is_same_value(rule_.texts[i], row_.texts[i], output))
        changes.emplace_back(rule_.texts[i].number, output.value);
    }
    if (result.report) changes.emplace_back(rule_.report->number, *result.report);
    if (changes.empty()) return get_new_tuple(event_);

    TupleTableSlot* slot = get_new_row(event_);
    call_postgres([&] { slot_getallattrs(slot); });
    SmallVector<Datum, 32> values(slot->tts_values, slot->tts_values + slot->tts_nvalid);
    SmallVector<bool, 32> nulls(slot->tts_isnull, slot->tts_isnull + slot->tts_nvalid);
    for (const auto& [number, value] : changes) {
      values[number - 1] = value;
      nulls[number - 1] = false;
    }
    return call_postgres(
        [&] { return heap_form_tuple(RelationGetDescr(event_.tg_relation), values.data(), nulls.data()); });
  }

  FunctionCallInfo fcinfo_;
  const TriggerData& event_;
  const CensorRule& rule_;
  bool is_first_pass_;
  CensoredRow row_;
  std::optional<CensoredRow> old_row_;
};

// The main trigger for which a rule's first trigger runs a pass. It counts as disabled if no user trigger
// fires between the two.
struct FirstTriggerState {
  explicit FirstTriggerState(Oid trigger) {
    const TriggerConfig first = find_trigger_config(trigger).value();
    table = first.table;
    if (!has_first_pass(first)) return;
    for (const TriggerConfig& other : list_rule_triggers(table)) {
      if (other.kind != TriggerKind::censor || !other.shares_rule_with(first)) continue;
      main_trigger = other.trigger;
      enabled = other.enabled;
    }
  }

  bool depends_on(Oid relid) const { return relid == table; }

  Oid table;
  Oid main_trigger = InvalidOid;
  char enabled = TRIGGER_DISABLED;
};

Datum fire_rule(FunctionCallInfo fcinfo, const TriggerData& event, Oid main_trigger, bool is_first_pass) {
  if (TRIGGER_FIRED_BY_DELETE(event.tg_event)) return PointerGetDatum(event.tg_trigtuple);
  const std::shared_ptr<CensorRule> rule = RuleCache<CensorRule>::get(main_trigger);
  return PointerGetDatum(CensorFiring(fcinfo, *rule, is_first_pass).run());
}

}  // namespace

WORDFILTER_FUNCTION(censor_row) {
  const TriggerData& event = get_trigger_data(fcinfo, TRIGGER_EVENT_ROW | TRIGGER_EVENT_BEFORE);
  return fire_rule(fcinfo, event, event.tg_trigger->tgoid, /*is_first_pass=*/false);
}

WORDFILTER_FUNCTION(censor_row_first) {
  const TriggerData& event = get_trigger_data(fcinfo, TRIGGER_EVENT_ROW | TRIGGER_EVENT_BEFORE);
  const std::shared_ptr<FirstTriggerState> state = RuleCache<FirstTriggerState>::get(event.tg_trigger->tgoid);
  return is_trigger_enabled(state->enabled)
             ? fire_rule(fcinfo, event, state->main_trigger, /*is_first_pass=*/true)
             : PointerGetDatum(get_new_tuple(event));
}

}  // namespace wordfilter::pg
