#include "api/find.h"

#include <algorithm>

#include "base/interruptible.h"

namespace wordfilter::api {

bool KeyOrder::operator()(EntryRef left, EntryRef right) const {
  const auto left_key = left.key();
  const auto right_key = right.key();
  if (left_key == right_key) return left.term() < right.term();
  return left_key && (!right_key || dictionary.compare_keys(*left_key, *right_key) < 0);
}

std::span<const EntryRef> EntrySorter::sort_entries(std::span<const EntryRef> entries) {
  Vector<EntryRef>& sorted = cache_[entries.data()];
  if (sorted.empty()) {
    // The matcher has removed the keys with equal bytes, but not 1.00 beside 1.0.
    const auto have_equal_keys = [&](EntryRef left, EntryRef right) {
      const auto left_key = left.key();
      const auto right_key = right.key();
      return left_key && right_key && left_key != right_key &&
             dictionary_.compare_keys(*left_key, *right_key) == 0;
    };
    sorted.assign(entries.begin(), entries.end());
    sort_interruptible(sorted, KeyOrder{dictionary_});
    sorted.erase(std::unique(sorted.begin(), sorted.end(), have_equal_keys), sorted.end());
  }
  return as_span(sorted);
}

void sort_distinct_keys(IntegerKeys& keys) {
  sort_interruptible(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  poll_interrupts();
}

}  // namespace wordfilter::api
