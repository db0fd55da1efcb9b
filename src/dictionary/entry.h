// An entry (one term of a dictionary, with its row's attributes) and its packed form in an image.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/containers.h"
#include "base/error.h"
#include "dictionary/builtin/attributes.h"

namespace wordfilter::match {

inline constexpr int kMildSeverity = 1;
inline constexpr int kDefaultSeverity = 2;
inline constexpr int kSevereSeverity = 3;

// In characters, after trimming. It bounds the work for each position of a text, also for the tenants that
// don't see the entry.
inline constexpr std::size_t kMaxEntryLength = 1000;

struct Entry {
  std::string_view term;
  std::optional<std::string_view> key = {};  // opaque bytes; equal keys must have equal bytes
  std::optional<std::string_view> category = {};
  int severity = kDefaultSeverity;
  bool allow = false;
  bool builtin = false;
  std::optional<std::string_view> scope = {};  // the tenant, as opaque bytes; absent in a shared entry
  BuiltinAttributes attributes = {};           // only if `builtin`
  bool is_group_ref = false;                   // `key` locates a posting list; see posting_lists.h
  // Of a group reference: the distinct scope hashes of its rows, in ascending order. They are not packed.
  std::span<const uint32_t> scope_hashes = {};
};

inline Error make_dictionary_too_large_error() {
  return {ErrorKind::limit_exceeded, "dictionary is too large",
          "Its terms, keys and categories take more than 2 GB.", "Split it into several dictionaries."};
}

// Points to a packed entry, whose strings are counted (base/bytes.h):
//
//   flags  term  [attributes]  [key]  [category]  [extension flags, and one string for each set bit]
//
// The first byte has all that a scan tests. Any further field takes a bit of the extension flags.
class EntryRef {
 public:
  EntryRef() = default;
  explicit EntryRef(const char* packed) : packed_(packed) {}

  static std::size_t get_max_packed_size(const Entry& entry) {
    return 2 + 4 * kMaxVarintSize + entry.term.size() + entry.key.value_or("").size() +
           entry.category.value_or("").size() + entry.scope.value_or("").size() + sizeof(BuiltinAttributes);
  }

  // Writes at most get_max_packed_size(entry) bytes to `out`, and returns their end.
  static char* pack(const Entry& entry, char* out) {
    const int extensions = entry.scope ? kScopeExtension : 0;
    *out++ = static_cast<char>(entry.severity | (entry.allow ? kAllow : 0) | (entry.builtin ? kBuiltin : 0) |
                               (entry.key ? kHasKey : 0) | (entry.category ? kHasCategory : 0) |
                               (extensions != 0 ? kHasExtensions : 0) | (entry.is_group_ref ? kGroupRef : 0));
    out = write_counted(out, entry.term);
    if (entry.builtin) store(std::exchange(out, out + sizeof(BuiltinAttributes)), entry.attributes);
    if (entry.key) out = write_counted(out, *entry.key);
    if (entry.category) out = write_counted(out, *entry.category);
    if (extensions != 0) *out++ = static_cast<char>(extensions);
    if (entry.scope) out = write_counted(out, *entry.scope);
    return out;
  }

  // Packs `entry` at the end of `buffer`, and returns its offset.
  static std::size_t append(Vector<char>& buffer, const Entry& entry) {
    const std::size_t offset = buffer.size();
    buffer.resize(offset + get_max_packed_size(entry), uninitialized);
    buffer.resize(pack(entry, &buffer[offset]) - buffer.data());
    return offset;
  }

  int severity() const { return *packed_ & kSeverityMask; }
  bool allow() const { return has_flag(kAllow); }
  bool builtin() const { return has_flag(kBuiltin); }
  bool is_group_ref() const { return has_flag(kGroupRef); }
  // Whether the entry is a single row of a user's table, and not an `allow` row.
  bool is_simple_row() const { return !has_flag(kAllow | kBuiltin | kGroupRef); }

  std::string_view term() const { return read_string(packed_ + 1); }
  std::optional<std::string_view> key() const {
    if (!has_flag(kHasKey)) return std::nullopt;
    return read_string(attributes_end());
  }
  std::optional<std::string_view> category() const {
    if (!has_flag(kHasCategory)) return std::nullopt;
    return read_string(key_end());
  }
  std::optional<std::string_view> scope() const { return find_extension(kScopeExtension); }
  BuiltinAttributes attributes() const {
    return builtin() ? load<BuiltinAttributes>(term().end()) : BuiltinAttributes{};
  }

  Entry unpack() const {
    return {term(), key(), category(), severity(), allow(), builtin(), scope(), attributes(), is_group_ref()};
  }

  const char* begin() const { return packed_; }
  const char* end() const {
    const char* const extensions = category_end();
    return has_flag(kHasExtensions) ? skip_extensions(extensions, UINT8_MAX) : extensions;
  }

  friend bool operator==(EntryRef, EntryRef) = default;

 private:
  static constexpr int kSeverityMask = 3, kAllow = 4, kBuiltin = 8, kHasKey = 16, kHasCategory = 32,
                       kHasExtensions = 64, kGroupRef = 128;
  static constexpr uint8_t kScopeExtension = 1;

  static std::string_view read_string(const char* in) { return read_counted(in); }

  // `extensions` points to the extension flags. Returns the end of the strings of the bits in `mask`.
  static const char* skip_extensions(const char* extensions, uint8_t mask) {
    int count = std::popcount<uint8_t>(*extensions++ & mask);
    for (; count > 0; --count) read_counted(extensions);
    return extensions;
  }

  std::optional<std::string_view> find_extension(uint8_t bit) const {
    if (!has_flag(kHasExtensions)) return std::nullopt;
    const char* const extensions = category_end();
    if ((*extensions & bit) == 0) return std::nullopt;
    return read_string(skip_extensions(extensions, bit - 1));
  }

  bool has_flag(int flag) const { return (*packed_ & flag) != 0; }
  const char* skip_string(const char* in, int flag) const {
    return has_flag(flag) ? read_counted(in).end() : in;
  }
  const char* attributes_end() const { return term().end() + (builtin() ? sizeof(BuiltinAttributes) : 0); }
  const char* key_end() const { return skip_string(attributes_end(), kHasKey); }
  const char* category_end() const { return skip_string(key_end(), kHasCategory); }

  const char* packed_;
};

}  // namespace wordfilter::match
