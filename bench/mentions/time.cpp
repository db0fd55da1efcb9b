// Times a list of names with some settings beside the same list without them, for cost.py. For each file of
// texts it prints the two best CPU times in seconds and the two counts of matches. The images' sizes come
// first.
//
//   bench-mentions-time NAMES SETTING TEXTS...
#include <algorithm>
#include <array>
#include <ctime>
#include <iostream>

#include "input.h"

int main(int count, char** arguments) {
  using namespace wordfilter;  // NOLINT(google-build-using-namespace)
  constexpr int kRounds = 40;
  std::array<bench::NameList, 2> lists{{{arguments[1], {}}, {arguments[1], {arguments + 2, 1}}}};
  std::cout << lists[0].image.size() << ' ' << lists[1].image.size() << '\n';
  for (const char* path : std::span(arguments + 3, arguments + count)) {
    const std::vector<std::string> texts = bench::read_texts(path);
    std::array<double, 2> seconds{1e9, 1e9};
    std::array<std::size_t, 2> matches{};
    for (int round = 0; round < 2 * kRounds; ++round) {
      const int side =
          round / 2 % 2;  // twice in a row, so that each has a run with its own tables in the cache
      matches[side] = 0;
      const std::clock_t start = std::clock();
      for (const std::string& text : texts) matches[side] += lists[side].matcher.find(text).size();
      seconds[side] = std::min(seconds[side], static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    std::cout << seconds[0] << ' ' << seconds[1] << ' ' << matches[0] << ' ' << matches[1] << '\n';
  }
}
