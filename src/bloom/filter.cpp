#include "bloom/filter.h"

#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cmath>
#include <cstring>
#include <format>
#include <string>

#include "base/bytes.h"
#include "base/error.h"
#include "base/host.h"

namespace wordfilter::bloom {
namespace {

constexpr std::string_view kMagic = "CCBF";
constexpr std::size_t kVersionOffset = 4;
constexpr std::size_t kHashesOffset = 6;
constexpr std::size_t kBitsOffset = 8;

constexpr uint16_t kForeignVersion = 1;
constexpr uint16_t kExactVersion = 0x5701;
constexpr uint16_t kWordsVersion = 0x5702;

[[noreturn]] void throw_format_error(const std::string& cause, const std::string& detail,
                                     const std::string& hint = {}) {
  throw Error(ErrorKind::invalid_format, "invalid Bloom filter: " + cause, detail, hint);
}

[[noreturn]] void throw_version_error(unsigned version) {
  if (version == kForeignVersion) {
    throw_format_error(
        "version 1 was written by another program",
        "Each program that writes version 1 has hashes of its own, so lookups would miss items.",
        "Rebuild the filter from its items with bloom_agg, bloom_words_agg or \"wordfilter spell --build\".");
  }
  throw_format_error(std::format("unknown version {}", version),
                     "The known versions are 22273 (0x5701, exact) and 22274 (0x5702, words).",
                     "Rebuild the filter from its items, or upgrade wordfilter.");
}

// A copy of a block can't alias another, which lets the compiler vectorise.
using Block = std::array<uint64_t, kBlockSize / sizeof(uint64_t)>;

Shape read_shape(std::span<char> file) { return FilterView({file.data(), file.size()}).shape(); }

void require_same_shape(const Shape& left, const Shape& right) {
  const auto throw_mismatch_error = [](const std::string& operands, const std::string& detail) {
    throw Error(ErrorKind::invalid_parameter, "cannot unite " + operands, detail,
                "Build both with the same function, expected count and false-positive rate.");
  };
  const auto format_counts = [](uint32_t left_count, uint32_t right_count, const char* unit) {
    return std::format("One has {} {} and the other {}.", left_count, unit, right_count);
  };
  if (left.words != right.words) throw_mismatch_error("a word filter and an exact filter", "");
  const std::string detail =
      left.hash_count != right.hash_count ? format_counts(left.hash_count, right.hash_count, "hashes") : "";
  if (left.block_count != right.block_count) {
    throw_mismatch_error(
        "Bloom filters with different bit counts",
        format_counts(left.bit_count(), right.bit_count(), "bits") + (detail.empty() ? "" : "  " + detail));
  }
  if (!detail.empty()) throw_mismatch_error("Bloom filters with different hash counts", detail);
}

}  // namespace

Shape parse_header(std::string_view prefix, std::size_t file_size) {
  if (!kMagic.starts_with(prefix.substr(0, kMagic.size()))) {
    throw_format_error("wrong magic number", "A filter starts with the bytes \"CCBF\".");
  }
  if (prefix.size() < kHeaderSize) {
    throw_format_error("wrong length",
                       std::format("The header alone takes 12 bytes, but the length is {}.", file_size));
  }
  const auto* header = reinterpret_cast<const unsigned char*>(prefix.data());
  const unsigned version = boost::endian::load_big_u16(header + kVersionOffset);
  const unsigned hash_count = boost::endian::load_big_u16(header + kHashesOffset);
  const uint32_t bit_count = boost::endian::load_big_u32(header + kBitsOffset);

  if (version != kExactVersion && version != kWordsVersion) throw_version_error(version);
  if (hash_count == 0 || hash_count > kMaxHashCount) {
    throw_format_error(std::format("hash count is {}", hash_count),
                       std::format("It must be between 1 and {}.", kMaxHashCount));
  }
  if (bit_count > kMaxBlockCount * kBlockBits) {
    throw Error(ErrorKind::limit_exceeded, "Bloom filter is larger than the limit of 256 MiB",
                std::format("Its header gives {} bits.", bit_count));
  }
  if (bit_count == 0 || bit_count % kBlockBits != 0) {
    throw_format_error(std::format("bit count is {}", bit_count), "It must be a positive multiple of 512.");
  }
  const Shape shape{
      .block_count = bit_count / kBlockBits, .hash_count = hash_count, .words = version == kWordsVersion};
  if (file_size != shape.file_size()) {
    throw_format_error("wrong length",
                       std::format("A filter of {} bits takes {} bytes, but the length is {}.", bit_count,
                                   shape.file_size(), file_size));
  }
  return shape;
}

void write_empty_filter(const Shape& shape, char* file) {
  auto* header = reinterpret_cast<unsigned char*>(file);
  kMagic.copy(file, kMagic.size());
  boost::endian::store_big_u16(header + kVersionOffset, shape.words ? kWordsVersion : kExactVersion);
  boost::endian::store_big_u16(header + kHashesOffset, shape.hash_count);
  boost::endian::store_big_u32(header + kBitsOffset, shape.bit_count());
  std::memset(file + kHeaderSize, 0, shape.file_size() - kHeaderSize);
}

bool FilterView::contains(std::string_view item) const {
  const std::optional<uint64_t> hash = hash_item(item, shape_.words);
  return !hash || block_contains(&file_[shape_.get_block_offset(*hash)], *hash, shape_.hash_count);
}

Estimates FilterView::estimate() const {
  std::array<uint32_t, kBlockBits + 1> popcount_histogram{};
  for (std::size_t index = 0; index < shape_.block_count; poll_interrupts(index++)) {
    int popcount = 0;
    for (const uint64_t bits : load<Block>(&file_[kHeaderSize + index * kBlockSize]))
      popcount += std::popcount(bits);
    ++popcount_histogram[popcount];
  }
  double set_bits = 0;
  double fp_rate = 0;
  for (unsigned popcount = 1; popcount <= kBlockBits; ++popcount) {
    if (popcount_histogram[popcount] == 0) continue;
    const double blocks = popcount_histogram[popcount];
    set_bits += blocks * popcount;
    fp_rate +=
        blocks * std::pow(static_cast<double>(popcount) / kBlockBits, shape_.hash_count) / shape_.block_count;
  }
  // The probability that one item sets a given bit. Half a bit is left unset to keep the estimate finite.
  const double bit_probability = (1 - std::pow(1 - 1.0 / kBlockBits, shape_.hash_count)) / shape_.block_count;
  const double fill_ratio = std::min(set_bits, shape_.bit_count() - 0.5) / shape_.bit_count();
  return {.items = std::llround(std::log1p(-fill_ratio) / std::log1p(-bit_probability)), .fp_rate = fp_rate};
}

void add_item(std::span<char> file, std::string_view item) {
  const Shape shape = read_shape(file);
  if (const std::optional<uint64_t> hash = hash_item(item, shape.words)) {
    add_to_block(&file[shape.get_block_offset(*hash)], *hash, shape.hash_count);
  }
}

void add_filter(std::span<char> file, const FilterView& other) {
  require_same_shape(read_shape(file), other.shape());
  for (std::size_t index = 0; index < other.shape().block_count; poll_interrupts(index++)) {
    const std::size_t offset = kHeaderSize + index * kBlockSize;
    auto block = load<Block>(&file[offset]);
    const auto added = load<Block>(&other.file()[offset]);
    for (std::size_t word_index = 0; word_index < block.size(); ++word_index)
      block[word_index] |= added[word_index];
    store(&file[offset], block);
  }
}

}  // namespace wordfilter::bloom
