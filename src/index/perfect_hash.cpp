#include "index/perfect_hash.h"

#include <algorithm>
#include <numeric>

namespace wordfilter::match {
namespace {

class SlotAllocator {
 public:
  explicit SlotAllocator(uint32_t count) : is_used_(count) {}

  // Allocates all of a bucket's slots, or none.
  bool try_allocate(std::span<const uint64_t> bucket, uint16_t pilot) {
    const auto get_slot = [&](uint64_t hash) { return PerfectHash::get_slot(hash, pilot, is_used_.size()); };
    std::size_t count = 0;
    while (count < bucket.size() && !std::exchange(is_used_[get_slot(bucket[count])], true)) ++count;
    if (count == bucket.size()) return true;
    for (const uint64_t hash : bucket.first(count)) is_used_[get_slot(hash)] = false;
    return false;
  }

 private:
  Vector<bool> is_used_;
};

}  // namespace

Vector<uint16_t> PerfectHash::choose_pilots(std::span<const uint64_t> hashes) {
  constexpr std::size_t kMeanBucketSize = 3, kMaxBucketSize = 32;
  Vector<uint16_t> pilots(hashes.size() / kMeanBucketSize + 1);

  // Counting sort by bucket. Afterwards `begins` holds each bucket's start in `sorted`.
  Vector<uint32_t> begins(pilots.size() + 1);
  for (const uint64_t& hash : hashes) {
    poll_interrupts(&hash - hashes.data());
    ++begins[get_bucket(hash, pilots.size())];
  }
  const uint32_t max_size = *std::ranges::max_element(begins);
  if (max_size > kMaxBucketSize) return {};
  std::partial_sum(begins.begin(), begins.end(), begins.begin());
  Vector<uint64_t> sorted(hashes.size(), uninitialized);
  for (const uint64_t& hash : hashes) {
    poll_interrupts(&hash - hashes.data());
    sorted[--begins[get_bucket(hash, pilots.size())]] = hash;
  }

  SlotAllocator slots(get_slot_count(hashes.size()));
  for (uint32_t size = max_size; size > 0; --size) {
    for (std::size_t bucket = 0; bucket < pilots.size(); ++bucket) {
      poll_interrupts(bucket);
      if (begins[bucket + 1] - begins[bucket] != size) continue;
      while (!slots.try_allocate({&sorted[begins[bucket]], size}, pilots[bucket])) {
        if (++pilots[bucket] == 0) return {};
      }
    }
  }
  return pilots;
}

}  // namespace wordfilter::match
