// The SQL functions that test or rewrite a value: has_profanity, has_terms, censor, censor_words,
// replace_terms and profanity_report. They convert Datums, and src/api does the work.
#include "api/replace.h"
#include "api/word_list.h"
#include "pg/dictionary/image/image_storage.h"
#include "pg/functions/arguments.h"

extern "C" {
#include <utils/array.h>
}

namespace wordfilter::pg {
namespace {

Datum run_has_profanity(FunctionCallInfo fcinfo, InputType type) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  PG_RETURN_BOOL(
      open_search(fcinfo, 3, get_min_severity_arg(fcinfo, 2)).has_match({PG_GETARG_DATUM(0), type}));
}

Datum run_has_terms(FunctionCallInfo fcinfo, InputType type) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  PG_RETURN_BOOL(open_search(fcinfo, 2).has_match({PG_GETARG_DATUM(0), type}));
}

Datum run_censor(FunctionCallInfo fcinfo, InputType type) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const api::Mask mask(to_utf8(get_required_arg(fcinfo, 2, "mask")), get_count_arg(fcinfo, 4, "keep"));
  const Search search = open_search(fcinfo, 5, get_min_severity_arg(fcinfo, 3));
  // A value without a match stays toasted, so that an UPDATE need not store it again.
  return search.censor({PG_GETARG_DATUM(0), type}, mask).value_or(PG_GETARG_DATUM(0));
}

Datum run_report(FunctionCallInfo fcinfo, InputType type) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const api::Mask mask(to_utf8(get_required_arg(fcinfo, 2, "mask")));
  const Search search = open_search(fcinfo, 4, get_min_severity_arg(fcinfo, 3));
  return get_jsonb_datum(profanity_report(search, {PG_GETARG_DATUM(0), type}, mask, Originals::keep).json);
}

std::shared_ptr<api::WordList> compile_word_list(Datum words, std::string_view array_bytes) {
  const ArrayType* array = call_postgres([&] { return DatumGetArrayTypeP(words); });
  const int count = call_postgres([&] { return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)); });
  api::WordList::check_size(count, array_bytes.size());
  Vector<std::string_view> strings;
  for (const NullableDatum& word : get_array_elements(PointerGetDatum(array))) {
    poll_interrupts();
    if (!word.isnull) strings.push_back(to_utf8(word.value));
  }
  return std::make_shared<api::WordList>(array_bytes, as_span(strings));
}

// The list that a call site used last. Compiling a large one raises glibc's threshold for returning freed
// memory, so the heap is trimmed when the statement ends.
struct CallSiteWordList {
  static constexpr std::size_t kMinTrimmedSize = 4 << 20;

  ~CallSiteWordList() {
    const bool is_large = list && list->size() >= kMinTrimmedSize;
    list.reset();
    if (is_large) dict::trim_heap();
  }

  std::shared_ptr<api::WordList> list;
};

api::WordList& get_word_list_arg(FunctionCallInfo fcinfo, int position, api::WordListCache& cache) {
  auto& list = get_call_site_state<CallSiteWordList>(fcinfo).list;
  if (list && is_constant_arg(fcinfo, position)) return *list;
  const Datum words = PG_GETARG_DATUM(position);
  const std::string_view array_bytes = get_varlena_bytes(words);
  if (list && list->cache_key() == array_bytes) return *list;
  list = cache.find(array_bytes);
  if (!list) {
    list = compile_word_list(words, array_bytes);
    cache.insert(list);
  }
  return *list;
}

}  // namespace

WORDFILTER_INPUT_FUNCTIONS(has_profanity, run_has_profanity)
WORDFILTER_INPUT_FUNCTIONS(has_terms, run_has_terms)
WORDFILTER_INPUT_FUNCTIONS(censor, run_censor)
WORDFILTER_INPUT_FUNCTIONS(profanity_report, run_report)

WORDFILTER_FUNCTION(censor_words) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const api::Mask mask(to_utf8(get_required_arg(fcinfo, 2, "mask")));
  const auto format = get_format_arg(fcinfo, 3);
  if (PG_ARGISNULL(1)) return PG_GETARG_DATUM(0);

  static api::WordListCache cache;
  const ValueDocument document({PG_GETARG_DATUM(0)});
  ValueEditor editor(document);
  cache.censor_words(get_word_list_arg(fcinfo, 1, cache), document, format, mask, editor);
  return editor.finish().value_or(PG_GETARG_DATUM(0));
}

WORDFILTER_FUNCTION(replace_terms) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const std::string_view pattern = to_utf8(get_required_arg(fcinfo, 2, "template"));
  const bool first_only = DatumGetBool(get_required_arg(fcinfo, 3, "first_only"));
  const Search search = open_search(fcinfo, 4);
  const ValueDocument document({PG_GETARG_DATUM(0)});
  ValueEditor editor(document);
  api::replace_terms(search, document, api::Template(pattern, search.options.format()), first_only, editor);
  return editor.finish().value_or(PG_GETARG_DATUM(0));
}

}  // namespace wordfilter::pg
