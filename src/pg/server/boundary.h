// The boundary between PostgreSQL's errors, which longjmp, and C++ exceptions, which unwind.
//
//   WORDFILTER_FUNCTION(example) {                                      // exceptions become ereport
//     String name = ...;
//     Oid type = call_postgres([&] { return get_atttype(relid, 1); });  // ereport becomes an exception
//   }
//
// No longjmp may cross a frame that has a destructor, and no exception may cross a frame of the server.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/error.h"
#include "pg/server/postgres.h"

namespace wordfilter::pg {

// An ereport(ERROR) that is unwinding C++ frames. It must reach run_guarded, because only a transaction abort
// releases the server's locks and resources.
struct ServerError {
  ErrorData* data;
};

// An error that the extension detects itself. No server state needs cleanup, so unlike a ServerError it can
// be caught without an abort. Its texts are in the database's encoding, where those of a plain Error are
// UTF-8.
class ValidationError : public Error {
 public:
  ValidationError(int sqlstate, std::string_view message, std::string_view hint,
                  std::string_view detail = {});

  int sqlstate() const { return sqlstate_; }

 private:
  int sqlstate_;
};

// For a name in a message.
inline String double_quote(std::string_view name) { return '"' + String(name) + '"'; }

int get_sqlstate(ErrorKind kind);

// Raises an error if the database still has version 0.1.0 of the extension, whose declarations this library
// does not support. The result is cached until pg_proc changes.
void check_catalog_version();

namespace detail {
void run_catching(void (*thunk)(void*), void* closure);
ErrorData* describe_current_exception() noexcept;
[[noreturn]] void rethrow_to_server(ErrorData* error);
}  // namespace detail

// Runs `body` under PG_TRY, and throws a ServerError if it calls ereport(ERROR). `body` must not throw, nor
// hold an object that has a destructor.
template <class Body>
auto call_postgres(Body&& body) {
  using Result = decltype(body());
  if constexpr (std::is_void_v<Result>) {
    detail::run_catching([](void* closure) { (*static_cast<std::remove_reference_t<Body>*>(closure))(); },
                         const_cast<void*>(static_cast<const void*>(&body)));
  } else {
    static_assert(std::is_trivially_destructible_v<Result>);
    Result result{};
    call_postgres([&] { result = body(); });
    return result;
  }
}

// Runs `body` for the server, as an SQL function or a callback, and turns any exception into ereport(ERROR).
template <class Body>
auto run_guarded(Body&& body) {
  ErrorData* error = nullptr;
  try {
    return body();
  } catch (...) {
    error = detail::describe_current_exception();
  }
  detail::rethrow_to_server(error);
}

}  // namespace wordfilter::pg

// ereport(ERROR, ...) for C++ frames. The arguments are evaluated inside call_postgres.
#define WORDFILTER_ERROR(...)                                              \
  do {                                                                     \
    ::wordfilter::pg::call_postgres([&] { ereport(ERROR, __VA_ARGS__); }); \
    pg_unreachable();                                                      \
  } while (false)

// Defines the SQL-callable function wordfilter_<name>; its body follows.
#define WORDFILTER_FUNCTION(name) WORDFILTER_DEFINE_FUNCTION(name, ::wordfilter::pg::check_catalog_version())

// The same for a function that pg_dump needs, and that every version declares alike.
#define WORDFILTER_UNVERSIONED_FUNCTION(name) WORDFILTER_DEFINE_FUNCTION(name, )

#define WORDFILTER_DEFINE_FUNCTION(name, prologue)     \
  static Datum name##_body(FunctionCallInfo fcinfo);   \
  _Pragma("GCC visibility push(default)") extern "C" { \
    PG_FUNCTION_INFO_V1(wordfilter_##name);            \
    Datum wordfilter_##name(FunctionCallInfo fcinfo) { \
      return ::wordfilter::pg::run_guarded([fcinfo] {  \
        prologue;                                      \
        return name##_body(fcinfo);                    \
      });                                              \
    }                                                  \
  }                                                    \
  _Pragma("GCC visibility pop") static Datum name##_body([[maybe_unused]] FunctionCallInfo fcinfo)
