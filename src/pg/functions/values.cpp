#include "pg/functions/values.h"

#include "base/interruptible.h"
#include "pg/server/text.h"

extern "C" {
#include <access/tupmacs.h>
#include <utils/array.h>
#include <utils/memutils.h>
}

namespace wordfilter::pg {
namespace {

using api::PathStep;

api::DocumentString make_document_string(std::string_view bytes, std::size_t index,
                                         std::span<const PathStep> path) {
  return {to_utf8(bytes), bytes, index, path};
}

// Iterates over a text[]. deconstruct_array and construct_md_array do not check for interrupts.
class ArrayReader {
 public:
  explicit ArrayReader(Datum value)
      : array(call_postgres([&] { return DatumGetArrayTypeP(value); })),
        count(call_postgres([&] { return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)); })),
        next_(ARR_DATA_PTR(array)) {}

  // Null for a NULL element.
  const varlena* read_next() {
    poll_interrupts(index_);
    const int index = index_++;
    if (ARR_HASNULL(array) && att_isnull(index, ARR_NULLBITMAP(array))) return nullptr;
    const auto* element = reinterpret_cast<const varlena*>(next_);
    next_ += INTALIGN(VARSIZE_ANY(element));
    return element;
  }

  ArrayType* const array;
  const int count;

 private:
  const char* next_;
  int index_ = 0;
};

void for_each_element(Datum value, const api::Document::Visitor& visit) {
  ArrayReader elements(value);
  const int* lower_bounds = ARR_LBOUND(elements.array);
  const int* sizes = ARR_DIMS(elements.array);
  SmallVector<PathStep, MAXDIM> path(ARR_NDIM(elements.array));
  for (int index = 0; index < elements.count; ++index) {
    poll_interrupts();
    const varlena* element = elements.read_next();
    if (element == nullptr) continue;
    for (int dimension = ARR_NDIM(elements.array), rest = index; dimension-- > 0; rest /= sizes[dimension]) {
      path[dimension].subscript = lower_bounds[dimension] + rest % sizes[dimension];
    }
    if (!visit(make_document_string(get_varlena_bytes(PointerGetDatum(element)), index, as_span(path))))
      return;
  }
}

// Visits the stored bytes of each element that is not NULL, or of its replacement.
template <class VisitBytes>
void for_each_new_element(ArrayReader elements, std::span<const StringReplacement> replacements,
                          VisitBytes visit) {
  for (std::size_t index = 0; std::cmp_less(index, elements.count); ++index) {
    const void* element = elements.read_next();
    if (!replacements.empty() && replacements.front().index == index)
      element = DatumGetPointer(std::exchange(replacements, replacements.subspan(1)).front().text);
    if (element != nullptr) visit(std::string_view(static_cast<const char*>(element), VARSIZE_ANY(element)));
  }
}

// Keeps the dimensions and the null bitmap.
Datum replace_elements(Datum value, std::span<const StringReplacement> replacements) {
  const ArrayReader elements(value);
  const std::string_view header(VARDATA(elements.array), ARR_DATA_OFFSET(elements.array) - VARHDRSZ);
  std::size_t size = header.size();
  for_each_new_element(elements, replacements,
                       [&](std::string_view bytes) { size += INTALIGN(bytes.size()); });

  varlena* result = allocate_varlena(size);
  char* out = VARDATA(result) + copy_interruptible(header, VARDATA(result));
  for_each_new_element(elements, replacements, [&](std::string_view bytes) {
    out += copy_interruptible(bytes, out);
    out = std::fill_n(out, INTALIGN(bytes.size()) - bytes.size(), '\0');
  });
  return PointerGetDatum(result);
}

std::string_view get_string_bytes(const JsonbValue& string) {
  return {string.val.string.val, static_cast<std::size_t>(string.val.string.len)};
}

void for_each_json_string(Datum value, const api::Options* options, const api::Document::Visitor& visit) {
  JsonbIterator* iterator = call_postgres([&] { return JsonbIteratorInit(&DatumGetJsonbP(value)->root); });
  SmallVector<PathStep, 8> path;
  // The length of the path to the outermost member that is selected, or 0.
  std::size_t selected_depth = 0;
  JsonbValue item;
  for (std::size_t string_count = 0;;) {
    const JsonbIteratorToken token = call_postgres([&] {
      CHECK_FOR_INTERRUPTS();
      return JsonbIteratorNext(&iterator, &item, false);
    });
    if (token == WJB_DONE) return;
    if (token == WJB_KEY) {
      path.back().member = get_string_bytes(item);
      if (selected_depth == 0 || selected_depth >= path.size())
        selected_depth = options != nullptr && options->is_member(get_string_bytes(item)) ? path.size() : 0;
    } else if (token == WJB_END_ARRAY || token == WJB_END_OBJECT) {
      if (!path.empty()) path.pop_back();
      if (selected_depth > path.size()) selected_depth = 0;
    } else {
      if (!path.empty()) ++path.back().subscript;
      if (token == WJB_BEGIN_OBJECT || (token == WJB_BEGIN_ARRAY && !item.val.array.rawScalar)) {
        path.push_back({std::nullopt, -1});
      } else if (item.type == jbvString) {
        const std::size_t index = string_count++;
        const bool is_selected = selected_depth > 0 || options == nullptr || !options->has_members();
        if (is_selected && !visit(make_document_string(get_string_bytes(item), index, as_span(path)))) return;
      }
    }
  }
}

// Converts the next sub-array of `dimension`.
Json convert_subarray(ArrayReader& elements, int dimension) {
  if (dimension == ARR_NDIM(elements.array)) {
    const varlena* element = elements.read_next();
    return element == nullptr ? Json() : make_json_string(get_varlena_bytes(PointerGetDatum(element)));
  }
  Vector<Json> slice;
  for (int i = 0; i < ARR_DIMS(elements.array)[dimension]; ++i)
    append(slice, convert_subarray(elements, dimension + 1));
  return make_json_array(as_span(slice));
}

}  // namespace

void ValueDocument::for_each_string(const Visitor& visit) const {
  if (input_.type == InputType::jsonb) return for_each_json_string(input_.value, options_, visit);
  if (input_.type == InputType::text_array) return for_each_element(input_.value, visit);
  Document::for_each_string(visit);
}

char* ValueEditor::allocate_string(std::size_t size) {
  const std::size_t limit = is_for_jsonb_ ? kMaxJsonbSize : MaxAllocSize - VARHDRSZ;
  if (size_ + size > limit) {
    WORDFILTER_ERROR(errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("result is too long"),
                     errdetail("It would have at least %zu bytes, and a %svalue can have %zu.", size_ + size,
                               is_for_jsonb_ ? "jsonb " : "", limit));
  }
  return VARDATA(allocate_varlena(size));
}

void ValueEditor::replace_string(const api::DocumentString& string, std::string_view utf8) {
  size_ += utf8.size();
  const Datum text = is_database_utf8() ? PointerGetDatum(utf8.data() - VARHDRSZ) : make_text_datum(utf8);
  append(replacements_, {string.index, text});
}

std::optional<Datum> ValueEditor::finish() const {
  if (replacements_.empty()) return std::nullopt;
  if (input_.type == InputType::text) return replacements_.front().text;
  if (input_.type == InputType::text_array) return replace_elements(input_.value, as_span(replacements_));
  return replace_json_strings(input_.value, as_span(replacements_));
}

Json convert_to_json(InputValue input) {
  if (input.type == InputType::text) return make_json_string(get_varlena_bytes(input.value));
  if (input.type == InputType::jsonb) return read_jsonb(input.value);
  ArrayReader elements(input.value);
  return elements.count == 0 ? make_json_array({}) : convert_subarray(elements, 0);
}

}  // namespace wordfilter::pg
