// A perfect hash function: maps each of a known set of hashes to a distinct slot, so that a lookup never
// probes.
//
// The hashes are distributed into small buckets. For each bucket, largest first, the builder tries one
// `pilot` value after another until all of the bucket's hashes map to free slots (PTHash, by Pibiri and
// Trani).
#pragma once

#include <cstdint>
#include <span>

#include "base/containers.h"
#include "index/bloom_prefilter.h"

namespace wordfilter::match {

struct PerfectHash {
  static uint32_t get_slot_count(std::size_t hash_count) { return hash_count + hash_count / 4 + 1; }

  // Returns a pilot for each bucket, or an empty vector on failure, as when two hashes are equal.
  static Vector<uint16_t> choose_pilots(std::span<const uint64_t> hashes);

  static uint32_t get_bucket(uint64_t hash, std::size_t bucket_count) {
    return reduce_hash(hash >> 32, bucket_count);
  }
  static uint32_t get_slot(uint64_t hash, uint16_t pilot, uint32_t slot_count) {
    return reduce_hash((hash ^ pilot * 0x9E3779B97F4A7C15) * 0xA0761D6478BD642F >> 32, slot_count);
  }

  // A hash outside the set maps to an arbitrary slot.
  uint32_t operator[](uint64_t hash) const {
    return get_slot(hash, pilots[get_bucket(hash, pilots.size())], slot_count);
  }

  std::span<const uint16_t> pilots;
  uint32_t slot_count;
};

}  // namespace wordfilter::match
