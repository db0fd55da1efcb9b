// The built-in word lists, which the build compiles from data/ into read-only data of the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace wordfilter::match {

// Each subset has an image of its own, so that a call with the defaults pays nothing for the other entries.
enum class BuiltinLists : uint8_t {
  defaults,        // English, without the opt-in categories
  every_language,  // without the opt-in categories
  every_category,  // English only
  all,
};
inline constexpr std::size_t kBuiltinListsCount = 4;

// Returns the bytes of the subset's image for `profanity` mode.
std::string_view get_embedded_image(BuiltinLists lists);

// Returns all entries in the serialized form that tools/builtin_list.cpp describes.
std::string_view get_builtin_records();

// Returns the BuiltinAttributes::lemma_id of the inflections of `term`, in any letter case, or 0 if `term` is
// not a lemma.
uint32_t find_lemma_id(std::string_view term);

// Changes whenever the lemma IDs do. Images store those IDs, so their checksums include this value.
uint64_t get_builtin_fingerprint();

}  // namespace wordfilter::match
