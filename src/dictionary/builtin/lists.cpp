#include "dictionary/builtin/lists.h"

#include <algorithm>
#include <utility>

#include "text/word_table.h"

// Defined in embedded.S.
#pragma GCC visibility push(hidden)
extern "C" {
extern const char wordfilter_default_lists[], wordfilter_default_lists_end[];
extern const char wordfilter_language_lists[], wordfilter_language_lists_end[];
extern const char wordfilter_category_lists[], wordfilter_category_lists_end[];
extern const char wordfilter_all_lists[], wordfilter_all_lists_end[];
}
#pragma GCC visibility pop

namespace wordfilter::match {
namespace {

// kHeadHashes is sorted, and kHeadFamilies is parallel to it.
#include "builtin_list.inc"

}  // namespace

std::string_view get_embedded_image(BuiltinLists lists) {
  switch (lists) {
    case BuiltinLists::defaults:
      return {wordfilter_default_lists, wordfilter_default_lists_end};
    case BuiltinLists::every_language:
      return {wordfilter_language_lists, wordfilter_language_lists_end};
    case BuiltinLists::every_category:
      return {wordfilter_category_lists, wordfilter_category_lists_end};
    case BuiltinLists::all:
      return {wordfilter_all_lists, wordfilter_all_lists_end};
  }
  std::unreachable();
}

std::string_view get_builtin_records() { return {kRecords, sizeof kRecords - 1}; }

uint32_t find_lemma_id(std::string_view term) {
  const uint64_t hash = text::WordHash(term).value();
  const uint64_t* found = std::ranges::lower_bound(kHeadHashes, hash);
  return found != std::end(kHeadHashes) && *found == hash ? kHeadFamilies[found - kHeadHashes] : 0;
}

uint64_t get_builtin_fingerprint() { return kFingerprint; }

}  // namespace wordfilter::match
