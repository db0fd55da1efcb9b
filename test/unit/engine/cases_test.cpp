// Runs the cases of test/cases/find_names.jsonl on every SIMD target.
#include <fstream>
#include <nlohmann/json.hpp>

#include "test/unit/test_dictionary.h"

namespace wordfilter::test {
namespace {

using IdsAndNames = std::vector<std::pair<int, std::string>>;

IdsAndNames find_names(const IdsAndNames& names, std::string_view text) {
  std::vector<std::string> keys;
  keys.reserve(names.size());
  std::vector<match::Entry> entries;
  for (const auto& [id, name] : names)
    entries.push_back({.term = name, .key = keys.emplace_back(std::to_string(id))});

  Dictionary dictionary(entries);
  std::vector<std::tuple<uint32_t, uint32_t, int>> rows;
  for (const match::Match& match : dictionary.matcher.find(text)) {
    rows.emplace_back(match.begin, match.end, std::stoi(std::string(match.entry.key().value_or(""))));
  }
  std::ranges::sort(rows);
  IdsAndNames found;
  for (const auto& [begin, end, id] : rows) found.emplace_back(id, text.substr(begin, end - begin));
  return found;
}

TEST(FindNamesCases, AllGiveTheExpectedRows) {
  std::ifstream file("test/cases/find_names.jsonl");
  int case_count = 0;
  for (std::string line; std::getline(file, line); ++case_count) {
    const auto row = nlohmann::json::parse(line);
    for_each_simd_target([&] {
      EXPECT_EQ(find_names(row["names"].get<IdsAndNames>(), row["text"].get<std::string>()),
                row["expect"].get<IdsAndNames>())
          << line;
    });
  }
  EXPECT_GE(case_count, 55);
}

}  // namespace
}  // namespace wordfilter::test
