// The bloomfilter type, which is a bytea that holds a valid CCBF file, and its scalar functions.
//
// A stored filter arrives as a TOAST pointer. The first lookups each fetch one block of it. Once those have
// cost about as much as fetching the whole filter, it is fetched and cached for the call site's later rows.
#include <algorithm>
#include <map>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>

#include "base/error.h"
#include "base/interruptible.h"
#include "bloom/builder.h"
#include "bloom/filter.h"
#include "bloom/spelling.h"
#include "pg/server/boundary.h"
#include "pg/server/positions.h"
#include "pg/server/resources.h"
#include "pg/server/text.h"
#include "pg/server/versions.h"

extern "C" {
#include <access/detoast.h>
#include <access/htup_details.h>
#include <funcapi.h>
#include <utils/builtins.h>
#include <utils/tuplestore.h>
}

namespace wordfilter::pg {
namespace {

// Fetching one block costs about as much as this many bytes of fetching a whole filter.
constexpr std::size_t kBlockFetchCost = 8192;
// The cache limit of one call site, which a join can pass many filters.
constexpr std::size_t kMaxCachedBytes = std::size_t{bloom::kMaxBlockCount} * bloom::kBlockSize;

varlena* as_varlena(Datum datum) { return reinterpret_cast<varlena*>(DatumGetPointer(datum)); }

std::span<char> get_payload(varlena* value) { return {VARDATA_ANY(value), VARSIZE_ANY_EXHDR(value)}; }

// Calls `read` with a slice of a toasted value.
template <class Read>
auto read_slice(varlena* toasted, std::size_t offset, std::size_t size, Read read) {
  varlena* slice = call_postgres(
      [&] { return detoast_attr_slice(toasted, static_cast<int32>(offset), static_cast<int32>(size)); });
  const auto result = read(std::string_view(get_payload(slice)));
  pfree(slice);
  return result;
}

// A slice of a compressed value costs as much as decompressing everything before it.
bool is_compressed(varlena* toasted) {
  if (VARATT_IS_COMPRESSED(toasted)) return true;
  varatt_external pointer;
  VARATT_EXTERNAL_GET_POINTER(pointer, toasted);
  return VARATT_EXTERNAL_IS_COMPRESSED(pointer);
}

// The cached state of one toasted filter. It owns only memory in `context`.
class StoredFilter {
 public:
  StoredFilter(std::string_view toasted, MemoryContext context) : context_(context) {
    toasted_ =
        static_cast<varlena*>(call_postgres([&] { return MemoryContextAlloc(context, toasted.size()); }));
    toasted.copy(reinterpret_cast<char*>(toasted_), toasted.size());
    const std::size_t size =
        call_postgres([&] { return toast_raw_datum_size(PointerGetDatum(toasted_)); }) - VARHDRSZ;
    shape_ = read_slice(toasted_, 0, bloom::kHeaderSize,
                        [&](std::string_view prefix) { return bloom::parse_header(prefix, size); });
    // At least one, so that a scan over many small filters caches none of them.
    remaining_fetches_ = is_compressed(toasted_) ? 0 : size / kBlockFetchCost + 1;
  }

  // The datum's own bytes, a TOAST pointer or compressed data, identify the filter.
  std::string_view key() const { return {reinterpret_cast<const char*>(toasted_), VARSIZE_ANY(toasted_)}; }
  const bloom::Shape& shape() const { return shape_; }

  bool contains(uint64_t hash) {
    if (remaining_fetches_ > 0) {
      --remaining_fetches_;
      return read_slice(toasted_, shape_.get_block_offset(hash), bloom::kBlockSize,
                        [&](std::string_view block) {
                          return bloom::block_contains(block.data(), hash, shape_.hash_count);
                        });
    }
    if (file_ == nullptr) fetch_all();
    return bloom::block_contains(file_ + shape_.get_block_offset(hash), hash, shape_.hash_count);
  }

 private:
  void fetch_all() {
    file_ = call_postgres([&] {
      MemoryContext caller_context = MemoryContextSwitchTo(context_);
      const varlena* value = detoast_attr(toasted_);
      MemoryContextSwitchTo(caller_context);
      return VARDATA_ANY(value);
    });
  }

  MemoryContext context_;
  varlena* toasted_;
  bloom::Shape shape_;
  std::size_t remaining_fetches_;
  const char* file_ = nullptr;
};

// The toasted filters that a call site has read. It lives in a context of its own, and is never destroyed.
class FilterCache {
 public:
  static StoredFilter& find(FmgrInfo* call_site, const varlena* toasted) {
    const std::string_view key(reinterpret_cast<const char*>(toasted), VARSIZE_ANY(toasted));
    auto* cache = static_cast<FilterCache*>(call_site->fn_extra);
    if (cache != nullptr && cache->last_ != nullptr && cache->last_->key() == key) return *cache->last_;

    if (cache != nullptr && MemoryContextMemAllocated(cache->context_, false) > kMaxCachedBytes) {
      call_site->fn_extra = nullptr;
      MemoryContextDelete(cache->context_);
    }
    if (call_site->fn_extra == nullptr) call_site->fn_extra = create(call_site->fn_mcxt);
    return static_cast<FilterCache*>(call_site->fn_extra)->find_or_add(key);
  }

 private:
  explicit FilterCache(MemoryContext context) : context_(context), memory_(context) {}

  static FilterCache* create(MemoryContext parent) {
    MemoryContext context = call_postgres(
        [&] { return AllocSetContextCreate(parent, "wordfilter Bloom filters", ALLOCSET_SMALL_SIZES); });
    return new (call_postgres([&] { return MemoryContextAlloc(context, sizeof(FilterCache)); }))
        FilterCache(context);
  }

  StoredFilter& find_or_add(std::string_view key) {
    auto found = filters_.find(key);
    if (found == filters_.end()) {
      const StoredFilter filter(key, context_);
      found = filters_.emplace(filter.key(), filter).first;
    }
    last_ = &found->second;
    return *last_;
  }

  MemoryContext context_;
  ContextResource memory_;
  std::pmr::map<std::string_view, StoredFilter> filters_{&memory_};
  StoredFilter* last_ = nullptr;
};

// Looks items up in a filter argument. It uses fn_extra, and is valid until the call site creates another.
class FilterReader {
 public:
  // Throws unless the datum is a valid filter.
  FilterReader(FunctionCallInfo fcinfo, Datum filter) {
    const varlena* value = as_varlena(filter);
    if (VARATT_IS_EXTERNAL_ONDISK(value) || VARATT_IS_COMPRESSED(value)) {
      stored_ = &FilterCache::find(fcinfo->flinfo, value);
      shape_ = stored_->shape();
    } else {
      const bloom::FilterView view(get_varlena_bytes(filter));
      shape_ = view.shape();
      file_ = view.file().data();
    }
  }

  bool contains(std::string_view utf8) const {
    const std::optional<uint64_t> hash = bloom::hash_item(utf8, shape_.words);
    if (!hash) return true;
    if (stored_ != nullptr) return stored_->contains(*hash);
    return bloom::block_contains(file_ + shape_.get_block_offset(*hash), *hash, shape_.hash_count);
  }

 private:
  bloom::Shape shape_;
  // Exactly one of these is set.
  const char* file_ = nullptr;
  StoredFilter* stored_ = nullptr;
};

varlena* copy_filter(Datum filter) {
  return call_postgres([&] { return PG_DETOAST_DATUM_COPY(filter); });
}

Datum unite_filters(varlena* filter, Datum other) {
  bloom::add_filter(get_payload(filter), bloom::FilterView(get_varlena_bytes(other)));
  return PointerGetDatum(filter);
}

// Returns an argument, which may be NULL, as the result.
Datum return_argument(FunctionCallInfo fcinfo, int index) {
  fcinfo->isnull = PG_ARGISNULL(index);
  return PG_GETARG_DATUM(index);
}

Datum validate_filter(Datum bytes) {
  const bloom::FilterView filter(get_varlena_bytes(bytes));
  return bytes;
}

}  // namespace

WORDFILTER_FUNCTION(bloom_in) {
  const Datum bytes = call_postgres([&] { return byteain(fcinfo); });
  // pg_input_is_valid and COPY's ON_ERROR need invalid input reported as a soft error.
  if (SOFT_ERROR_OCCURRED(fcinfo->context)) return Datum{};
  try {
    return validate_filter(bytes);
  } catch (const Error& error) {
    call_postgres([&] {
      errsave(fcinfo->context, errcode(get_sqlstate(error.kind())), errmsg("%s", error.what()),
              errdetail("%s", error.detail().c_str()),
              error.hint().empty() ? 0 : errhint("%s", error.hint().c_str()));
    });
    return Datum{};
  }
}

// Always hex: under bytea_output = 'escape' a large filter would be too long to dump.
WORDFILTER_UNVERSIONED_FUNCTION(bloom_out) {
  constexpr std::string_view kPrefix = "\\x";
  const std::string_view file = get_varlena_bytes(PG_GETARG_DATUM(0));
  char* text =
      call_postgres([&] { return static_cast<char*>(palloc(kPrefix.size() + 2 * file.size() + 1)); });
  char* digits = text + kPrefix.copy(text, kPrefix.size());
  for_each_chunk(file,
                 [&](std::string_view chunk) { digits += hex_encode(chunk.data(), chunk.size(), digits); });
  *digits = '\0';
  PG_RETURN_CSTRING(text);
}

WORDFILTER_FUNCTION(bloom_recv) {
  return validate_filter(call_postgres([&] { return bytearecv(fcinfo); }));
}

// Checks the header and leaves the bits unread, so `stored::bloomfilter @> word` stays cheap.
WORDFILTER_FUNCTION(bloom_from_bytea) {
  const FilterReader filter(fcinfo, PG_GETARG_DATUM(0));
  return PG_GETARG_DATUM(0);
}

WORDFILTER_FUNCTION(bloom_create) {
  const bloom::Shape shape = bloom::compute_shape(PG_GETARG_INT64(0), PG_GETARG_FLOAT8(1), PG_GETARG_BOOL(2));
  varlena* filter = allocate_varlena(shape.file_size());
  bloom::write_empty_filter(shape, VARDATA(filter));
  PG_RETURN_POINTER(filter);
}

WORDFILTER_FUNCTION(bloom_add) {
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) return return_argument(fcinfo, 0);
  varlena* filter = copy_filter(PG_GETARG_DATUM(0));
  bloom::add_item(get_payload(filter), to_utf8(PG_GETARG_DATUM(1)));
  PG_RETURN_POINTER(filter);
}

WORDFILTER_FUNCTION(bloom_union) {
  if (PG_ARGISNULL(0) || PG_ARGISNULL(1)) return return_argument(fcinfo, PG_ARGISNULL(0) ? 1 : 0);
  return unite_filters(copy_filter(PG_GETARG_DATUM(0)), PG_GETARG_DATUM(1));
}

// The aggregate's state is its own copy of the first filter, so it may be changed in place.
WORDFILTER_FUNCTION(bloom_union_step) {
  const Datum state = PG_GETARG_DATUM(0);
  varlena* filter = AggCheckCallContext(fcinfo, nullptr) == 0
                        ? copy_filter(state)
                        : call_postgres([&] { return PG_DETOAST_DATUM_PACKED(state); });
  return unite_filters(filter, PG_GETARG_DATUM(1));
}

WORDFILTER_FUNCTION(bloom_contains) {
  PG_RETURN_BOOL(FilterReader(fcinfo, PG_GETARG_DATUM(0)).contains(to_utf8(PG_GETARG_DATUM(1))));
}

WORDFILTER_FUNCTION(bloom_info) {
  const bloom::FilterView filter(get_varlena_bytes(PG_GETARG_DATUM(0)));
  const bloom::Shape& shape = filter.shape();
  const bloom::Estimates estimates = filter.estimate();
  return call_postgres([&] {
    TupleDesc columns = nullptr;
    get_call_result_type(fcinfo, nullptr, &columns);
    Datum values[] = {Int64GetDatum(shape.bit_count()), Int32GetDatum(static_cast<int32>(shape.hash_count)),
                      BoolGetDatum(shape.words), Int64GetDatum(estimates.items),
                      Float8GetDatum(estimates.fp_rate)};
    bool nulls[lengthof(values)] = {};
    return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls));
  });
}

WORDFILTER_FUNCTION(misspelled) {
  const std::string_view server_bytes = get_varlena_bytes(PG_GETARG_DATUM(0));
  const std::string_view body = to_utf8(server_bytes);
  const FilterReader filter(fcinfo, PG_GETARG_DATUM(1));
  call_postgres([&] { InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC); });
  const auto* result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);

  Positions positions(server_bytes, body);
  bloom::for_each_misspelling(
      body, [&](std::string_view word) { return filter.contains(word); },
      [&](std::string_view word) {
        const std::size_t begin = word.data() - body.data();
        const Position position = positions.of(begin, begin + word.size());
        Datum values[] = {make_text_datum(word), Int32GetDatum(position.offset + 1),
                          Int32GetDatum(position.length)};
        bool nulls[lengthof(values)] = {};
        call_postgres([&] { tuplestore_putvalues(result->setResult, result->setDesc, values, nulls); });
        pfree(DatumGetPointer(values[0]));
      });
  return Datum{};
}

}  // namespace wordfilter::pg
