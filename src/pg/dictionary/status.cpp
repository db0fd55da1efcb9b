// wordfilter.warm, and the functions behind the view wordfilter.dictionaries.
#include "pg/catalog/trigger_config.h"
#include "pg/dictionary/dictionary.h"
#include "pg/dictionary/table/dictionary_table.h"
#include "pg/server/function_call.h"

extern "C" {
#include <access/htup_details.h>
#include <funcapi.h>
#include <storage/lmgr.h>
#include <utils/builtins.h>
}

namespace wordfilter::pg::dict {
namespace {

// Each result column except "problem" is named after a setting.
Datum make_status_row(FunctionCallInfo fcinfo, const TriggerConfig& config,
                      const std::optional<String>& problem) {
  TupleDesc descriptor = nullptr;
  call_postgres([&] { get_call_result_type(fcinfo, nullptr, &descriptor); });
  Vector<Datum> values;
  Vector<bool> nulls;
  for (int i = 0; i < descriptor->natts; i++) {
    const std::string_view name = NameStr(TupleDescAttr(descriptor, i)->attname);
    NullableDatum field = get_setting_datum(config, name);
    if (name == "problem" && problem)
      field = {call_postgres([&] { return CStringGetTextDatum(problem->c_str()); }), false};
    values.push_back(field.value);
    nulls.push_back(field.isnull);
  }
  return call_postgres([&] {
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), values.data(), nulls.data()));
  });
}

}  // namespace

// NULL for a table that is gone, is no dictionary or may not be read.
WORDFILTER_FUNCTION(dictionary_status) {
  const Oid relid = PG_GETARG_OID(0);
  call_postgres([&] { LockRelationOid(relid, AccessShareLock); });
  const std::optional<TriggerConfig> config = find_dictionary_config(relid);
  if (!config) PG_RETURN_NULL();

  std::optional<DictionaryTable> source;
  std::optional<String> problem;
  try {
    source.emplace(relid);
  } catch (const ValidationError& found) {
    problem = found.what();
  }
  if (!can_read_dictionary(relid, source ? source->columns().numbers() : std::span<const AttrNumber>()))
    PG_RETURN_NULL();
  return make_status_row(fcinfo, *config, problem);
}

WORDFILTER_FUNCTION(term_count) { PG_RETURN_INT64(open_dictionary(PG_GETARG_OID(0)).term_count()); }

WORDFILTER_FUNCTION(image_size) { PG_RETURN_INT64(open_dictionary(PG_GETARG_OID(0)).image_size()); }

WORDFILTER_FUNCTION(warm) {
  Dictionary& dictionary = open_dictionary(get_dictionary_arg(fcinfo, 0));
  if (dictionary.has_scope()) dictionary.term_count();  // loads the rows of every scope
  PG_RETURN_VOID();
}

}  // namespace wordfilter::pg::dict
