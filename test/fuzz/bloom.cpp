// Fuzzes the readers of CCBF files and of aggregate states, and the spell checker.
#include <string>
#include <string_view>

#include "bloom/builder.h"
#include "bloom/filter.h"
#include "bloom/spelling.h"
#include "harness.h"

namespace wordfilter::bloom {
namespace {

using fuzz::require;

void read_file(std::string_view bytes, std::string_view item) {
  const FilterView filter(bytes);
  const Estimates estimates = filter.estimate();
  require(estimates.items >= 0 && estimates.fp_rate >= 0 && estimates.fp_rate < 1.000001);
  std::string copy(bytes);
  add_filter(copy, filter);
  require(copy == bytes);
  add_item(copy, item);
  require(FilterView(copy).contains(item));
}

void read_partial(std::string_view bytes) {
  const BuildOptions options = Builder::parse_partial_options(bytes);
  // A large count is valid, and would only fill memory.
  if (options.expected > 100'000) return;
  Builder builder(options);
  builder.merge_partial(bytes);
  require(FilterView(builder.build()).shape().words == options.words);
}

// A filter of the words of `text` reports no misspelling in it.
void check_spelling(std::string_view text) {
  Builder builder({.words = true});
  for_each_misspelling(
      text, [](std::string_view) { return false; }, [&](std::string_view word) { builder.add(word); });
  const String file = builder.build();
  for_each_misspelling(
      text, [&](std::string_view word) { return FilterView(file).contains(word); },
      [](std::string_view) { require(false); });
}

}  // namespace
}  // namespace wordfilter::bloom

void wordfilter::fuzz::run_fuzz_case(std::string_view input) {
  const std::string text = repair_utf8(input);
  tolerate_error([&] { bloom::read_file(input, text); });
  tolerate_error([&] { bloom::read_partial(input); });
  bloom::check_spelling(text);
}
