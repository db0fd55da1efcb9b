// The golden bytes of docs/ccbf.md. If they change, stored filters stop working.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <boost/algorithm/hex.hpp>
#include <string>
#include <vector>

#include "base/error.h"
#include "bloom/builder.h"
#include "bloom/filter.h"

namespace wordfilter::bloom {
namespace {

using boost::algorithm::unhex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string build_hex_filter(const BuildOptions& options, std::string_view item) {
  Builder builder(options);
  builder.add(item);
  return boost::algorithm::hex_lower(std::string(builder.build()));
}

TEST(BloomFormat, WorkedExample) {
  constexpr uint64_t kHash = 0x26c7827d889f6da3;
  EXPECT_EQ(hash_item("hello", false), kHash);
  std::vector<unsigned> positions;
  for_each_position(kHash, 9, [&](unsigned position) { positions.push_back(position); });
  EXPECT_THAT(positions, ElementsAre(428, 358, 10, 194, 449, 166, 366, 313, 366));
  EXPECT_EQ(Shape{.block_count = 1000}.get_block_offset(kHash), 12 + 64 * 151);
  EXPECT_EQ(Shape{.block_count = kMaxBlockCount}.get_block_offset(UINT64_MAX), 12 + (256 << 20) - 64);
}

TEST(BloomFormat, GoldenFiles) {
  EXPECT_EQ(build_hex_filter({}, "hello"),
            "434342465701000600000200"
            "0004000000000000000000000000000000000000400000000400000000000000"
            "0000000000000000000000004000000000000000001000000200000000000000");
  EXPECT_EQ(build_hex_filter({.fp_rate = 0.001, .words = true}, " CAFE\u0301\u2019s\r"),
            "434342465702000900000200"
            "0000000000000000000000000006000000002000000080004000000000002000"
            "0000040002000000000000000000000000040000000000000000000000000000");
}

TEST(BloomFormat, ReportsCauseOfInvalidFile) {
  const struct {
    std::string header;
    std::size_t size;
    const char* cause;
  } cases[] = {
      {"", 0, "wrong length"},
      {"4343424657010006000002", 0, "wrong length"},
      {"434342465701000600000200", 63, "wrong length"},
      {"434342465701000600000200", 65, "wrong length"},
      {"434342465701000680000000", 64, "wrong length"},
      {"58", 0, "magic"},
      {"636362665701000600000200", 64, "magic"},
      {"434342460001000600000200", 64, "another program"},
      {"434342460157000600000200", 64, "unknown version"},
      {"434342465701000000000200", 64, "hash count is 0"},
      {"434342465701004100000200", 64, "hash count is 65"},
      {"434342465701000600000000", 0, "bit count is 0"},
      {"434342465701000600000201", 65, "bit count is 513"},
      {"4343424657010006fffffe00", 64, "256 MiB"},
  };
  for (const auto& test_case : cases) {
    const std::string file = unhex(test_case.header) + std::string(test_case.size, '\0');
    EXPECT_THAT([&] { FilterView{file}; }, ThrowsMessage<Error>(HasSubstr(test_case.cause)))
        << test_case.header;
  }
}

TEST(BloomFormat, EstimatesStayFiniteWhenEveryBitIsSet) {
  const std::string file = unhex(std::string("434342465701000600000200")) + std::string(64, '\xFF');
  const Estimates estimates = FilterView(file).estimate();
  EXPECT_EQ(estimates.fp_rate, 1);
  EXPECT_EQ(estimates.items, 591);
}

}  // namespace
}  // namespace wordfilter::bloom
