// The SQL functions that return entries: find_names, find_name_ids, find_terms, suggest_terms, explain and
// lint. They convert Datums, and src/api does the work. The planner support function is here too.
#include "api/find.h"

#include "api/explain.h"
#include "api/lint.h"
#include "pg/dictionary/policies/policy_analysis.h"
#include "pg/functions/arguments.h"
#include "pg/server/positions.h"

extern "C" {
#include <catalog/pg_type.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
}

namespace wordfilter::pg {
namespace {

using match::EntryRef;

Cell make_key_cell(const KeyCodec& keys, std::optional<std::string_view> key) {
  return key ? Cell(keys.to_text(*key)) : std::nullopt;
}

const KeyCodec& require_integer_keys(const Dictionary& dictionary, Oid relid) {
  if (dictionary.keys().is_integer()) return dictionary.keys();
  const Oid type = dictionary.keys().type();
  WORDFILTER_ERROR(errcode(ERRCODE_DATATYPE_MISMATCH),
                   errmsg("dictionary \"%s\" has no integer key", get_rel_name(relid)),
                   OidIsValid(type) ? errdetail("Its key is of type %s.", format_type_be(type)) : 0,
                   errhint("Use find_terms, which returns any key as text."));
}

// The columns start, length and matched.
struct Location {
  Datum start;
  Datum length;
  std::string_view matched;
};

// Takes linear time in total if the ranges ascend.
class Locator {
 public:
  explicit Locator(const api::DocumentString& string)
      : utf8_(string.utf8), positions_(string.stored_bytes, string.utf8) {}

  Location locate(ByteRange range) {
    const Position position = positions_.of(range.begin, range.end);
    return {Int32GetDatum(position.offset + 1), Int32GetDatum(position.length), range.slice(utf8_)};
  }

 private:
  std::string_view utf8_;
  Positions positions_;
};

// Adds `make_row(entry, location)` for each entry of each match in `body`.
template <class MakeRow>
void add_match_rows(ResultRows& rows, const Search& search, Datum body, MakeRow make_row) {
  const ValueDocument document({body});
  Locator locator(*document.text());
  api::find_terms(search, document, [&](ByteRange range, std::span<const EntryRef> entries) {
    const Location location = locator.locate(range);
    for (const EntryRef entry : entries) rows.add([&] { return make_row(entry, location); });
  });
}

Datum run_find_name_ids(FunctionCallInfo fcinfo, InputType type) {
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  const Search search = open_search(fcinfo, 2);
  const KeyCodec& keys = require_integer_keys(search.dictionary, PG_GETARG_OID(1));
  const api::IntegerKeys ids =
      api::find_integer_keys(search, search.open_document({PG_GETARG_DATUM(0), type}),
                             [&](std::string_view key) { return keys.to_integer(key); });
  return call_postgres([&] {
    auto* elements = static_cast<Datum*>(palloc(ids.size() * sizeof(Datum)));
    for (std::size_t i = 0; i < ids.size(); ++i) elements[i] = Int64GetDatum(ids[i]);
    return PointerGetDatum(construct_array(elements, static_cast<int>(ids.size()), INT8OID, sizeof(int64),
                                           FLOAT8PASSBYVAL, TYPALIGN_DOUBLE));
  });
}

}  // namespace

WORDFILTER_INPUT_FUNCTIONS(find_name_ids, run_find_name_ids)

WORDFILTER_FUNCTION(find_names) {
  ResultRows rows(fcinfo);
  if (PG_ARGISNULL(0)) PG_RETURN_VOID();
  const Search search = open_search(fcinfo, 2);
  const KeyCodec& keys = require_integer_keys(search.dictionary, PG_GETARG_OID(1));
  add_match_rows(rows, search, PG_GETARG_DATUM(0), [&](EntryRef entry, const Location& location) {
    const auto key = entry.key();
    return std::array<Cell, 5>{key ? Cell(Int64GetDatum(keys.to_integer(*key))) : std::nullopt,
                               make_text_datum(entry.term()), location.start, location.length,
                               make_text_datum(location.matched)};
  });
  PG_RETURN_VOID();
}

WORDFILTER_FUNCTION(find_terms) {
  ResultRows rows(fcinfo);
  if (PG_ARGISNULL(0)) PG_RETURN_VOID();
  const bool overlapping = DatumGetBool(get_required_arg(fcinfo, 2, "overlapping"));
  Search search = open_search(fcinfo, 3);
  search.matching.overlapping = overlapping;
  add_match_rows(rows, search, PG_GETARG_DATUM(0), [&](EntryRef entry, const Location& location) {
    return std::array<Cell, 7>{make_key_cell(search.dictionary.keys(), entry.key()),
                               make_text_datum(entry.term()),
                               location.start,
                               location.length,
                               make_text_datum(location.matched),
                               Int32GetDatum(entry.severity()),
                               make_text_cell(entry.category())};
  });
  PG_RETURN_VOID();
}

WORDFILTER_FUNCTION(suggest_terms) {
  ResultRows rows(fcinfo);
  if (PG_ARGISNULL(0)) PG_RETURN_VOID();
  const Oid relid = get_dictionary_arg(fcinfo, 1);
  const std::size_t max_results = get_count_arg(fcinfo, 2, "max_results");
  const std::string_view prefix = to_utf8(PG_GETARG_DATUM(0));
  Dictionary& dictionary = open_dictionary(relid);
  for (const EntryRef entry :
       dictionary.suggest(prefix, max_results, {.scope = get_scope_arg(fcinfo, 3, dictionary)})) {
    rows.add([&] {
      return std::array<Cell, 2>{make_key_cell(dictionary.keys(), entry.key()),
                                 make_text_datum(entry.term())};
    });
  }
  PG_RETURN_VOID();
}

WORDFILTER_FUNCTION(explain) {
  ResultRows rows(fcinfo);
  if (PG_ARGISNULL(0)) PG_RETURN_VOID();
  const Search search = open_search(fcinfo, 2);
  const ValueDocument document({PG_GETARG_DATUM(0)});
  Locator locator(*document.text());
  api::explain(search, document.text()->utf8, [&](const api::ExplainedCandidate& candidate) {
    const EntryRef entry = candidate.entry;
    const Location location = locator.locate(candidate.source);
    const Vector<String> foldings(candidate.foldings.begin(), candidate.foldings.end());
    rows.add([&] {
      return std::array<Cell, 10>{make_key_cell(search.dictionary.keys(), entry.key()),
                                  make_text_datum(entry.term()),
                                  location.start,
                                  location.length,
                                  make_text_datum(location.matched),
                                  Int32GetDatum(entry.severity()),
                                  BoolGetDatum(entry.builtin()),
                                  make_text_array(foldings),
                                  BoolGetDatum(candidate.is_kept),
                                  make_text_datum(candidate.reason)};
    });
  });
  PG_RETURN_VOID();
}

WORDFILTER_FUNCTION(lint) {
  ResultRows rows(fcinfo);
  const Oid relid = get_dictionary_arg(fcinfo, 0);
  api::Linter linter(open_dictionary(relid).settings());
  scan_dictionary(relid, [&](const match::Entry& entry) { linter.add(entry); });
  const KeyCodec& keys = open_dictionary(relid).keys();
  for (const api::LintProblem& found : linter.finish()) {
    rows.add([&] {
      return std::array<Cell, 3>{make_key_cell(keys, found.key), make_text_datum(found.term),
                                 make_text_datum(found.problem)};
    });
  }
  PG_RETURN_VOID();
}

WORDFILTER_FUNCTION(planner_support) {
  dict::adjust_plan_for_policies(reinterpret_cast<const Node*>(PG_GETARG_POINTER(0)));
  return Datum{0};  // the declared COST and ROWS apply
}

}  // namespace wordfilter::pg
