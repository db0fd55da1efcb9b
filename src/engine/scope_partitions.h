// Keeps one tenant's entries from slowing down another tenant's scans, in `words` and `substring` mode.
//
// All scans use an image's common index, which finds a tenant's entry before the call's scope rejects it.
// Long entries, and many that match at one position (a, a a, a a a, ...), would make that work quadratic or
// worse. So each scope has a quota in the common index. Its other entries go into a partition: a separate
// index that only the calls with that scope scan. Most tenants stay within the quota, and need no partition.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/containers.h"
#include "dictionary/entry_store.h"
#include "engine/engine.h"

namespace wordfilter::match {

// The quota: of a scope's terms with one start hash, this many can be in the common index.
inline constexpr std::size_t kMaxCommonTermsPerStart = 4;
// In characters. A longer term of a tenant is always in a partition.
inline constexpr std::size_t kMaxCommonTermLength = 32;

// An engine's builder of one index: the common index or a partition.
class PartitionBuilder : public IndexBuilder {
 public:
  // Hashes the first word or characters of `term`, so that the terms that can match at one text position have
  // few distinct hashes. Returns nullopt if `term` can never match.
  virtual std::optional<uint32_t> hash_term_start(std::string_view term) = 0;
};

using PartitionBuilderFactory = std::unique_ptr<PartitionBuilder> (*)(const Settings&);

// Returns a builder that distributes entries by Entry::scope_hashes, and writes a PartitionedIndex.
std::unique_ptr<IndexBuilder> create_partitioned_builder(const Settings& settings,
                                                         PartitionBuilderFactory factory);

// The members are in section order.
struct PartitionedIndex {
  struct Partition {
    uint64_t scope_hash;
    uint64_t offset;  // in `partition_bytes`
    uint64_t size;
  };

  explicit PartitionedIndex(Index sections)
      : partitions(read_section<Partition>(sections)),
        partition_bytes(read_section<char>(sections)),
        partitioned_entries(sections),
        common_index(sections) {}

  std::span<const Partition> partitions;  // sorted by `scope_hash`
  std::span<const char> partition_bytes;
  EntryStore partitioned_entries;  // each one once, however many partitions hold it
  Index common_index;
};

// Lists the indexes that a call must scan: each layer's common index, then the partitions of the call's
// scope.
class IndexSelector {
 public:
  // Three layers, two of which can have partitions.
  static constexpr std::size_t kMaxIndexCount = 5;

  struct LayerIndex {
    Index index;
    uint8_t layer;  // for Match::layer
  };

  explicit IndexSelector(std::span<const Index> layers);

  // Returns whether indexes() changed.
  bool select_scope(const std::optional<std::string_view>& scope) {
    return has_partitions_ && select_partitions(scope);
  }
  std::span<const LayerIndex> indexes() const { return as_span(indexes_); }

 private:
  bool select_partitions(std::optional<std::string_view> scope);

  SmallVector<PartitionedIndex, 3> layers_;
  SmallVector<LayerIndex, kMaxIndexCount> indexes_;
  bool has_partitions_ = false;
};

}  // namespace wordfilter::match
