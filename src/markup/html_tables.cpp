#include "markup/html_tables.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>

#include "base/bytes.h"
#include "markup/scanning.h"
#include "text/utf8.h"

namespace wordfilter::markup {
namespace {

// A compile-time hash index, with linear probing, on a constant table. Row::name must be a zero-padded array
// of at least eight chars.
template <class Row, std::size_t Count>
class NameTable {
 public:
  consteval explicit NameTable(const Row (&rows)[Count]) : rows_(rows) {
    for (std::size_t index = 0; index < Count; ++index) {
      uint64_t prefix = 0;
      for (std::size_t byte_index = sizeof prefix; byte_index-- > 0;)
        prefix = prefix << 8 | rows[index].name[byte_index];
      std::size_t slot = get_first_slot(prefix);
      while (slots_[slot] != 0) slot = (slot + 1) % kSlotCount;
      slots_[slot] = index + 1;
    }
  }

  // `prefix` holds the name's first eight bytes. `matches_rest(row)` is called only for a name that fills
  // them.
  template <class MatchesRest>
  const Row* find(uint64_t prefix, MatchesRest matches_rest) const {
    for (std::size_t slot = get_first_slot(prefix); slots_[slot] != 0; slot = (slot + 1) % kSlotCount) {
      const Row& row = rows_[slots_[slot] - 1];
      if (load<uint64_t>(row.name) == prefix && (prefix >> 56 == 0 || matches_rest(row))) return &row;
    }
    return nullptr;
  }

 private:
  static constexpr std::size_t kSlotCount = std::bit_ceil(6 * Count);

  static constexpr std::size_t get_first_slot(uint64_t prefix) {
    return prefix * 0x9E3779B97F4A7C15 >> (64 - std::countr_zero(kSlotCount));
  }

  const Row* rows_;
  std::array<uint16_t, kSlotCount> slots_{};  // a row's index plus one
};

}  // namespace

namespace {

using enum ElementRole;

// clang-format off
constexpr Element kElements[] = {
    {"a", link}, {"address", block, 6}, {"area", empty}, {"article", block, 6}, {"aside", block, 6},
    {"base", empty, 6}, {"basefont", empty, 6}, {"blockquote", block, 6}, {"body", block, 6},
    {"br", line_break}, {"button", block}, {"caption", block, 6}, {"center", block, 6}, {"col", block, 6},
    {"colgroup", block, 6}, {"dd", block, 6}, {"details", block, 6}, {"dialog", block, 6}, {"dir", block, 6},
    {"div", block, 6}, {"dl", block, 6}, {"dt", block, 6}, {"embed", empty}, {"fieldset", block, 6},
    {"figcaption", block, 6}, {"figure", block, 6}, {"footer", block, 6}, {"form", block, 6},
    {"frame", block, 6}, {"frameset", block, 6}, {"h1", block, 6}, {"h2", block, 6}, {"h3", block, 6},
    {"h4", block, 6}, {"h5", block, 6}, {"h6", block, 6}, {"head", block, 6}, {"header", block, 6},
    {"hgroup", block}, {"hr", block, 6}, {"html", block, 6}, {"iframe", hidden_raw, 6}, {"img", empty},
    {"input", empty}, {"legend", block, 6}, {"li", block, 6}, {"link", empty, 6}, {"listing", preformatted},
    {"main", block, 6}, {"math", foreign}, {"menu", block, 6}, {"menuitem", block, 6}, {"meta", empty},
    {"nav", block, 6}, {"noembed", hidden_raw}, {"noframes", hidden_raw, 6}, {"ol", block, 6},
    {"optgroup", block, 6}, {"option", block, 6}, {"p", block, 6}, {"param", empty, 6},
    {"plaintext", plaintext}, {"pre", preformatted, 1}, {"script", script, 1}, {"search", block, 6},
    {"section", block, 6}, {"select", block}, {"source", empty}, {"style", hidden_raw, 1},
    {"summary", block, 6}, {"svg", foreign}, {"table", block, 6}, {"tbody", block, 6}, {"td", block, 6},
    {"template", hidden}, {"textarea", visible_rcdata, 1}, {"tfoot", block, 6}, {"th", block, 6},
    {"thead", block, 6}, {"title", visible_rcdata, 6}, {"tr", block, 6}, {"track", empty, 6}, {"ul", block, 6},
    {"wbr", empty}, {"xmp", visible_raw}};
// clang-format on

constexpr NameTable kElementIndex(kElements);
constexpr Element kUnlistedElement{"", phrasing};

}  // namespace

const Element& find_element(std::string_view source, std::size_t begin, std::size_t end) {
  const uint64_t word = load_u64_at(source, begin) & make_low_mask(8 * (end - begin));
  // This also changes some bytes that are not upper-case letters, but none into a letter or a digit.
  const uint64_t lower = word | (word & text::broadcast_byte(0x40)) >> 1;
  const Element* element = kElementIndex.find(lower, [&](const Element& row) {
    return std::string_view(row.name).size() == end - begin &&
           has_literal_ignoring_case(source, begin, row.name);
  });
  return element != nullptr ? *element : kUnlistedElement;
}

namespace {

// Arrays rather than pointers, which every backend would have to relocate.
struct NamedReference {
  char name[33];  // ends in a semicolon, except for the legacy names
  std::array<char, 7> text;
  uint8_t size;
};

// Defines kNamedReferences and kWindows1252.
#include "character_references.inc"

constexpr NameTable kReferencesByName(kNamedReferences);
constexpr std::size_t kMaxNameWithoutSemicolon = 6;

constexpr bool is_hex_digit(char byte) {
  return is_ascii_digit(byte) || is_one_of(to_ascii_lower(byte), "abcdef");
}

std::optional<Reference> read_numeric_reference(std::string_view source, std::size_t offset, Syntax syntax) {
  const bool is_hex = to_ascii_lower(peek_byte(source, offset)) == 'x';
  offset += is_hex;
  const std::size_t end =
      is_hex ? skip_while(source, offset, is_hex_digit) : skip_while(source, offset, is_ascii_digit);
  const bool has_semicolon = peek_byte(source, end) == ';';
  if (end == offset) return std::nullopt;
  if (syntax == Syntax::markdown && (!has_semicolon || end - offset > (is_hex ? 6 : 7))) return std::nullopt;

  uint32_t code = 0;  // stays 0 on overflow
  std::from_chars(source.data() + offset, source.data() + end, code, is_hex ? 16 : 10);
  if (code == 0 || code > 0x10FFFF || U_IS_SURROGATE(code)) code = U'\uFFFD';
  if (code >= 0x80 && code < 0xA0 && syntax != Syntax::markdown) code = kWindows1252[code - 0x80];
  Reference reference{end + has_semicolon};
  text::append_char(reference, code);
  return reference;
}

std::optional<Reference> find_named_reference(std::string_view source, std::size_t offset, std::size_t size) {
  const NamedReference* row = kReferencesByName.find(
      load_u64_at(source, offset) & make_low_mask(8 * size),
      [&](const NamedReference& other) { return source.substr(offset, size) == other.name; });
  if (row == nullptr) return std::nullopt;
  return Reference{offset + size, row->text, row->size};
}

std::optional<Reference> read_named_reference(std::string_view source, std::size_t offset, Syntax syntax) {
  const std::size_t size =
      skip_name(source.substr(0, offset + sizeof NamedReference::name), offset, is_ascii_alphanumeric) -
      offset;
  if (peek_byte(source, offset + size) == ';') {
    if (const auto reference = find_named_reference(source, offset, size + 1)) return reference;
  }
  if (syntax == Syntax::markdown) return std::nullopt;
  for (std::size_t prefix = std::min(size, kMaxNameWithoutSemicolon); prefix > 1; --prefix) {
    if (const auto reference = find_named_reference(source, offset, prefix)) return reference;
  }
  return std::nullopt;
}

}  // namespace

void Reference::append(const char* source, std::size_t byte_count) {
  std::copy_n(source, byte_count, bytes.data() + size);
  size += byte_count;
}

std::optional<Reference> read_reference(std::string_view source, std::size_t offset, Syntax syntax) {
  return peek_byte(source, offset + 1) == '#' ? read_numeric_reference(source, offset + 2, syntax)
                                              : read_named_reference(source, offset + 1, syntax);
}

}  // namespace wordfilter::markup
