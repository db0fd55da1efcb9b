// Encodes the keys and scopes of a dictionary, of any SQL type, as the byte strings that entries and the
// change log hold.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "pg/server/boundary.h"

namespace wordfilter::pg {

// Keys keep their representation: equal values such as 1.0 and 1.00 have different encodings.
class KeyCodec {
 public:
  using Buffer = std::array<char, sizeof(Datum)>;

  KeyCodec() = default;
  KeyCodec(Oid type, Oid collation);

  Oid type() const { return type_; }  // never a domain; InvalidOid if the dictionary has no key
  bool is_integer() const { return is_integer_; }

  // The result points into `buffer`, into `value` or into the current memory context.
  std::string_view encode(Datum value, Buffer& buffer) const;

  // A pass-by-value key is stored little-endian, without its sign-extension bytes. Precondition:
  // `!key.empty()`.
  int64_t to_integer(std::string_view key) const {
    auto value = static_cast<uint64_t>(int64_t{static_cast<int8_t>(key.back())});
    for (std::size_t i = key.size() - 1; i-- > 0;) value = value << 8 | static_cast<uint8_t>(key[i]);
    return static_cast<int64_t>(value);
  }

  Datum to_datum(std::string_view key) const;  // of type(), in the current memory context
  Datum to_text(std::string_view key) const;
  int compare(std::string_view left, std::string_view right) const;  // in the type's own order

 private:
  Oid type_ = InvalidOid;
  Oid collation_ = InvalidOid;
  Oid output_ = InvalidOid;
  int16_t length_ = 0;
  bool by_value_ = false;
  bool is_integer_ = false;
};

// Scopes are normalized, so that two encodings are equal exactly when the values are.
class ScopeCodec {
 public:
  using Buffer = KeyCodec::Buffer;

  // False for types whose equal values have no common byte form, such as jsonb and arrays.
  static bool supports(Oid type);

  ScopeCodec() = default;
  ScopeCodec(Oid type, Oid collation);

  Oid type() const { return stored_.type(); }  // never a domain; InvalidOid if there is no scope column

  // The result points into `buffer`, into `value` or into the current memory context.
  std::string_view encode(Datum value, Buffer& buffer) const;

  // Converts `value` from `type` to type(). Unlike a cast it never rounds, which could select another tenant.
  Datum convert(Datum value, Oid type) const;

 private:
  // The differences that the type's equality operator ignores.
  enum class Normalization : uint8_t {
    none,
    padding,
    letter_case,
    collation,
    scale,
    float4_sign,
    float8_sign
  };

  Datum convert_through_text(Datum value, Oid type) const;

  KeyCodec stored_;
  Oid collation_ = InvalidOid;
  Normalization normalization_ = Normalization::none;
};

}  // namespace wordfilter::pg
