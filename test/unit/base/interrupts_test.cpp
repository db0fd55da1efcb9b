// Work that grows with the text polls for interrupts as it goes.
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "base/containers.h"
#include "base/interruptible.h"
#include "engine/profanity/text_reader.h"
#include "text/fold.h"

namespace wordfilter {
namespace {

constexpr std::size_t kSteps = 4;
constexpr std::size_t kSize = (kSteps + 1) * kBytesBetweenPolls;

struct Cancelled {};

class Interrupts : public testing::Test {
 protected:
  void TearDown() override { host = saved_host_; }

  template <class Work>
  static std::size_t count_polls(Work work) {
    static std::size_t poll_count;
    poll_count = 0;
    host.poll = [] { ++poll_count; };
    work();
    return poll_count;
  }

 private:
  Host saved_host_ = host;
};

TEST_F(Interrupts, GrowingAVector) {
  Vector<uint64_t> numbers(kSize / sizeof(uint64_t));
  for (std::size_t index = 0; index < numbers.size(); ++index) numbers[index] = index;
  Vector<uint64_t> expected = numbers;

  host.poll = [] { throw Cancelled(); };
  EXPECT_THROW(append(numbers, 7), Cancelled);
  EXPECT_TRUE(numbers == expected);

  EXPECT_GE(count_polls([&] { append(numbers, 7); }), kSteps);
  expected.push_back(7);
  EXPECT_TRUE(numbers == expected);
  EXPECT_GE(count_polls([&] { ensure_size(numbers, numbers.capacity() + 1); }), kSteps);
  EXPECT_TRUE(std::equal(expected.begin(), expected.end(), numbers.begin()));
}

TEST_F(Interrupts, CopyingAndSearchingBytes) {
  const std::string bytes = std::string(kSize, 'a') + 'b';
  std::string copy(bytes.size(), ' ');
  EXPECT_GE(count_polls([&] { copy_interruptible(bytes, copy.data()); }), kSteps);
  EXPECT_TRUE(copy == bytes);
  EXPECT_GE(
      count_polls([&] { EXPECT_FALSE(all_of_interruptible(bytes, [](char byte) { return byte == 'a'; })); }),
      kSteps);
  EXPECT_TRUE(all_of_interruptible(bytes, [](char byte) { return byte >= 'a'; }));
}

TEST_F(Interrupts, FindingTheEndsOfAWordOrASeparator) {
  for (const std::string& text : {std::string(kSize, 'a'), 'a' + std::string(kSize, ' ') + 'a'}) {
    for (const std::size_t offset : {std::size_t{0}, text.size() - 1})
      EXPECT_GE(count_polls([&] { match::profanity::find_segment(text, offset, 0); }), kSteps);
  }
}

TEST_F(Interrupts, EncodingALongWord) {
  const text::Symbols symbols(kSize, u'a');
  EXPECT_GE(count_polls([&] { text::to_utf8(symbols); }), kSteps);
}

}  // namespace
}  // namespace wordfilter
