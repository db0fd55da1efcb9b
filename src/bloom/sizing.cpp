// Chooses a filter's block count and hash count.
//
// The classic formula undersizes a blocked filter, because the most loaded blocks give most of the false
// positives. So the rate is computed exactly, in two stages:
//
//  1. the rate of one block that holds i items, as a Markov chain over a lookup's count of unset bits;
//  2. its mean over the binomial distribution of i.
//
// Both add up positive terms only, so tiny rates keep their precision.
#include <array>
#include <charconv>
#include <cmath>
#include <format>

#include "base/containers.h"
#include "base/error.h"
#include "bloom/builder.h"

namespace wordfilter::bloom {
namespace {

// Two items with one 64-bit hash are indistinguishable, whatever the filter's size.
constexpr double kCollisionRate = 0x1p-64;
// Far enough into the tails of the distribution to change no rate above kCollisionRate.
constexpr double kNegligibleWeight = 1e-25;

class RateModel {
 public:
  explicit RateModel(unsigned hash_count) : hash_count_(hash_count) {
    // A lookup's positions may coincide.
    unset_[0] = 1;
    for (unsigned drawn = 1; drawn <= hash_count; ++drawn) {
      for (unsigned count = drawn; count > 0; --count) {
        unset_[count] =
            unset_[count] * get_bit_fraction(count) + unset_[count - 1] * (1 - get_bit_fraction(count - 1));
      }
      unset_[0] = 0;
    }
  }

  // The minimum block count that meets `fp_rate`, or kMaxBlockCount + 1.
  uint32_t find_min_block_count(uint64_t item_count, double fp_rate) {
    // An unblocked filter is smaller, so its size is a lower bound for the search.
    const double classic_bits =
        -static_cast<double>(item_count) * hash_count_ / std::log1p(-std::pow(fp_rate, 1.0 / hash_count_));
    if (classic_bits / kBlockBits > kMaxBlockCount) return kMaxBlockCount + 1;
    auto low = static_cast<uint32_t>(0.9 * classic_bits / kBlockBits);
    uint32_t high = kMaxBlockCount + 1;
    while (high - low > 1) {
      const uint32_t block_count = std::min(2 * low + 1, low + (high - low) / 2);
      (compute_filter_rate(item_count, block_count) <= fp_rate ? high : low) = block_count;
    }
    return high;
  }

 private:
  static double get_bit_fraction(unsigned bits) { return static_cast<double>(bits) / kBlockBits; }

  double compute_block_rate(uint64_t item_count) {
    while (block_rates_.size() <= item_count) {
      block_rates_.push_back(unset_[0]);
      for (unsigned bit = 0; bit < hash_count_; ++bit) {
        for (unsigned count = 0; count <= hash_count_; ++count) {
          unset_[count] =
              unset_[count] * (1 - get_bit_fraction(count)) + unset_[count + 1] * get_bit_fraction(count + 1);
        }
      }
    }
    return block_rates_[item_count];
  }

  double compute_filter_rate(uint64_t item_count, uint32_t block_count) {
    if (block_count == 1) return compute_block_rate(item_count);
    // Binomial weights, relative to that of the mean load, outwards from there.
    const uint64_t mean = item_count / block_count;
    const auto get_weight_ratio = [&](uint64_t load) {
      return static_cast<double>(item_count - load) / (static_cast<double>(load + 1) * (block_count - 1));
    };
    double total = 0;
    double rate = 0;
    double weight = 1;
    // NOLINTNEXTLINE(bugprone-float-loop-counter): the series ends where its terms become negligible
    for (uint64_t load = mean; weight > kNegligibleWeight; weight *= get_weight_ratio(load++)) {
      total += weight;
      rate += weight * compute_block_rate(load);
    }
    weight = 1;
    for (uint64_t load = mean; load > 0 && weight > kNegligibleWeight;) {
      weight /= get_weight_ratio(--load);
      total += weight;
      rate += weight * compute_block_rate(load);
    }
    return rate / total;
  }

  unsigned hash_count_;
  // unset_[n] is the probability that n of a lookup's bits are unset, in a block of block_rates_.size()
  // items.
  std::array<double, kMaxHashCount + 2> unset_{};
  Vector<double> block_rates_;
};

// The hash count that gives the smallest filter. The last result is cached, since an aggregate needs it for
// each group.
unsigned choose_hash_count(double fp_rate) {
  constexpr uint64_t kTypicalItems = 100'000;
  thread_local double last_rate = 0;
  thread_local unsigned last_hash_count = 0;
  if (fp_rate == last_rate) return last_hash_count;

  // The best count for an unblocked filter is an upper bound.
  auto hash_count =
      static_cast<unsigned>(std::clamp<double>(std::ceil(-std::log2(fp_rate)), 1, kMaxHashCount));
  for (uint32_t min_block_count = RateModel(hash_count).find_min_block_count(kTypicalItems, fp_rate);
       hash_count > 1; --hash_count) {
    const uint32_t block_count = RateModel(hash_count - 1).find_min_block_count(kTypicalItems, fp_rate);
    if (block_count > min_block_count) break;
    min_block_count = block_count;
  }
  last_rate = fp_rate;
  return last_hash_count = hash_count;
}

// The shortest form that reads back exactly, in the style of %g.
std::string format_rate(double rate) {
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), rate, std::chars_format::general).ptr};
}

}  // namespace

void validate_fp_rate(double fp_rate) {
  if (std::isnan(fp_rate) || fp_rate <= 0 || fp_rate >= 1) {
    throw Error(ErrorKind::invalid_parameter, "false-positive rate must be greater than 0 and less than 1",
                std::format("The rate given is {}.", format_rate(fp_rate)), "For 1%, write 0.01.");
  }
}

Shape compute_shape(int64_t expected, double fp_rate, bool words) {
  validate_fp_rate(fp_rate);
  if (expected < 1) {
    throw Error(ErrorKind::invalid_parameter, "expected item count must be at least 1",
                std::format("The count given is {}.", expected));
  }
  const auto format_detail = [&] {
    return std::format("The item count is {} and the rate {}.", expected, format_rate(fp_rate));
  };
  const double collisions = static_cast<double>(expected) * kCollisionRate;
  Shape shape{.words = words};
  if (fp_rate > kCollisionRate) {
    shape.hash_count = choose_hash_count(fp_rate);
    shape.block_count = RateModel(shape.hash_count).find_min_block_count(expected, fp_rate);
  }
  if (shape.block_count > kMaxBlockCount) {
    throw Error(ErrorKind::limit_exceeded, "Bloom filter would be larger than the limit of 256 MiB",
                format_detail(),
                "Allow a higher false-positive rate, or split the items among several filters.");
  }
  // The model leaves collisions out, so they must stay a small part of the rate.
  if (collisions > fp_rate / 20) {
    throw Error(ErrorKind::limit_exceeded, "false-positive rate is too low for a 64-bit hash",
                format_detail(), "Allow a higher false-positive rate.");
  }
  return shape;
}

}  // namespace wordfilter::bloom
