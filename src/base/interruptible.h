// Standard algorithms that poll for interrupts, for inputs of unbounded size.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <string_view>

#include "base/host.h"

namespace wordfilter {

// Calls `visit(chunk)` for consecutive chunks of `bytes`. A chunk boundary may split a UTF-8 sequence.
template <class Visit>
void for_each_chunk(std::string_view bytes, Visit visit) {
  for (; bytes.size() > kBytesBetweenPolls; bytes.remove_prefix(kBytesBetweenPolls)) {
    visit(bytes.substr(0, kBytesBetweenPolls));
    poll_interrupts();
  }
  visit(bytes);
}

// Copies `bytes` to `out`. Returns `bytes.size()`.
inline std::size_t copy_interruptible(std::string_view bytes, char* out) {
  for_each_chunk(bytes, [&](std::string_view chunk) { out += chunk.copy(out, chunk.size()); });
  return bytes.size();
}

template <class Predicate>
bool all_of_interruptible(std::string_view bytes, Predicate predicate) {
  bool all = true;
  for_each_chunk(bytes, [&](std::string_view chunk) { all = all && std::ranges::all_of(chunk, predicate); });
  return all;
}

// After an interrupt, the contents of `elements` are unspecified.
template <class Elements, class Less = std::less<>>
void sort_interruptible(Elements&& elements, Less less = {}) {
  constexpr std::size_t kMaxSizeWithoutPolls = 1024;
  if (elements.size() <= kMaxSizeWithoutPolls) return std::sort(elements.begin(), elements.end(), less);
  std::size_t comparison_count = 0;
  std::sort(elements.begin(), elements.end(), [&](const auto& left, const auto& right) {
    poll_interrupts(comparison_count++);
    return less(left, right);
  });
}

}  // namespace wordfilter
