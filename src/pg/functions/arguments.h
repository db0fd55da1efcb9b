// Reads the arguments that end each matching function (format, scope, languages, categories and members), and
// caches the constant ones in fn_extra.
#pragma once

#include <memory>
#include <new>
#include <optional>
#include <string_view>

#include "pg/functions/search.h"
#include "pg/server/function_call.h"

namespace wordfilter::pg {

// The state is constructed on first use, and destroyed with the call site's memory context.
template <class State>
State& get_call_site_state(FunctionCallInfo fcinfo) {
  struct Holder {
    State state;
    MemoryContextCallback callback;
  };
  FmgrInfo& function = *fcinfo->flinfo;
  if (function.fn_extra == nullptr) [[unlikely]] {
    auto* holder =
        new (call_postgres([&] { return MemoryContextAlloc(function.fn_mcxt, sizeof(Holder)); })) Holder();
    holder->callback.func = [](void* argument) { std::destroy_at(static_cast<Holder*>(argument)); };
    holder->callback.arg = holder;
    MemoryContextRegisterResetCallback(function.fn_mcxt, &holder->callback);
    function.fn_extra = holder;
  }
  return static_cast<Holder*>(function.fn_extra)->state;
}

// Unlike get_fn_expr_arg_stable, false for a parameter, which PL/pgSQL changes between calls.
bool is_constant_arg(FunctionCallInfo fcinfo, int position);

wordfilter::markup::Format get_format_arg(FunctionCallInfo fcinfo, int position);

std::optional<std::string_view> get_scope_arg(FunctionCallInfo fcinfo, int position, Dictionary& dictionary);

// Opens the dictionary that the second argument names, with the options from `format_position` on.
Search open_search(FunctionCallInfo fcinfo, int format_position, int min_severity = match::kMildSeverity);

}  // namespace wordfilter::pg

// Defines an SQL function for each InputType, which calls `run(fcinfo, type)`.
#define WORDFILTER_INPUT_FUNCTIONS(name, run)                                 \
  WORDFILTER_FUNCTION(name) { return run(fcinfo, InputType::text); }          \
  WORDFILTER_FUNCTION(name##_jsonb) { return run(fcinfo, InputType::jsonb); } \
  WORDFILTER_FUNCTION(name##_array) { return run(fcinfo, InputType::text_array); }
