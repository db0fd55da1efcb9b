#include "pg/dictionary/table/codecs.h"

#include <cmath>
#include <limits>

#include "base/bytes.h"
#include "pg/server/text.h"

extern "C" {
#include <catalog/pg_collation.h>
#include <catalog/pg_type.h>
#include <utils/builtins.h>
#include <utils/formatting.h>
#include <utils/lsyscache.h>
#include <utils/numeric.h>
#include <utils/typcache.h>
}

namespace wordfilter::pg {
namespace {

bool is_text(Oid type) { return type == TEXTOID || type == VARCHAROID; }

bool fits_integer_type(Datum value, Oid from, Oid to) {
  if (from != INT2OID && from != INT4OID && from != INT8OID) return false;
  // A Datum holds a shorter integer with its sign extended.
  const int64_t number = DatumGetInt64(value);
  return to == INT8OID || (to == INT4OID && number == static_cast<int32_t>(number)) ||
         (to == INT2OID && number == static_cast<int16_t>(number));
}

// The server treats -0 and +0 as equal, and all NaNs too.
template <class Float>
Float canonicalize_float(Float number) {
  return std::isnan(number) ? std::numeric_limits<Float>::quiet_NaN() : number + Float{0};
}

// Looks up the type in the catalogs, and may ereport: call inside call_postgres.
bool is_citext(Oid type) {
  Oid input = InvalidOid, parameter = InvalidOid;
  getTypeInputInfo(type, &input, &parameter);
  return strcmp(get_func_name(input), "citextin") == 0;
}

// The server does not export sort keys portably, but its hash functions hash one. Four seeds give a 256-bit
// digest. May ereport: call inside call_postgres.
std::string_view hash_sort_key(Datum value, Oid type, Oid collation) {
  constexpr std::size_t kSeeds = 4;
  FmgrInfo* hash = &lookup_type_cache(type, TYPECACHE_HASH_EXTENDED_PROC_FINFO)->hash_extended_proc_finfo;
  auto* digest = static_cast<Datum*>(palloc(kSeeds * sizeof(Datum)));
  for (std::size_t seed = 0; seed < kSeeds; seed++) {
    digest[seed] = FunctionCall2Coll(hash, collation, value, UInt64GetDatum(seed));
  }
  return {reinterpret_cast<const char*>(digest), kSeeds * sizeof(Datum)};
}

// Looks up the type in the catalogs, and may ereport: call inside call_postgres.
char* to_canonical_text(Datum value, Oid type) {
  if (type == NUMERICOID) return numeric_normalize(DatumGetNumeric(value));
  if (type == BPCHAROID) return TextDatumGetCString(DirectFunctionCall1(rtrim1, value));
  Oid output = InvalidOid;
  bool is_varlena = false;
  getTypeOutputInfo(type, &output, &is_varlena);
  return OidOutputFunctionCall(output, value);
}

}  // namespace

static_assert(sizeof(Datum) == sizeof(int64_t), "bigint keys must be passed by value");

KeyCodec::KeyCodec(Oid type, Oid collation) : collation_(collation) {
  call_postgres([&] {
    bool is_varlena = false;
    type_ = getBaseType(type);
    get_typlenbyval(type_, &length_, &by_value_);
    getTypeOutputInfo(type_, &output_, &is_varlena);
  });
  is_integer_ = type_ == INT2OID || type_ == INT4OID || type_ == INT8OID;
}

std::string_view KeyCodec::encode(Datum value, Buffer& buffer) const {
  if (length_ < 0) return get_varlena_bytes(value);
  if (!by_value_)
    return {static_cast<const char*>(DatumGetPointer(value)), static_cast<std::size_t>(length_)};

  std::size_t size = 0;
  for (int64_t rest = DatumGetInt64(value);; rest >>= 8) {
    buffer[size++] = static_cast<char>(rest);
    if (rest == static_cast<int8_t>(rest)) return {buffer.data(), size};
  }
}

Datum KeyCodec::to_datum(std::string_view key) const {
  if (by_value_) return Int64GetDatum(to_integer(key));
  if (length_ > 0)
    return call_postgres([&] { return PointerGetDatum(memcpy(palloc(length_), key.data(), length_)); });
  varlena* value = allocate_varlena(key.size());
  key.copy(VARDATA(value), key.size());
  return PointerGetDatum(value);
}

Datum KeyCodec::to_text(std::string_view key) const {
  if (is_integer_) {
    char digits[MAXINT8LEN + 1];
    return make_text_datum({digits, static_cast<std::size_t>(pg_lltoa(to_integer(key), digits))});
  }
  const Datum value = to_datum(key);
  return call_postgres(
      [&] { return PointerGetDatum(cstring_to_text(OidOutputFunctionCall(output_, value))); });
}

int KeyCodec::compare(std::string_view left, std::string_view right) const {
  if (left == right) return 0;
  if (is_integer_) return to_integer(left) < to_integer(right) ? -1 : 1;

  FmgrInfo* order =
      call_postgres([&] { return &lookup_type_cache(type_, TYPECACHE_CMP_PROC_FINFO)->cmp_proc_finfo; });
  if (!OidIsValid(order->fn_oid)) return left.compare(right);
  const Datum left_value = to_datum(left);
  const Datum right_value = to_datum(right);
  return call_postgres([&] {
    const int result = DatumGetInt32(FunctionCall2Coll(order, collation_, left_value, right_value));
    if (!by_value_) {
      pfree(DatumGetPointer(left_value));
      pfree(DatumGetPointer(right_value));
    }
    return result;
  });
}

bool ScopeCodec::supports(Oid type) {
  return call_postgres([&] {
    const Oid base = getBaseType(type);
    const char kind = get_typtype(base);
    return (kind == TYPTYPE_BASE || kind == TYPTYPE_ENUM) && !type_is_array(base) && base != JSONBOID &&
           base != INTERVALOID && OidIsValid(lookup_type_cache(base, TYPECACHE_BTREE_OPFAMILY)->btree_opf);
  });
}

ScopeCodec::ScopeCodec(Oid column_type, Oid collation)
    : stored_(column_type, collation), collation_(collation) {
  normalization_ = call_postgres([&] {
    if (is_citext(type())) return Normalization::letter_case;
    if (OidIsValid(collation) && !get_collation_isdeterministic(collation)) return Normalization::collation;
    if (type() == BPCHAROID) return Normalization::padding;
    if (type() == NUMERICOID) return Normalization::scale;
    if (type() == FLOAT4OID) return Normalization::float4_sign;
    return type() == FLOAT8OID ? Normalization::float8_sign : Normalization::none;
  });
}

std::string_view ScopeCodec::encode(Datum value, Buffer& buffer) const {
  switch (normalization_) {
    case Normalization::none:
      return stored_.encode(value, buffer);
    case Normalization::padding: {
      const std::string_view padded = get_varlena_bytes(value);
      return padded.substr(0, padded.find_last_not_of(' ') + 1);
    }
    case Normalization::letter_case: {
      const std::string_view cased = get_varlena_bytes(value);
      return call_postgres([&] { return str_tolower(cased.data(), cased.size(), DEFAULT_COLLATION_OID); });
    }
    case Normalization::collation:
      return call_postgres([&] { return hash_sort_key(value, type(), collation_); });
    case Normalization::scale:
      return call_postgres([&] { return to_canonical_text(value, NUMERICOID); });
    case Normalization::float4_sign:
      return stored_.encode(Float4GetDatum(canonicalize_float(DatumGetFloat4(value))), buffer);
    case Normalization::float8_sign:
      return stored_.encode(Float8GetDatum(canonicalize_float(DatumGetFloat8(value))), buffer);
  }
  pg_unreachable();
}

Datum ScopeCodec::convert(Datum value, Oid from) const {
  if (from == type() || (is_text(from) && is_text(type())) || fits_integer_type(value, from, type())) {
    return value;
  }
  try {
    return convert_through_text(value, from);
  } catch (const ServerError& error) {
    if (error.data != nullptr && ERRCODE_TO_CATEGORY(error.data->sqlerrcode) == ERRCODE_DATA_EXCEPTION) {
      error.data->hint = call_postgres([&] {
        return MemoryContextStrdup(
            error.data->assoc_context,
            psprintf("The scope must be a value of type %s, as the dictionary's scope column is.",
                     format_type_be(type())));
      });
    }
    throw;
  }
}

Datum ScopeCodec::convert_through_text(Datum value, Oid from) const {
  return call_postgres([&] {
    Oid input = InvalidOid, parameter = InvalidOid;
    getTypeInputInfo(type(), &input, &parameter);
    return OidInputFunctionCall(input, to_canonical_text(value, getBaseType(from)), parameter, -1);
  });
}

}  // namespace wordfilter::pg
