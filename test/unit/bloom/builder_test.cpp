#include "bloom/builder.h"

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "bloom/filter.h"

namespace wordfilter::bloom {
namespace {

std::string serialize_partial(Builder& builder) {
  std::string partial(builder.get_partial_size(), '\0');
  builder.write_partial(partial.data());
  return partial;
}

TEST(BloomBuilder, MergedPartialsEqualSequentialInsertion) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    BuildOptions options{.fp_rate = round % 2 == 0 ? 0.01 : 1e-5, .words = round % 3 == 0};
    if (round % 5 == 0) options.expected = 1 + random() % 1000;
    std::vector<Builder> parts(1 + random() % 4, Builder(options));
    std::set<std::string> distinct;
    const unsigned range = 2U << random() % 14;
    for (unsigned count = 1 + random() % range; count > 0; --count) {
      const std::string item = std::to_string(random() % range);
      parts[random() % parts.size()].add(item);
      distinct.insert(item);
    }
    Builder merged(Builder::parse_partial_options(serialize_partial(parts[0])));
    for (Builder& part : parts) merged.merge_partial(serialize_partial(part));

    const Shape shape =
        compute_shape(options.expected.value_or(distinct.size()), options.fp_rate, options.words);
    String expected(shape.file_size(), '\0');
    write_empty_filter(shape, expected.data());
    for (const std::string& item : distinct) add_item(expected, item);
    ASSERT_EQ(merged.build(), expected) << "round " << round;
  }
}

TEST(BloomBuilder, RejectsMismatchedOrCorruptPartial) {
  Builder exact({});
  Builder words({.words = true});
  EXPECT_THROW(exact.merge_partial(serialize_partial(words)), Error);
  EXPECT_THROW(exact.merge_partial(serialize_partial(exact) + "odd"), Error);
  EXPECT_THROW(exact.merge_partial("short"), Error);
}

TEST(BloomHashSet, KeepsZeroAcrossRehash) {
  HashSet set(host.memory);
  for (uint64_t hash = 0; hash < 1000; ++hash) set.insert(std::array<uint64_t, 2>{hash, hash / 2});
  std::multiset<uint64_t> visited;
  set.for_each_batch([&](std::span<const uint64_t> hashes) { visited.insert(hashes.begin(), hashes.end()); });
  EXPECT_EQ(set.size(), 1000);
  EXPECT_EQ(visited.size(), 1000);
  EXPECT_EQ(visited.count(0), 1);
}

TEST(BloomSizing, MatchesBlockModel) {
  EXPECT_NEAR(compute_shape(1'000'000, 0.01, false).bit_count() / 1e6, 9.92, 0.005);
  EXPECT_NEAR(compute_shape(1'000'000, 0.001, false).bit_count() / 1e6, 15.55, 0.005);
  EXPECT_EQ(compute_shape(1, 0.99, false).block_count, 1);
  EXPECT_EQ(compute_shape(1, 1e-7, false).block_count, 1);
}

TEST(BloomSizing, GivesAFilterOrAnErrorForExtremeRequests) {
  for (const double rate : {1 - 0x1p-53, 0.99, 0.5, 1e-7, 1e-17, 1e-19, 5e-324}) {
    uint32_t previous_block_count = 1;
    for (const int64_t items : {int64_t{1}, int64_t{1000}, int64_t{1} << 26, int64_t{1} << 36, INT64_MAX}) {
      try {
        const Shape shape = compute_shape(items, rate, false);
        EXPECT_GE(shape.block_count, std::exchange(previous_block_count, shape.block_count));
        EXPECT_LE(shape.block_count, kMaxBlockCount);
      } catch (const Error& error) {
        EXPECT_EQ(error.kind(), ErrorKind::limit_exceeded);
        EXPECT_TRUE(items > 1000 || rate < 1e-7) << items << " at " << rate;
      }
    }
  }
}

struct RateCase {
  int items;
  double rate;
  int filters;
};

class BloomRate : public testing::TestWithParam<RateCase> {};

// Rates too low to count are checked with the filter's own estimate, which the other cases validate.
TEST_P(BloomRate, HasNoFalseNegativesAndMeetsRate) {
  const auto [items, rate, filters] = GetParam();
  const int probe_count = rate < 1e-4 ? 0 : static_cast<int>(2000 / rate / filters);
  double measured = 0;
  double estimated = 0;
  double estimated_items = 0;
  int next = 0;
  for (int count = 0; count < filters; ++count) {
    Builder builder({.fp_rate = rate});
    for (int item = 0; item < items; ++item) builder.add(std::to_string(next + item));
    const String file = builder.build();
    const FilterView filter(file);
    for (int item = 0; item < items; ++item) ASSERT_TRUE(filter.contains(std::to_string(next++)));
    for (int probe = 0; probe < probe_count; ++probe) {
      if (filter.contains(std::to_string(next++))) measured += 1.0 / probe_count / filters;
    }
    estimated += filter.estimate().fp_rate / filters;
    estimated_items += static_cast<double>(filter.estimate().items) / filters;
  }
  EXPECT_LE(measured, 1.1 * rate);
  EXPECT_LE(estimated, 1.1 * rate);
  EXPECT_NEAR(estimated_items, items, 0.02 * items);
  if (probe_count > 0) {
    EXPECT_NEAR(measured, estimated, 0.1 * rate);
  }
}

INSTANTIATE_TEST_SUITE_P(, BloomRate,
                         testing::Values(RateCase{1, 0.01, 100}, RateCase{1, 0.99, 100},
                                         RateCase{1, 1e-7, 100}, RateCase{51, 0.01, 100},
                                         RateCase{1000, 0.01, 100}, RateCase{1000, 0.001, 100},
                                         RateCase{10'000, 0.99, 20}, RateCase{100'000, 0.0001, 1},
                                         RateCase{100'000, 1e-7, 5}, RateCase{2'000'000, 0.01, 1}));

}  // namespace
}  // namespace wordfilter::bloom
