#include "bloom/builder.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>
#include <random>
#include <utility>

#include "base/bytes.h"
#include "base/error.h"

namespace wordfilter::bloom {
namespace {

constexpr std::size_t kMinSlotCount = 32;
// Smaller tables grow fourfold: rehashing costs more than the unused capacity does.
constexpr std::size_t kLargeSlotCount = std::size_t{1} << 21;

uint64_t generate_odd_number() {
  thread_local std::mt19937_64 generator{std::random_device{}()};
  return generator() | 1;
}

// A self-sizing builder checks the size limit after each this many distinct items, so that it fails early.
constexpr std::size_t kSizeCheckInterval = std::size_t{1} << 20;

// A partial result is this header, followed by the filter if there is an expected count, or else by the
// hashes.
struct PartialHeader {
  double fp_rate;
  int64_t expected;  // 0 for none
  uint64_t words;
};

[[noreturn]] void throw_invalid_partial() {
  throw Error(ErrorKind::invalid_format, "invalid state of a Bloom filter aggregate");
}

void add_hashes(const Shape shape, char* file, std::span<const uint64_t> hashes) {
  for (const uint64_t hash : hashes) {
    // The header shifts most blocks across two cache lines.
    __builtin_prefetch(file + shape.get_block_offset(hash), 1);
    __builtin_prefetch(file + shape.get_block_offset(hash) + kBlockSize - 1, 1);
  }
  for (const uint64_t hash : hashes)
    add_to_block(file + shape.get_block_offset(hash), hash, shape.hash_count);
}

}  // namespace

HashSet::HashSet(std::pmr::memory_resource* memory) : slots_(memory), multiplier_(generate_odd_number()) {}

void HashSet::insert(std::span<const uint64_t> hashes) {
  while (4 * (used_count_ + hashes.size()) > 3 * slots_.size()) grow();
  for (const uint64_t hash : hashes) __builtin_prefetch(&slots_[get_home_slot(hash)], 1);
  for (const uint64_t hash : hashes) {
    if (hash == 0) {
      has_zero_ = true;
    } else {
      insert_nonzero(hash);
    }
  }
}

inline void HashSet::insert_nonzero(uint64_t hash) {
  assert(hash != 0 && used_count_ < slots_.size());
  std::size_t slot = get_home_slot(hash);
  while (slots_[slot] != 0 && slots_[slot] != hash) slot = (slot + 1) & (slots_.size() - 1);
  used_count_ += slots_[slot] == 0 ? 1 : 0;
  slots_[slot] = hash;
}

void HashSet::grow() {
  HashSet larger(slots_.get_allocator().resource());
  const std::size_t count =
      std::max(kMinSlotCount, slots_.size() * (slots_.size() < kLargeSlotCount ? 4 : 2));
  larger.slots_.reserve(count);
  for (; larger.slots_.size() < count; poll_interrupts())
    larger.slots_.resize(std::min(count, larger.slots_.size() + kBytesBetweenPolls / sizeof(uint64_t)));
  // The same multiplier preserves the slot order, so both tables are accessed sequentially.
  larger.multiplier_ = multiplier_;
  larger.shift_ = 64 - std::countr_zero(larger.slots_.size());
  larger.has_zero_ = std::exchange(has_zero_, false);
  for_each_batch([&](std::span<const uint64_t> hashes) {
    for (const uint64_t hash : hashes) larger.insert_nonzero(hash);
  });
  *this = std::move(larger);
}

Builder::Builder(const BuildOptions& options, std::pmr::memory_resource* memory)
    : options_(options), file_(memory), distinct_(memory) {
  validate_fp_rate(options.fp_rate);
  if (!options.expected) return;
  shape_ = compute_shape(*options.expected, options.fp_rate, options.words);
  file_.resize(shape_.file_size());
  write_empty_filter(shape_, file_.data());
}

void Builder::require_options(const BuildOptions& options) const {
  if (options == options_) return;
  throw Error(ErrorKind::invalid_parameter,
              "false-positive rate and expected count must be the same for all items of a Bloom filter");
}

void Builder::add(std::string_view item) {
  if (const std::optional<uint64_t> hash = hash_item(item, options_.words)) add_hash(*hash);
}

void Builder::add_hash(uint64_t hash) {
  pending_[pending_count_++] = hash;
  if (pending_count_ == pending_.size()) flush();
}

void Builder::flush() {
  const std::span<const uint64_t> hashes(pending_.data(), std::exchange(pending_count_, 0));
  if (options_.expected) {
    add_hashes(shape_, file_.data(), hashes);
    return;
  }
  const std::size_t previous_size = distinct_.size();
  distinct_.insert(hashes);
  if (distinct_.size() / kSizeCheckInterval != previous_size / kSizeCheckInterval) {
    compute_shape(static_cast<int64_t>(distinct_.size()), options_.fp_rate, options_.words);
  }
}

Shape Builder::compute_final_shape() {
  flush();
  if (options_.expected) return shape_;
  return compute_shape(std::max<int64_t>(static_cast<int64_t>(distinct_.size()), 1), options_.fp_rate,
                       options_.words);
}

void Builder::write(const Shape& shape, char* file) {
  if (options_.expected) {
    std::ranges::copy(file_, file);
    return;
  }
  write_empty_filter(shape, file);
  distinct_.for_each_batch([&](std::span<const uint64_t> hashes) { add_hashes(shape, file, hashes); });
}

String Builder::build() {
  const Shape final_shape = compute_final_shape();
  String bytes(final_shape.file_size(), '\0');
  write(final_shape, bytes.data());
  return bytes;
}

std::size_t Builder::get_partial_size() {
  flush();
  return sizeof(PartialHeader) + file_.size() + distinct_.size() * sizeof(uint64_t);
}

void Builder::write_partial(char* out) {
  flush();
  store(out, PartialHeader{options_.fp_rate, options_.expected.value_or(0), options_.words ? 1U : 0U});
  out = std::ranges::copy(file_, out + sizeof(PartialHeader)).out;
  distinct_.for_each_batch([&](std::span<const uint64_t> hashes) {
    std::memcpy(out, hashes.data(), hashes.size_bytes());
    out += hashes.size_bytes();
  });
}

BuildOptions Builder::parse_partial_options(std::string_view partial) {
  if (partial.size() < sizeof(PartialHeader)) throw_invalid_partial();
  const auto header = load<PartialHeader>(partial.data());
  return {.fp_rate = header.fp_rate,
          .expected = header.expected == 0 ? std::nullopt : std::optional(header.expected),
          .words = header.words != 0};
}

void Builder::merge_partial(std::string_view partial) {
  require_options(parse_partial_options(partial));
  partial.remove_prefix(sizeof(PartialHeader));
  if (options_.expected) {
    add_filter(file_, FilterView(partial));
    return;
  }
  if (partial.size() % sizeof(uint64_t) != 0) throw_invalid_partial();
  for (std::size_t index = 0; index < partial.size() / sizeof(uint64_t); poll_interrupts(index++)) {
    add_hash(load<uint64_t>(&partial[index * sizeof(uint64_t)]));
  }
}

}  // namespace wordfilter::bloom
