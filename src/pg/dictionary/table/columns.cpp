#include "pg/dictionary/table/columns.h"

#include "base/bytes.h"
#include "pg/server/sql.h"
#include "pg/server/text.h"

extern "C" {
#include <access/htup_details.h>
#include <catalog/namespace.h>
#include <mb/pg_wchar.h>
#include <utils/datum.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
}

namespace wordfilter::pg::dict {
namespace {

// Wraps pg_do_encoding_conversion_buf, and returns null if a character has no equivalent. May ereport: call
// inside call_postgres.
const char* convert_to_utf8(Oid conversion, std::string_view bytes) {
  const std::size_t capacity = bytes.size() * MAX_CONVERSION_GROWTH + 1;
  auto* utf8 = static_cast<unsigned char*>(palloc(capacity));
  const int size = static_cast<int>(bytes.size());
  const int read =
      pg_do_encoding_conversion_buf(conversion, GetDatabaseEncoding(), PG_UTF8,
                                    reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())), size,
                                    utf8, static_cast<int>(capacity), /*noError=*/true);
  return read == size ? reinterpret_cast<const char*>(utf8) : nullptr;
}

// Identifies the row by its key, unless the key is unconvertible too and so cannot be sent to the client.
String describe(const UnconvertibleRow& row, const KeyCodec& keys) {
  if (row.key) {
    const Datum key = keys.to_text(*row.key);
    if (try_convert_to_utf8(key)) return concat("the row with key ", get_varlena_bytes(key));
  }
  if (!OidIsValid(row.table)) return "a row";
  return call_postgres([&] {
    return psprintf("the row at ctid (%u,%u) of table \"%s\"", ItemPointerGetBlockNumber(&row.tid),
                    ItemPointerGetOffsetNumber(&row.tid), get_rel_name(row.table));
  });
}

}  // namespace

Columns::Columns(Relation table, const Registration& registration) {
  const TriggerConfig& config = registration.config;
  for (const char* name : config.get_all("term")) {
    const Column column = get_column(table->rd_id, name);
    term_is_array_.push_back(require_type(column, {TypeCategory::string, TypeCategory::string_array}) ==
                             TypeCategory::string_array);
    add(column);
  }
  if (const char* name = config.find("key")) {
    const Column column = get_column(table->rd_id, name);
    keys_ = KeyCodec(column.type, column.collation);
    key_ = add(column);
  }
  if (const char* name = config.find("scope")) {
    const Column column = get_column(table->rd_id, name);
    if (!ScopeCodec::supports(column.type)) {
      throw ValidationError{ERRCODE_DATATYPE_MISMATCH,
                            column.label() + " is of a type that cannot be a scope",
                            "Use a column that holds a number, a string, a uuid or the like."};
    }
    scopes_ = ScopeCodec(column.type, column.collation);
    scope_ = add(column);
  }

  // A bound column that has been dropped is read again if another column is renamed to its name.
  const auto add_optional = [&](const OptionalColumn& optional) -> OptionalIndex {
    const char* name = config.find(optional.setting);
    const std::optional<Column> column = name != nullptr ? find_column(table->rd_id, name) : std::nullopt;
    if (!column) return std::nullopt;
    require_type(*column, {optional.kind});
    return add(*column);
  };
  severity_ = add_optional(kSeverityColumn);
  category_ = add_optional(kCategoryColumn);
  allow_ = add_optional(kAllowColumn);
}

std::size_t Columns::add(const Column& column) {
  require_stored(column);
  numbers_.push_back(column.number);
  return numbers_.size() - 1;
}

void Columns::fetch(HeapTuple tuple, TupleDesc descriptor, Row& row) const {
  for (std::size_t i = 0; i < numbers_.size(); i++) {
    row[i].value = heap_getattr(tuple, numbers_[i], descriptor, &row[i].isnull);
  }
}

std::optional<std::string_view> Columns::encode_key(const Row& row, KeyCodec::Buffer& buffer) const {
  if (!key_ || row[*key_].isnull) return std::nullopt;
  return keys_.encode(row[*key_].value, buffer);
}

std::optional<std::string_view> Columns::encode_scope(const Row& row, KeyCodec::Buffer& buffer) const {
  if (!scope_ || row[*scope_].isnull) return std::nullopt;
  return scopes_.encode(row[*scope_].value, buffer);
}

bool Columns::for_each_entry(const Row& row, const EntryVisitor& visit) const {
  const auto has = [&](OptionalIndex index) { return index && !row[*index].isnull; };
  KeyCodec::Buffer key_buffer, scope_buffer;
  match::Entry entry{
      .term = {}, .key = encode_key(row, key_buffer), .scope = encode_scope(row, scope_buffer)};
  if (has(severity_)) {
    // A Datum holds a shorter integer with its sign extended.
    entry.severity = static_cast<int>(std::clamp<int64_t>(DatumGetInt64(row[*severity_].value),
                                                          match::kMildSeverity, match::kSevereSeverity));
  }
  if (has(category_)) entry.category = try_convert_to_utf8(row[*category_].value);
  bool is_complete = !has(category_) || entry.category;
  entry.allow = has(allow_) && DatumGetBool(row[*allow_].value);

  const auto visit_term = [&](Datum term) {
    const std::optional<std::string_view> utf8 = try_convert_to_utf8(term);
    is_complete &= utf8.has_value();
    if (!utf8) return;
    entry.term = *utf8;
    visit(entry);
  };
  for (std::size_t i = 0; i < term_is_array_.size(); i++) {
    if (row[i].isnull) continue;
    if (!term_is_array_[i]) {
      visit_term(row[i].value);
      continue;
    }
    std::size_t count = 0;
    for (const NullableDatum& element : get_array_elements(row[i].value)) {
      poll_interrupts(count++);
      if (!element.isnull) visit_term(element.value);
    }
  }
  return is_complete;
}

bool Columns::are_identical(const Row& left, const Row& right, TupleDesc descriptor) const {
  for (std::size_t i = 0; i < numbers_.size(); i++) {
    if (left[i].isnull != right[i].isnull) return false;
    const FormData_pg_attribute* column = TupleDescAttr(descriptor, numbers_[i] - 1);
    if (!left[i].isnull && !datumIsEqual(left[i].value, right[i].value, column->attbyval, column->attlen)) {
      return false;
    }
  }
  return true;
}

std::optional<std::string_view> try_convert_to_utf8(Datum text) {
  const std::string_view bytes = get_varlena_bytes(text);
  if (is_database_utf8() || bytes.empty()) return bytes;
  if (GetDatabaseEncoding() == PG_SQL_ASCII) {
    const bool is_utf8 =
        pg_verify_mbstr(PG_UTF8, bytes.data(), static_cast<int>(bytes.size()), /*noError=*/true);
    return is_utf8 ? std::optional(bytes) : std::nullopt;
  }
  static const Oid conversion =
      call_postgres([] { return FindDefaultConversionProc(GetDatabaseEncoding(), PG_UTF8); });
  if (!OidIsValid(conversion)) return to_utf8(bytes);  // raises the server's error for a missing conversion
  const char* utf8 = call_postgres([&] { return convert_to_utf8(conversion, bytes); });
  return utf8 != nullptr ? std::optional<std::string_view>(utf8) : std::nullopt;
}

void record_unconvertible_row(UnconvertibleRows& rows, UnconvertibleRow row) {
  constexpr std::size_t kMaxRows = 10;
  if (rows.size() < kMaxRows) rows.push_back(std::move(row));
}

void pack_unconvertible_rows(String& packed, const UnconvertibleRows& rows) {
  for (const UnconvertibleRow& row : rows) {
    packed.append(reinterpret_cast<const char*>(&row.table), sizeof row.table);
    packed.append(reinterpret_cast<const char*>(&row.tid), sizeof row.tid);
    packed.push_back(static_cast<char>(row.key.has_value()));
    if (row.key) append_counted(packed, *row.key);
  }
}

UnconvertibleRows unpack_unconvertible_rows(std::string_view packed) {
  UnconvertibleRows rows;
  for (const char* in = packed.begin(); in != packed.end();) {
    UnconvertibleRow& row = rows.emplace_back();
    row.table = load<Oid>(in);
    row.tid = load<ItemPointerData>(in + sizeof row.table);
    in += sizeof row.table + sizeof row.tid;
    if (*in++ != 0) row.key.emplace(read_counted(in));
  }
  return rows;
}

void report_unconvertible_rows(int level, Oid dictionary, const KeyCodec& keys,
                               const UnconvertibleRows& rows) {
  for (const UnconvertibleRow& row : rows) {
    const String description = describe(row, keys);
    call_postgres([&] {
      ereport(level, errcode(ERRCODE_UNTRANSLATABLE_CHARACTER),
              errmsg("in dictionary \"%s\", %s has text that cannot be converted to UTF-8",
                     get_rel_name(dictionary), description.c_str()),
              errdetail("That text is left out. All other terms match."),
              errhint("Correct or delete the row."));
    });
  }
}

}  // namespace wordfilter::pg::dict
