// Converts strings and arrays between Datums, in the database's encoding, and the core, which reads UTF-8.
#pragma once

#include <cstddef>
#include <string_view>

#include "pg/server/boundary.h"

namespace wordfilter::pg {

namespace detail {
std::string_view detoast(Datum datum);
std::string_view convert_to_utf8(std::string_view bytes);
}  // namespace detail

bool is_database_utf8();

// The payload of a text or bytea datum. It is copied, into the current context, only if it is toasted.
inline std::string_view get_varlena_bytes(Datum datum) {
  const auto* value = reinterpret_cast<const varlena*>(DatumGetPointer(datum));
  if (VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value)) return detail::detoast(datum);
  return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

// Valid UTF-8 for bytes in the database's encoding. In a UTF-8 database, the same bytes.
inline std::string_view to_utf8(std::string_view bytes) {
  return is_database_utf8() ? bytes : detail::convert_to_utf8(bytes);
}

inline std::string_view to_utf8(Datum text) { return to_utf8(get_varlena_bytes(text)); }

// The inverse, without a final NUL. A character that the database's encoding lacks, such as one
// from a built-in entry or a decoded character reference, is written as a numeric reference: &#1093;.
std::string_view to_server_encoding(std::string_view utf8);

bool database_has_soft_hyphen();

// A text or bytea of `size` bytes in the current context, for the caller to fill.
varlena* allocate_varlena(std::size_t size);

// A text datum in the current context and the database's encoding.
Datum make_text_datum(std::string_view utf8);

// The elements of an array of any type, in order. They point into the array, or into a copy of it in the
// current memory context.
SmallVector<NullableDatum, 8> get_array_elements(Datum array);

// The elements in the database's encoding. A NULL element is an error that names `argument`.
Vector<String> get_array_strings(Datum array, const char* argument);

Datum make_text_array(const Vector<String>& strings);

}  // namespace wordfilter::pg
