#include "pg/server/text.h"

#include "base/interruptible.h"
#include "text/utf8.h"

extern "C" {
#include <catalog/namespace.h>
#include <catalog/pg_type.h>
#include <lib/stringinfo.h>
#include <mb/pg_wchar.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/memutils.h>
}

namespace wordfilter::pg {
namespace {

// pg_server_to_any returns its argument if there is nothing to convert, and otherwise a C string.
std::string_view convert_chunk_to_utf8(std::string_view bytes) {
  const char* result =
      call_postgres([&] { return pg_server_to_any(bytes.data(), static_cast<int>(bytes.size()), PG_UTF8); });
  return result == bytes.data() ? bytes : std::string_view(result);
}

// The size of the next chunk of `utf8` to convert. It does not end before a code point that EUC_JIS_2004 may
// combine with the previous one.
std::size_t get_utf8_chunk_size(std::string_view utf8) {
  constexpr std::size_t kMaxChunkSize = 64 << 10;
  if (utf8.size() <= kMaxChunkSize) return utf8.size();
  std::size_t size = kMaxChunkSize;
  while (wordfilter::text::is_continuation(utf8[size])) --size;
  std::size_t offset = size;
  if (std::u32string_view(U"\u02E5\u02E9\u0300\u0301\u309A")
          .contains(wordfilter::text::read_next_char(utf8, offset)))
    wordfilter::text::read_previous_char(utf8, size);
  return size;
}

std::string_view convert_from_utf8(std::string_view utf8) {
  static const Oid conversion =
      call_postgres([] { return FindDefaultConversionProc(PG_UTF8, GetDatabaseEncoding()); });
  if (!OidIsValid(conversion)) {
    WORDFILTER_ERROR(errcode(ERRCODE_UNDEFINED_FUNCTION),
                     errmsg("no default conversion from UTF8 to %s", GetDatabaseEncodingName()));
  }
  Vector<char> buffer;
  std::size_t size = 0;
  for (; !utf8.empty(); poll_interrupts()) {
    const std::size_t chunk_size = get_utf8_chunk_size(utf8);
    const std::size_t capacity = chunk_size * MAX_CONVERSION_GROWTH + sizeof "&#1114111;";
    char* const out = ensure_size(buffer, size + capacity) + size;
    std::size_t consumed = call_postgres([&] {
      return pg_do_encoding_conversion_buf(
          conversion, PG_UTF8, GetDatabaseEncoding(),
          reinterpret_cast<unsigned char*>(const_cast<char*>(utf8.data())), static_cast<int>(chunk_size),
          reinterpret_cast<unsigned char*>(out), static_cast<int>(capacity), /*noError=*/true);
    });
    size += strlen(out);
    if (consumed < chunk_size) {
      const unsigned code = wordfilter::text::read_next_char(utf8, consumed);
      size += snprintf(&buffer[size], buffer.size() - size, "&#%u;", code);
    }
    utf8.remove_prefix(consumed);
  }
  char* const bytes = VARDATA(allocate_varlena(size));
  return {bytes, copy_interruptible({buffer.data(), size}, bytes)};
}

}  // namespace

std::string_view detail::detoast(Datum datum) {
  const varlena* value = call_postgres([&] { return PG_DETOAST_DATUM_PACKED(datum); });
  return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)};
}

// In a SQL_ASCII database this checks that the bytes are UTF-8. The server's converters do not check for
// interrupts, so a long text is converted in chunks. An ASCII byte ends a character in every server encoding.
std::string_view detail::convert_to_utf8(std::string_view bytes) {
  if (bytes.size() <= kBytesBetweenPolls) return convert_chunk_to_utf8(bytes);
  StringInfoData whole;
  call_postgres([&] { initStringInfo(&whole); });
  for (std::string_view rest = bytes; !rest.empty(); poll_interrupts()) {
    std::size_t size = std::min(rest.size(), kBytesBetweenPolls);
    while (size < rest.size() && IS_HIGHBIT_SET(rest[size - 1])) poll_interrupts(size++);
    const std::string_view chunk = convert_chunk_to_utf8(rest.substr(0, size));
    if (chunk.data() != rest.data()) {
      call_postgres([&] { appendBinaryStringInfo(&whole, chunk.data(), static_cast<int>(chunk.size())); });
      pfree(const_cast<char*>(chunk.data()));
    }
    rest.remove_prefix(size);
  }
  return whole.len == 0 ? bytes : std::string_view(whole.data, whole.len);
}

bool is_database_utf8() { return GetDatabaseEncoding() == PG_UTF8; }

std::string_view to_server_encoding(std::string_view utf8) {
  const int encoding = GetDatabaseEncoding();
  return encoding == PG_UTF8 || encoding == PG_SQL_ASCII ? utf8 : convert_from_utf8(utf8);
}

bool database_has_soft_hyphen() {
  static const bool has_soft_hyphen = !to_server_encoding("\u00AD").starts_with('&');
  return has_soft_hyphen;
}

varlena* allocate_varlena(std::size_t size) {
  if (size > MaxAllocSize - VARHDRSZ) {
    WORDFILTER_ERROR(
        errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("result is too long"),
        errdetail("It would have %zu bytes, and a value can have %zu.", size, MaxAllocSize - VARHDRSZ));
  }
  auto* value = static_cast<varlena*>(palloc_extended(size + VARHDRSZ, MCXT_ALLOC_NO_OOM));
  if (value == nullptr) throw std::bad_alloc();
  SET_VARSIZE(value, size + VARHDRSZ);
  return value;
}

Datum make_text_datum(std::string_view utf8) {
  const std::string_view bytes = to_server_encoding(utf8);
  varlena* value = allocate_varlena(bytes.size());
  copy_interruptible(bytes, VARDATA(value));
  return PointerGetDatum(value);
}

SmallVector<NullableDatum, 8> get_array_elements(Datum array) {
  int count = 0;
  ArrayIterator iterator = call_postgres([&] {
    ArrayType* flat = DatumGetArrayTypeP(array);
    count = ArrayGetNItems(ARR_NDIM(flat), ARR_DIMS(flat));
    return array_create_iterator(flat, 0, nullptr);
  });
  SmallVector<NullableDatum, 8> elements(count);
  call_postgres([&] {
    for (NullableDatum& element : as_span(elements)) array_iterate(iterator, &element.value, &element.isnull);
    array_free_iterator(iterator);
  });
  return elements;
}

Vector<String> get_array_strings(Datum array, const char* argument) {
  Vector<String> strings;
  for (const NullableDatum& element : get_array_elements(array)) {
    if (element.isnull) {
      WORDFILTER_ERROR(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
                       errmsg("argument \"%s\" must not contain nulls", argument));
    }
    strings.emplace_back(get_varlena_bytes(element.value));
  }
  return strings;
}

Datum make_text_array(const Vector<String>& strings) {
  return call_postgres([&] {
    ArrayBuildState* array = initArrayResult(TEXTOID, CurrentMemoryContext, false);
    for (const String& string : strings) {
      accumArrayResult(array, CStringGetTextDatum(string.c_str()), false, TEXTOID, CurrentMemoryContext);
    }
    return makeArrayResult(array, CurrentMemoryContext);
  });
}

}  // namespace wordfilter::pg
