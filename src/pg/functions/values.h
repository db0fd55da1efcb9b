// Presents a text, jsonb or text[] Datum to the API as a document, and builds the edited Datum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "api/document.h"
#include "api/options.h"
#include "pg/functions/json.h"
#include "pg/server/text.h"

namespace wordfilter::pg {

enum class InputType : uint8_t { text, jsonb, text_array };

struct InputValue {
  Datum value;  // not null
  InputType type = InputType::text;
};

// Detoasts the value once. Keys and nulls are not strings of the document.
class ValueDocument final : public api::Document {
 public:
  // `options` select the members of a jsonb value; without them, all strings are visited.
  explicit ValueDocument(InputValue input, const api::Options* options = nullptr)
      : input_(input), options_(options) {
    const auto* stored = reinterpret_cast<const varlena*>(DatumGetPointer(input.value));
    if (VARATT_IS_COMPRESSED(stored) || VARATT_IS_EXTERNAL(stored))
      input_.value = call_postgres([&] { return PointerGetDatum(PG_DETOAST_DATUM(input.value)); });
    const std::string_view bytes = get_varlena_bytes(input_.value);
    size_ = bytes.size();
    if (input.type == InputType::text) text_ = {to_utf8(bytes), bytes};
  }

  InputValue input() const { return input_; }
  void for_each_string(const Visitor& visit) const override;

 private:
  InputValue input_;
  const api::Options* options_;
};

// Allocates in the current memory context. A result that cannot fit its type is an error.
class ValueEditor final : public api::DocumentEditor {
 public:
  explicit ValueEditor(const ValueDocument& document)
      : input_(document.input()), is_for_jsonb_(input_.type == InputType::jsonb) {}

  // Declares that the result will be part of a jsonb value, beside `size` other bytes.
  void reserve_in_jsonb(std::size_t size) {
    is_for_jsonb_ = true;
    size_ += size;
  }

  char* allocate_string(std::size_t size) override;
  void replace_string(const api::DocumentString& string, std::string_view utf8) override;
  bool has_soft_hyphen() const override { return database_has_soft_hyphen(); }

  // None if no string was replaced.
  std::optional<Datum> finish() const;

 private:
  InputValue input_;
  bool is_for_jsonb_;
  SmallVector<StringReplacement, 1> replacements_;
  std::size_t size_ = 0;  // of the replacements and the reserved bytes
};

// A text becomes a JSON string, and an array a JSON array.
Json convert_to_json(InputValue input);

}  // namespace wordfilter::pg
