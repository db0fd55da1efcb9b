// A blocked Bloom filter, stored as a CCBF file (docs/ccbf.md). An item's 64-bit hash selects one 512-bit
// block and seeds the positions within it, so a lookup is one read from memory or from disk. There are no
// false negatives. Stored filters depend on every constant here.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace wordfilter::bloom {

inline constexpr std::size_t kHeaderSize = 12;
inline constexpr uint32_t kBlockBits = 512;
inline constexpr std::size_t kBlockSize = kBlockBits / 8;
// 256 MiB of bits. The hex form is twice as long, and must stay under PostgreSQL's 1 GB limit.
inline constexpr uint32_t kMaxBlockCount = uint32_t{1} << 22;
inline constexpr unsigned kMaxHashCount = 64;

// The fields of the header.
struct Shape {
  uint32_t block_count = 1;
  unsigned hash_count = 1;
  bool words = false;  // whether items are normalised; see hash_item

  uint32_t bit_count() const { return block_count * kBlockBits; }
  std::size_t file_size() const { return kHeaderSize + block_count * kBlockSize; }

  // The file offset of the block that holds the hash's bits.
  std::size_t get_block_offset(uint64_t hash) const {
    return kHeaderSize + ((hash >> 32) * block_count >> 32) * kBlockSize;
  }
};

// Validates a file from its size and `prefix`: its first kHeaderSize bytes, or all if it is shorter. Throws
// Error. Any bits may follow a valid header.
Shape parse_header(std::string_view prefix, std::size_t file_size);

// Fills shape.file_size() bytes with an empty filter.
void write_empty_filter(const Shape& shape, char* file);

// Calls `visit` with `count` bit positions within a block. Each output of SplitMix64 supplies seven.
template <class Visit>
void for_each_position(uint64_t hash, unsigned count, Visit visit) {
  constexpr unsigned kPositionsPerOutput = 7;
  for (unsigned visited_count = 0; visited_count < count; visited_count += kPositionsPerOutput) {
    hash += 0x9E3779B97F4A7C15;
    uint64_t output = (hash ^ hash >> 30) * 0xBF58476D1CE4E5B9;
    output = (output ^ output >> 27) * 0x94D049BB133111EB;
    output ^= output >> 31;
    for (unsigned remaining = std::min(kPositionsPerOutput, count - visited_count); remaining > 0;
         --remaining, output /= kBlockBits) {
      visit(static_cast<unsigned>(output % kBlockBits));
    }
  }
}

inline void add_to_block(char* block, uint64_t hash, unsigned hash_count) {
  auto* bytes = reinterpret_cast<unsigned char*>(block);
  for_each_position(hash, hash_count,
                    [bytes](unsigned position) { bytes[position / 8] |= 1U << position % 8; });
}

// There is no early exit: a branch on a random bit costs more than the remaining tests.
inline bool block_contains(const char* block, uint64_t hash, unsigned hash_count) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(block);
  unsigned all_set = 1;
  for_each_position(hash, hash_count,
                    [&](unsigned position) { all_set &= bytes[position / 8] >> position % 8; });
  return all_set != 0;
}

// The characters that a word filter normalises to U+0027.
inline constexpr std::u32string_view kApostrophes = U"'\u2018\u2019\u02BC\uFF07";

// With `words`, the item must be valid UTF-8, and is trimmed, normalised and case-folded first. A blank word
// has no hash: it sets no bits, so every word filter contains it.
std::optional<uint64_t> hash_item(std::string_view item, bool words);

struct Estimates {
  int64_t items;   // distinct items; an underestimate once every bit is set
  double fp_rate;  // the probability that an item that was never added is found
};

// A read-only view of a file, which must outlive it.
class FilterView {
 public:
  // Throws Error unless the bytes are a valid filter.
  explicit FilterView(std::string_view file) : file_(file), shape_(parse_header(file, file.size())) {}

  std::string_view file() const { return file_; }
  const Shape& shape() const { return shape_; }

  // An item for a word filter must be valid UTF-8.
  bool contains(std::string_view item) const;

  Estimates estimate() const;

 private:
  std::string_view file_;
  Shape shape_;
};

// Both modify `file` in place. They throw Error if it is invalid, or if its shape differs from `other`'s.
void add_item(std::span<char> file, std::string_view item);
void add_filter(std::span<char> file, const FilterView& other);

}  // namespace wordfilter::bloom
