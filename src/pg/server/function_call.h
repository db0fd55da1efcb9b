// Reads the arguments of an SQL function, and returns the rows of a set-returning one.
//
// The matching functions are not STRICT: a NULL option would make the result NULL, and `SET body =
// censor(body, mask => NULL)` would erase the text. So a NULL option is an error.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "api/options.h"
#include "pg/server/boundary.h"
#include "pg/server/text.h"

extern "C" {
#include <nodes/execnodes.h>
}

namespace wordfilter::pg {

namespace detail {
[[noreturn]] void throw_null_argument_error(const char* name);
[[noreturn]] void throw_negative_argument_error(const char* name);
}  // namespace detail

inline Datum get_required_arg(FunctionCallInfo fcinfo, int position, const char* name) {
  if (PG_ARGISNULL(position)) detail::throw_null_argument_error(name);
  return PG_GETARG_DATUM(position);
}

inline Oid get_dictionary_arg(FunctionCallInfo fcinfo, int position) {
  return DatumGetObjectId(get_required_arg(fcinfo, position, "dictionary"));
}

inline std::size_t get_count_arg(FunctionCallInfo fcinfo, int position, const char* name) {
  const int count = DatumGetInt32(get_required_arg(fcinfo, position, name));
  if (count < 0) detail::throw_negative_argument_error(name);
  return count;
}

inline int get_min_severity_arg(FunctionCallInfo fcinfo, int position) {
  const int severity = DatumGetInt32(get_required_arg(fcinfo, position, "min_severity"));
  api::check_min_severity(severity);
  return severity;
}

// One nullable value of a result row.
struct Cell {
  // NOLINTBEGIN(google-explicit-constructor)
  Cell(Datum datum) : value(datum), is_null(false) {}
  Cell(std::nullopt_t /*null*/) {}
  // NOLINTEND(google-explicit-constructor)

  Datum value = 0;
  bool is_null = true;
};

inline Cell make_text_cell(std::optional<std::string_view> utf8) {
  return utf8 ? Cell(make_text_datum(*utf8)) : std::nullopt;
}

// The result of a function in SFRM_Materialize mode. All rows are written in one call, because a dictionary's
// entries are valid only during it. The tuplestore is created for the first row.
class ResultRows {
 public:
  explicit ResultRows(FunctionCallInfo fcinfo);

  // `make_row` returns a std::array of Cell. What it allocates in the current context is freed.
  template <class MakeRow>
  void add(MakeRow&& make_row) {
    MemoryContext caller_context = MemoryContextSwitchTo(get_row_context());
    const auto cells = make_row();
    constexpr std::size_t kCount = std::tuple_size_v<decltype(cells)>;
    Datum values[kCount];
    bool nulls[kCount];
    for (std::size_t i = 0; i < kCount; ++i) {
      values[i] = cells[i].value;
      nulls[i] = cells[i].is_null;
    }
    MemoryContextSwitchTo(caller_context);
    store(values, nulls, kCount);
  }

 private:
  MemoryContext get_row_context() { return row_context_ != nullptr ? row_context_ : begin(); }
  MemoryContext begin();
  void store(Datum* values, bool* nulls, std::size_t count);

  ReturnSetInfo* result_;
  MemoryContext row_context_ = nullptr;  // freed with the caller's context
};

}  // namespace wordfilter::pg
