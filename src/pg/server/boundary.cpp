#include "pg/server/boundary.h"

#include <exception>
#include <new>

extern "C" {
#include <mb/pg_wchar.h>
#include <utils/memutils.h>
}

namespace wordfilter::pg {

ValidationError::ValidationError(int sqlstate, std::string_view message, std::string_view hint,
                                 std::string_view detail)
    : Error(ErrorKind::invalid_parameter, std::string(message), std::string(detail), std::string(hint)),
      sqlstate_(sqlstate) {}

int get_sqlstate(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_parameter:
      return ERRCODE_INVALID_PARAMETER_VALUE;
    case ErrorKind::invalid_format:
      return ERRCODE_INVALID_BINARY_REPRESENTATION;
    case ErrorKind::limit_exceeded:
      return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
    case ErrorKind::corrupt_data:
      return ERRCODE_DATA_CORRUPTED;
  }
  return ERRCODE_INTERNAL_ERROR;
}

}  // namespace wordfilter::pg

namespace wordfilter::pg::detail {
namespace {

// Rethrows the current exception as a ServerError.
[[noreturn]] void rethrow_as_server_error() {
  try {
    throw;
  } catch (const Error& error) {
    const auto* validation = dynamic_cast<const ValidationError*>(&error);
    const auto convert = [&](const char* text) {
      return validation != nullptr ? text : pg_any_to_server(text, static_cast<int>(strlen(text)), PG_UTF8);
    };
    WORDFILTER_ERROR(errcode(validation != nullptr ? validation->sqlstate() : get_sqlstate(error.kind())),
                     errmsg("%s", convert(error.what())),
                     error.detail().empty() ? 0 : errdetail("%s", convert(error.detail().c_str())),
                     error.hint().empty() ? 0 : errhint("%s", convert(error.hint().c_str())));
  } catch (const std::bad_alloc&) {
    WORDFILTER_ERROR(errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
  } catch (const std::exception& error) {
    WORDFILTER_ERROR(errcode(ERRCODE_INTERNAL_ERROR), errmsg_internal("wordfilter: %s", error.what()));
  }
}

}  // namespace

void run_catching(void (*thunk)(void*), void* closure) {
  MemoryContext caller_context = CurrentMemoryContext;
  ErrorData* volatile error = nullptr;
  PG_TRY();
  {
    thunk(closure);
  }
  PG_CATCH();
  {
    MemoryContextSwitchTo(caller_context);
    // CopyErrorData fails when memory is exhausted, and that error must not longjmp over the caller either.
    PG_TRY();
    {
      // The transaction's context outlives any that a destructor may delete during the unwinding.
      MemoryContextSwitchTo(CurTransactionContext != nullptr ? CurTransactionContext : TopMemoryContext);
      error = CopyErrorData();
    }
    PG_CATCH();
    {
    }
    PG_END_TRY();
    MemoryContextSwitchTo(caller_context);
    FlushErrorState();
    throw ServerError{error};
  }
  PG_END_TRY();
}

ErrorData* describe_current_exception() noexcept {
  try {
    rethrow_as_server_error();
  } catch (const ServerError& error) {
    return error.data;
  }
}

void rethrow_to_server(ErrorData* error) {
  if (error == nullptr) ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
  // ReThrowError copies `error`. Free the original, or a loop that catches errors would leak memory.
  PG_TRY();
  {
    ReThrowError(error);
  }
  PG_FINALLY();
  {
    FreeErrorData(error);
  }
  PG_END_TRY();
  pg_unreachable();
}

}  // namespace wordfilter::pg::detail
