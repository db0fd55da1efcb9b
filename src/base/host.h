// The two services that the core needs from the program that embeds it: memory and interrupt checks.
// In a backend they are a memory context and CHECK_FOR_INTERRUPTS (see pg/module.cpp).
#pragma once

#include <cstddef>
#include <memory_resource>

namespace wordfilter {

struct Host {
  // Returns memory aligned to at least 8 bytes, or throws.
  std::pmr::memory_resource* memory = std::pmr::new_delete_resource();
  // Throws if the current operation is canceled.
  void (*poll)() = [] {};
};

inline Host host;

// Long loops must call this at least every few milliseconds.
inline void poll_interrupts() { host.poll(); }

// Polls on every 4,096th `iteration` of a loop whose body is too short to poll each time.
inline void poll_interrupts(std::size_t iteration) {
  if (iteration % 4096 == 4095) poll_interrupts();
}

// The chunk size of bulk operations, such as copies.
inline constexpr std::size_t kBytesBetweenPolls = 1 << 20;

}  // namespace wordfilter
