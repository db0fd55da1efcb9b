// Reads and builds jsonb values in the layout that utils/jsonb.h describes. New values are allocated in the
// current memory context, and parts that are read point into their container.
//
// The server's JsonbValueToJsonb takes a whole tree, which is four times the size of the result, and does
// not check for interrupts while it converts one.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "pg/server/boundary.h"

extern "C" {
#include <utils/jsonb.h>
}

namespace wordfilter::pg {

inline constexpr std::size_t kMaxJsonbSize = JENTRY_OFFLENMASK;

// A value as its container stores it.
struct Json {
  JEntry type = JENTRY_ISNULL;
  std::string_view bytes;

  // Equal values have equal bytes, unless their numbers differ in scale.
  friend bool operator==(const Json&, const Json&) = default;
};

struct JsonMember {
  std::string_view key;
  Json value;
};

// Points to the bytes, which are in the database's encoding.
inline Json make_json_string(std::string_view bytes) { return {JENTRY_ISSTRING, bytes}; }

Json make_json_number(int64_t number);

Json make_json_array(std::span<const Json> elements);

// The keys must be distinct. No sort is needed if they are in jsonb's order: by length, then by bytes.
Json make_json_object(std::span<JsonMember> members);

// Points into the value, or into a detoasted copy.
Json read_jsonb(Datum jsonb);

// Each returns none for a value of another type.
std::optional<Vector<Json>> get_json_elements(Json array);
std::optional<Vector<JsonMember>> get_json_members(Json object);
std::optional<Json> find_json_member(std::optional<Json> object, std::string_view key);
// Also none for a number outside [0, INT32_MAX].
std::optional<int64_t> get_json_count(std::optional<Json> number);

// A text datum that replaces the string at `index`.
struct StringReplacement {
  std::size_t index;
  Datum text;
};

// Strings other than keys are indexed from 0, in the order of a JsonbIterator. `strings` must be in that
// order.
Datum replace_json_strings(Datum jsonb, std::span<const StringReplacement> strings);

// `container` must be a result of make_json_array or make_json_object.
Datum get_jsonb_datum(Json container);

}  // namespace wordfilter::pg
