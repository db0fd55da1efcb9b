#include "pg/server/function_call.h"

extern "C" {
#include <utils/memutils.h>
#include <utils/tuplestore.h>
}

namespace wordfilter::pg {

void detail::throw_null_argument_error(const char* name) {
  WORDFILTER_ERROR(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("argument \"%s\" must not be null", name));
}

void detail::throw_negative_argument_error(const char* name) {
  WORDFILTER_ERROR(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                   errmsg("argument \"%s\" must not be negative", name));
}

ResultRows::ResultRows(FunctionCallInfo fcinfo)
    : result_(reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo)) {
  if (result_ == nullptr || !IsA(result_, ReturnSetInfo) || (result_->allowedModes & SFRM_Materialize) == 0 ||
      result_->expectedDesc == nullptr) {
    WORDFILTER_ERROR(errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                     errmsg("set-valued function called in context that cannot accept a set"));
  }
  result_->returnMode = SFRM_Materialize;
}

// The executor has the tuple descriptor from the function's OUT parameters, so setDesc stays null.
MemoryContext ResultRows::begin() {
  call_postgres([this] {
    MemoryContext caller_context = MemoryContextSwitchTo(result_->econtext->ecxt_per_query_memory);
    const bool random_access = (result_->allowedModes & SFRM_Materialize_Random) != 0;
    result_->setResult = tuplestore_begin_heap(random_access, false, work_mem);
    MemoryContextSwitchTo(caller_context);
    row_context_ = AllocSetContextCreate(caller_context, "wordfilter row", ALLOCSET_DEFAULT_SIZES);
  });
  return row_context_;
}

void ResultRows::store(Datum* values, bool* nulls, std::size_t count) {
  call_postgres([&] {
    CHECK_FOR_INTERRUPTS();
    if (static_cast<std::size_t>(result_->expectedDesc->natts) != count) {
      elog(ERROR, "the function's declaration does not match the wordfilter library");
    }
    tuplestore_putvalues(result_->setResult, result_->expectedDesc, values, nulls);
    MemoryContextReset(row_context_);
  });
}

}  // namespace wordfilter::pg
