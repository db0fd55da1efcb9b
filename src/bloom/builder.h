// Sizes a filter and builds it from items. The result depends neither on their order nor on how the work was
// split.
//
//   Builder builder({.words = true});
//   for (std::string_view line : lines) builder.add(line);
//   String file = builder.build();
#pragma once

#include <array>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/containers.h"
#include "base/host.h"
#include "bloom/filter.h"

namespace wordfilter::bloom {

inline constexpr double kDefaultRate = 0.01;

// Throws Error unless 0 < fp_rate < 1.
void validate_fp_rate(double fp_rate);

// The smallest filter whose expected false-positive rate with `expected` items is at most `fp_rate`. The hash
// count depends only on the rate. Throws Error for invalid arguments, and above the size limit.
Shape compute_shape(int64_t expected, double fp_rate, bool words);

// A set of 64-bit hashes, with linear probing and multiply-shift hashing.
class HashSet {
 public:
  explicit HashSet(std::pmr::memory_resource* memory);

  std::size_t size() const { return used_count_ + (has_zero_ ? 1 : 0); }

  // Takes a batch, so that the cache misses overlap.
  void insert(std::span<const uint64_t> hashes);

  // Calls `visit` with batches of the hashes, in no particular order.
  template <class Visit>
  void for_each_batch(Visit visit) const {
    constexpr std::size_t kBatchSize = 256;
    uint64_t batch[kBatchSize] = {};
    if (has_zero_) visit(std::span<const uint64_t>(batch, 1));
    for (std::size_t begin = 0; begin < slots_.size(); begin += kBatchSize) {
      std::size_t count = 0;
      for (std::size_t slot = begin; slot < std::min(begin + kBatchSize, slots_.size()); ++slot) {
        batch[count] = slots_[slot];
        count += slots_[slot] != 0 ? 1 : 0;
      }
      visit(std::span<const uint64_t>(batch, count));
      poll_interrupts();
    }
  }

 private:
  std::size_t get_home_slot(uint64_t hash) const { return hash * multiplier_ >> shift_; }
  void insert_nonzero(uint64_t hash);
  void grow();

  std::pmr::vector<uint64_t> slots_;  // zero marks an empty slot
  // Random, so that neither adversarial items nor another set's iteration order cause clustering.
  uint64_t multiplier_;
  unsigned shift_ = 64;
  std::size_t used_count_ = 0;
  bool has_zero_ = false;
};

struct BuildOptions {
  double fp_rate = kDefaultRate;
  std::optional<int64_t> expected = std::nullopt;  // defaults to the number of distinct items
  bool words = false;

  bool operator==(const BuildOptions&) const = default;
};

class Builder {
 public:
  // Throws Error for invalid options. The builder owns no resource other than allocations from `memory`.
  explicit Builder(const BuildOptions& options, std::pmr::memory_resource* memory = host.memory);

  const BuildOptions& options() const { return options_; }

  // Throws Error unless these are the builder's options.
  void require_options(const BuildOptions& options) const;

  // An item for a word filter must be valid UTF-8, and is skipped if blank.
  void add(std::string_view item);

  // The filter of the items so far. `write` fills shape.file_size() bytes, given the result of
  // compute_final_shape().
  Shape compute_final_shape();
  void write(const Shape& shape, char* file);
  String build();

  // Serialises the state for a builder in another process to merge. The format is not stable.
  std::size_t get_partial_size();
  void write_partial(char* out);
  static BuildOptions parse_partial_options(std::string_view partial);
  void merge_partial(std::string_view partial);

 private:
  void add_hash(uint64_t hash);
  void flush();

  BuildOptions options_;
  // With an expected count, items go directly into `file_`. Otherwise their hashes are collected in
  // `distinct_`.
  Shape shape_;
  std::pmr::vector<char> file_;
  HashSet distinct_;
  // Hashes are stored in batches, so that the cache misses overlap.
  std::array<uint64_t, 64> pending_{};
  std::size_t pending_count_ = 0;
};

}  // namespace wordfilter::bloom
