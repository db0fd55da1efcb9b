// bloom_agg and bloom_words_agg.
//
// Their state is declared as bytea, because Citus computes an aggregate on the shards only if its state has
// a real type. Between rows it is an expanded object (see utils/expandeddatum.h) that holds a Builder, which
// the server flattens into bytes only to pass it to another process.
#include <new>
#include <string_view>

#include "bloom/builder.h"
#include "pg/server/boundary.h"
#include "pg/server/resources.h"
#include "pg/server/text.h"

extern "C" {
#include <utils/expandeddatum.h>
}

namespace wordfilter::pg {
namespace {

// Owns only memory in the header's context, and so is never destroyed.
struct AggregateState : ExpandedObjectHeader {
  AggregateState(const bloom::BuildOptions& options, MemoryContext context)
      : ExpandedObjectHeader{}, memory(context), builder(options, &memory) {}

  ContextResource memory;
  bloom::Builder builder;
};

Size get_flat_size(ExpandedObjectHeader* header) {
  return run_guarded([&] {
    const Size size = VARHDRSZ + static_cast<AggregateState*>(header)->builder.get_partial_size();
    if (!AllocSizeIsValid(size)) {
      WORDFILTER_ERROR(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                       errmsg("too many distinct items for a self-sizing Bloom filter in a parallel plan"),
                       errhint("Give the expected count as the aggregate's third argument."));
    }
    return size;
  });
}

void flatten_state(ExpandedObjectHeader* header, void* result, Size size) {
  SET_VARSIZE(result, size);
  run_guarded([&] { static_cast<AggregateState*>(header)->builder.write_partial(VARDATA(result)); });
}

constexpr ExpandedObjectMethods kStateMethods{get_flat_size, flatten_state};

MemoryContext get_aggregate_context(FunctionCallInfo fcinfo) {
  MemoryContext context = nullptr;
  if (AggCheckCallContext(fcinfo, &context) == 0) {
    WORDFILTER_ERROR(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                     errmsg("this function can only be called by an aggregate"));
  }
  return context;
}

AggregateState& create_state(const bloom::BuildOptions& options, MemoryContext parent) {
  MemoryContext context = call_postgres(
      [&] { return AllocSetContextCreate(parent, "wordfilter Bloom aggregate", ALLOCSET_SMALL_SIZES); });
  auto* state = new (call_postgres([&] { return MemoryContextAlloc(context, sizeof(AggregateState)); }))
      AggregateState(options, context);
  EOH_init_header(state, &kStateMethods, context);
  return *state;
}

// The state that a datum points to, or null if the datum is flat.
AggregateState* find_expanded_state(Datum datum) {
  if (!VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(datum))) return nullptr;
  ExpandedObjectHeader* header = DatumGetEOHP(datum);
  return header->eoh_methods == &kStateMethods ? static_cast<AggregateState*>(header) : nullptr;
}

AggregateState& expand_state(Datum flat, MemoryContext parent) {
  const std::string_view partial = get_varlena_bytes(flat);
  AggregateState& state = create_state(bloom::Builder::parse_partial_options(partial), parent);
  state.builder.merge_partial(partial);
  return state;
}

// The first argument, which is not NULL, as a state that the aggregate may modify.
AggregateState& get_writable_state(FunctionCallInfo fcinfo) {
  const Datum datum = PG_GETARG_DATUM(0);
  AggregateState* state =
      VARATT_IS_EXTERNAL_EXPANDED_RW(DatumGetPointer(datum)) ? find_expanded_state(datum) : nullptr;
  return state != nullptr ? *state : expand_state(datum, get_aggregate_context(fcinfo));
}

// The arguments are (state, item [, fp_rate [, expected]]).
bloom::BuildOptions read_build_options(FunctionCallInfo fcinfo, bool words) {
  for (int index = 2; index < PG_NARGS(); ++index) {
    if (!PG_ARGISNULL(index)) continue;
    WORDFILTER_ERROR(
        errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
        errmsg("%s must not be null", index == 2 ? "false-positive rate" : "expected item count"));
  }
  bloom::BuildOptions options{.words = words};
  if (PG_NARGS() > 2) options.fp_rate = PG_GETARG_FLOAT8(2);
  if (PG_NARGS() > 3) options.expected = PG_GETARG_INT64(3);
  return options;
}

Datum accumulate_item(FunctionCallInfo fcinfo, bool words) {
  const bloom::BuildOptions options = read_build_options(fcinfo, words);
  AggregateState& state =
      PG_ARGISNULL(0) ? create_state(options, get_aggregate_context(fcinfo)) : get_writable_state(fcinfo);
  state.builder.require_options(options);
  if (!PG_ARGISNULL(1)) state.builder.add(to_utf8(PG_GETARG_DATUM(1)));
  return EOHPGetRWDatum(&state);
}

}  // namespace

WORDFILTER_FUNCTION(bloom_step) { return accumulate_item(fcinfo, false); }

WORDFILTER_FUNCTION(bloom_words_step) { return accumulate_item(fcinfo, true); }

WORDFILTER_FUNCTION(bloom_combine) {
  AggregateState& state = get_writable_state(fcinfo);
  state.builder.merge_partial(get_varlena_bytes(PG_GETARG_DATUM(1)));
  return EOHPGetRWDatum(&state);
}

WORDFILTER_FUNCTION(bloom_finish) {
  AggregateState* state = find_expanded_state(PG_GETARG_DATUM(0));
  bloom::Builder& builder =
      (state != nullptr ? *state : expand_state(PG_GETARG_DATUM(0), CurrentMemoryContext)).builder;
  const bloom::Shape shape = builder.compute_final_shape();
  varlena* filter = allocate_varlena(shape.file_size());
  builder.write(shape, VARDATA(filter));
  PG_RETURN_POINTER(filter);
}

}  // namespace wordfilter::pg
