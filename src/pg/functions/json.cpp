#include "pg/functions/json.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "base/interruptible.h"
#include "pg/server/text.h"

extern "C" {
#include <utils/builtins.h>
#include <utils/memutils.h>
#include <utils/numeric.h>
}

namespace wordfilter::pg {
namespace {

std::size_t get_child_padding(const Json& child, std::size_t offset) {
  return child.type == JENTRY_ISNUMERIC || child.type == JENTRY_ISCONTAINER ? INTALIGN(offset) - offset : 0;
}

void check_jsonb_size(std::size_t size) {
  if (size <= kMaxJsonbSize) return;
  WORDFILTER_ERROR(
      errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("result is too long"),
      errdetail("It would have %zu bytes, and a jsonb value can have %zu.", size, kMaxJsonbSize));
}

// The JEntry of the child at [begin, end) of its container's data.
JEntry make_jentry(JEntry type, std::size_t index, std::size_t begin, std::size_t end) {
  return type | (index % JB_OFFSET_STRIDE == 0 ? JENTRY_HAS_OFF | end : end - begin);
}

// `get_child(index)` gives the elements, or all keys and then all values.
template <class GetChild>
Json make_container(uint32_t header, std::size_t count, GetChild get_child) {
  const std::size_t data_offset = offsetof(JsonbContainer, children) + count * sizeof(JEntry);
  std::size_t size = data_offset;
  for (std::size_t index = 0; index < count; ++index) {
    const Json child = get_child(index);
    size += get_child_padding(child, size) + child.bytes.size();
  }
  check_jsonb_size(size);

  char* const bytes = VARDATA(allocate_varlena(size));
  auto* const result = reinterpret_cast<JsonbContainer*>(bytes);
  result->header = header;
  char* const data = bytes + data_offset;
  std::size_t end = 0;
  for (std::size_t index = 0; index < count; ++index) {
    poll_interrupts(index);
    const Json child = get_child(index);
    const std::size_t begin = end;
    for (std::size_t padding = get_child_padding(child, begin); padding > 0; --padding) data[end++] = 0;
    end += copy_interruptible(child.bytes, data + end);
    result->children[index] = make_jentry(child.type, index, begin, end);
  }
  return {JENTRY_ISCONTAINER, {bytes, size}};
}

// Iterates over the children of a container: an array's elements, or an object's keys and then its values.
class ChildReader {
 public:
  explicit ChildReader(const char* container)
      : container_(*reinterpret_cast<const JsonbContainer*>(container)),
        data_(reinterpret_cast<const char*>(container_.children + size())) {}

  uint32_t header() const { return container_.header; }
  std::size_t key_count() const {
    return JsonContainerIsObject(&container_) ? JsonContainerSize(&container_) : 0;
  }
  std::size_t size() const { return key_count() + JsonContainerSize(&container_); }

  Json read_next() {
    poll_interrupts(index_);
    const JEntry entry = container_.children[index_++];
    Json child{entry & JENTRY_TYPEMASK, {}};
    const std::size_t begin = end_ + get_child_padding(child, end_);
    JBE_ADVANCE_OFFSET(end_, entry);
    child.bytes = {data_ + begin, end_ - begin};
    return child;
  }

 private:
  const JsonbContainer& container_;
  const char* data_;
  std::size_t index_ = 0;
  std::size_t end_ = 0;  // of the previous child, in data_
};

bool is_container(Json value, uint32_t flag) {
  return value.type == JENTRY_ISCONTAINER && (ChildReader(value.bytes.data()).header() & flag) != 0;
}

class StringReplacer {
 public:
  explicit StringReplacer(std::span<const StringReplacement> strings) : remaining_(strings) {}

  // Copies `container` to `out` with its strings replaced, and returns the size of the copy.
  std::size_t copy(const char* container, char* out) {
    if (stack_is_too_deep()) call_postgres([] { check_stack_depth(); });
    ChildReader reader(container);
    const std::size_t count = reader.size(), key_count = reader.key_count();
    auto* const result = reinterpret_cast<JsonbContainer*>(out);
    result->header = reader.header();
    char* const data = reinterpret_cast<char*>(result->children + count);
    std::size_t end = 0;
    for (std::size_t index = 0; index < count; ++index) {
      poll_interrupts(step_count_++);
      Json child = reader.read_next();
      if (child.type == JENTRY_ISSTRING && index >= key_count) child.bytes = replace_next_string(child.bytes);

      const std::size_t begin = end;
      for (std::size_t padding = get_child_padding(child, begin); padding > 0; --padding) data[end++] = 0;
      end += child.type == JENTRY_ISCONTAINER ? copy(child.bytes.data(), data + end)
                                              : copy_interruptible(child.bytes, data + end);
      result->children[index] = make_jentry(child.type, index, begin, end);
    }
    return data + end - out;
  }

 private:
  std::string_view replace_next_string(std::string_view old_bytes) {
    const std::size_t index = string_count_++;
    if (remaining_.empty() || remaining_.front().index != index) return old_bytes;
    return get_varlena_bytes(std::exchange(remaining_, remaining_.subspan(1)).front().text);
  }

  std::span<const StringReplacement> remaining_;
  std::size_t string_count_ = 0;
  std::size_t step_count_ = 0;
};

Json allocate_number(int64_t number, MemoryContext context) {
  const auto* numeric = reinterpret_cast<const char*>(call_postgres([&] {
    MemoryContext caller_context = MemoryContextSwitchTo(context);
    Numeric result = int64_to_numeric(number);
    MemoryContextSwitchTo(caller_context);
    return result;
  }));
  return {JENTRY_ISNUMERIC, {numeric, VARSIZE(numeric)}};
}

}  // namespace

// Most numbers are counts and offsets in short messages, so the small ones are cached.
Json make_json_number(int64_t number) {
  static std::array<Json, 1024> cache;
  if (number < 0 || number >= std::ssize(cache)) return allocate_number(number, CurrentMemoryContext);
  if (cache[number].bytes.empty()) cache[number] = allocate_number(number, TopMemoryContext);
  return cache[number];
}

Json make_json_array(std::span<const Json> elements) {
  return make_container(JB_FARRAY | elements.size(), elements.size(),
                        [&](std::size_t index) { return elements[index]; });
}

Json make_json_object(std::span<JsonMember> members) {
  const auto order = [](const JsonMember& member) { return std::pair(member.key.size(), member.key); };
  if (!std::ranges::is_sorted(members, {}, order)) std::ranges::sort(members, {}, order);
  const std::size_t count = members.size();
  return make_container(JB_FOBJECT | count, 2 * count, [&](std::size_t index) {
    return index < count ? make_json_string(members[index].key) : members[index - count].value;
  });
}

Json read_jsonb(Datum jsonb) {
  const Jsonb* value = call_postgres([&] { return DatumGetJsonbP(jsonb); });
  const std::string_view root(VARDATA(value), VARSIZE(value) - VARHDRSZ);
  if (!JB_ROOT_IS_SCALAR(value)) return {JENTRY_ISCONTAINER, root};
  // A scalar is stored as an array's only element.
  return {value->root.children[0] & JENTRY_TYPEMASK,
          root.substr(offsetof(JsonbContainer, children) + sizeof(JEntry))};
}

std::optional<Vector<Json>> get_json_elements(Json array) {
  if (!is_container(array, JB_FARRAY)) return std::nullopt;
  ChildReader reader(array.bytes.data());
  Vector<Json> elements(reader.size());
  for (Json& element : elements) element = reader.read_next();
  return elements;
}

std::optional<Vector<JsonMember>> get_json_members(Json object) {
  if (!is_container(object, JB_FOBJECT)) return std::nullopt;
  ChildReader reader(object.bytes.data());
  Vector<JsonMember> members(reader.key_count());
  for (JsonMember& member : members) member.key = reader.read_next().bytes;
  for (JsonMember& member : members) member.value = reader.read_next();
  return members;
}

std::optional<Json> find_json_member(std::optional<Json> object, std::string_view key) {
  const auto members = object.and_then(get_json_members);
  if (!members) return std::nullopt;
  const auto found = std::ranges::find(*members, key, &JsonMember::key);
  return found != members->end() ? std::optional(found->value) : std::nullopt;
}

std::optional<int64_t> get_json_count(std::optional<Json> number) {
  if (!number || number->type != JENTRY_ISNUMERIC) return std::nullopt;
  const Datum numeric = PointerGetDatum(number->bytes.data());
  const double value =
      call_postgres([&] { return DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, numeric)); });
  return value >= 0 && value <= INT32_MAX ? std::optional<int64_t>(std::llround(value)) : std::nullopt;
}

Datum replace_json_strings(Datum jsonb, std::span<const StringReplacement> strings) {
  const Jsonb* value = call_postgres([&] { return DatumGetJsonbP(jsonb); });
  // A new string can also lengthen the padding that follows it.
  std::size_t capacity = VARSIZE(value);
  for (const StringReplacement& string : strings)
    capacity += get_varlena_bytes(string.text).size() + ALIGNOF_INT;
  varlena* result = allocate_varlena(capacity);
  const std::size_t size = StringReplacer(strings).copy(VARDATA(value), VARDATA(result));
  check_jsonb_size(size);
  SET_VARSIZE(result, VARHDRSZ + size);
  return PointerGetDatum(result);
}

Datum get_jsonb_datum(Json container) { return PointerGetDatum(container.bytes.data() - VARHDRSZ); }

}  // namespace wordfilter::pg
