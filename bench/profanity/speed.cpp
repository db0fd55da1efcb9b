// Times the profanity engine, one row a call, and prints Markdown tables: beside Hyperscan, with every
// built-in list, with many tenants, and on the hardest inputs. --benchmark_filter chooses among them.
#include <benchmark/benchmark.h>
#include <hs/hs.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <iostream>
#include <map>
#include <numeric>
#include <stdexcept>

#include "../best_times.h"
#include "patterns.h"
#include "search/builtin_images.h"
#include "workloads.h"

namespace wordfilter::bench {
namespace {

using match::MatchOptions;
using Corpora = std::vector<std::pair<std::string, Strings>>;

class Hyperscan {
 public:
  explicit Hyperscan(const Strings& words) {
    Strings patterns(words.size());
    std::ranges::transform(words, patterns.begin(), make_obfuscation_pattern);
    std::vector<const char*> pointers(words.size());
    std::ranges::transform(patterns, pointers.begin(), &std::string::c_str);
    const std::vector<unsigned> flags(words.size(), HS_FLAG_CASELESS);
    std::vector<unsigned> ids(words.size());
    std::iota(ids.begin(), ids.end(), 0);
    hs_compile_error_t* error = nullptr;
    if (hs_compile_multi(pointers.data(), flags.data(), ids.data(), words.size(), HS_MODE_BLOCK, nullptr,
                         &database_, &error) != HS_SUCCESS) {
      throw std::runtime_error(error->message);
    }
    if (hs_alloc_scratch(database_, &scratch_) != HS_SUCCESS) throw std::bad_alloc();
  }
  Hyperscan(const Hyperscan&) = delete;
  Hyperscan& operator=(const Hyperscan&) = delete;
  ~Hyperscan() {
    hs_free_scratch(scratch_);
    hs_free_database(database_);
  }

  // Only counts the ends of matches, which is faster than finding their starts too.
  std::size_t scan(const Strings& rows) const {
    const auto count = [](unsigned, unsigned long long, unsigned long long, unsigned, void* total) {
      ++*static_cast<std::size_t*>(total);
      return 0;
    };
    std::size_t total = 0;
    for (const std::string& row : rows)
      hs_scan(database_, row.data(), row.size(), 0, scratch_, count, &total);
    return total;
  }

 private:
  hs_database_t* database_ = nullptr;
  hs_scratch_t* scratch_ = nullptr;
};

MatchOptions make_default_options(std::size_t /*row*/) { return {}; }

MatchOptions make_all_languages_options(std::size_t /*row*/) { return {.languages = text::kListedLanguages}; }

MatchOptions make_all_categories_options(std::size_t /*row*/) {
  static constexpr std::string_view kCategories[] = {match::kAllCategories};
  return {.languages = text::kListedLanguages, .categories = kCategories};
}

// The 400 words of the built-in list that these texts use most.
Strings find_most_frequent_words(const Dictionary& builtin, std::initializer_list<const Strings*> texts) {
  std::map<std::string, int, std::less<>> uses;
  for (const Strings* rows : texts) {
    builtin.scan(*rows, make_default_options, [&](std::span<const match::Match> matches) {
      for (const match::Match& match : matches) ++uses[std::string(match.entry.term())];
    });
  }
  Strings words;
  for (const match::Entry& entry : match::get_builtin_entries()) {
    const bool is_lower_ascii =
        std::ranges::all_of(entry.term, [](char letter) { return letter >= 'a' && letter <= 'z'; });
    if (is_lower_ascii && !entry.allow && entry.attributes.languages.contains(text::Language::en))
      words.emplace_back(entry.term);
  }
  std::ranges::stable_sort(words, std::greater{}, [&](const std::string& word) { return uses[word]; });
  words.resize(400);
  return words;
}

// Each returns the speed in MB/s once the benchmarks have run, or 0 if it was filtered out.
class Timings {
 public:
  using Speed = std::function<double()>;

  Speed add(const std::string& name, const Strings& rows,
            [[maybe_unused]] const std::function<void()>& pass) {
#ifndef __clang_analyzer__  // it takes what the library registers for a leak
    benchmark::RegisterBenchmark(name.c_str(), [pass](benchmark::State& state) {
      while (state.KeepRunning()) pass();
    });
#endif
    return [this, name, &rows] {
      return times_.seconds.contains(name) ? count_megabytes(rows) / times_.seconds[name] : 0;
    };
  }

  template <class Options>
  Speed add(const std::string& name, const Strings& rows, const Dictionary& dictionary,
            Options make_options) {
    return add(name, rows, [&rows, &dictionary, make_options] {
      dictionary.scan(rows, make_options, [](std::span<const match::Match> matches) {
        benchmark::DoNotOptimize(matches.size());
      });
    });
  }

  // A line of the output, which is printed after the run.
  template <class... Figures>
  void add_line(const std::string& format, const Figures&... figures) {
    lines_.emplace_back([=] {
      if (((figures() > 0) && ...)) std::printf((format + "%s").c_str(), figures()..., "\n");
    });
  }

  void run() {
    benchmark::RunSpecifiedBenchmarks(&times_);
    for (const auto& print : lines_) print();
  }

 private:
  BestTimes times_;
  std::vector<std::function<void()>> lines_;
};

auto make_ratio(const Timings::Speed& numerator, const Timings::Speed& denominator) {
  return [=] { return denominator() > 0 ? numerator() / denominator() : 0; };
}

void add_peer(Timings& timings, const Corpora& corpora, const Hyperscan& hyperscan,
              const Dictionary& same_words, const Dictionary& builtin) {
  timings.add_line(
      "| Profanity in | Hyperscan, MB/s | Same 400 words | Whole English list |\n|---|--:|--:|--:|");
  for (const auto& [name, rows] : corpora) {
    const auto peer = timings.add("peer/hyperscan/" + name, rows, [&hyperscan, &rows = rows] {
      benchmark::DoNotOptimize(hyperscan.scan(rows));
    });
    timings.add_line(
        "| " + name + " | %.0f | %.1fx | %.1fx |", peer,
        make_ratio(timings.add("peer/same/" + name, rows, same_words, make_default_options), peer),
        make_ratio(timings.add("peer/whole/" + name, rows, builtin, make_default_options), peer));
  }
}

// The first corpus is in English.
void add_lists(Timings& timings, const std::string& kind, const Corpora& corpora, const Dictionary& builtin) {
  timings.add_line(
      "\n| " + kind +
      " | English list, MB/s | Every list, MB/s | Its time | Its time for a byte, against English "
      "| With every category, MB/s |\n|---|--:|--:|--:|--:|--:|");
  Timings::Speed english;
  for (const auto& [name, rows] : corpora) {
    const std::string id = std::string(kind).append("/").append(name);
    const auto english_only = timings.add("lists/usual/" + id, rows, builtin, make_default_options);
    const auto all = timings.add("lists/languages/" + id, rows, builtin, make_all_languages_options);
    if (!english) english = all;
    timings.add_line("| " + name + " | %.0f | %.0f | %.2fx | %.2fx | %.0f |", english_only, all,
                     make_ratio(english_only, all), make_ratio(english, all),
                     timings.add("lists/categories/" + id, rows, builtin, make_all_categories_options));
  }
}

Corpora read_corpora(const std::string& data_directory, const Strings& names, const std::string& extension) {
  Corpora corpora;
  for (const std::string& name : names)
    corpora.emplace_back(name, read_rows(std::string(data_directory).append(name).append(extension)));
  return corpora;
}

void run(const std::string& data_directory, const std::string& names_file) {
  Timings timings;
  const Dictionary builtin({}, true);
  const Strings tweets = read_rows(data_directory + "/messages/tweets.tsv"),
                comments = read_rows(data_directory + "/messages/comments.txt");

  Corpora english{{"tweets", tweets}, {"comments", comments}, {"tweets with five more emoji", tweets}};
  for (std::string& row : english.back().second)
    row.insert(std::min(row.find(' '), row.size()), " 😂😂 ❤️").append(" 🔥👍🏽");
  const Strings words = find_most_frequent_words(builtin, {&tweets, &comments});
  const Dictionary same_words(words);
  const Hyperscan hyperscan(words);
  add_peer(timings, english, hyperscan, same_words, builtin);

  const Corpora news =
      read_corpora(data_directory + "/news/", {"en", "ar", "ru", "he", "zh", "ja", "ko", "th"}, ".txt");
  add_lists(timings, "News", news, builtin);
  Corpora messages =
      read_corpora(data_directory + "/messages/by_language/", {"de", "pt", "ja", "ko"}, ".tsv");
  messages.insert(messages.begin(), english.begin(), english.begin() + 2);
  add_lists(timings, "Messages", messages, builtin);

  Strings tenants;
  while (tenants.size() < 10'000) tenants.push_back(std::to_string(tenants.size()));
  const Dictionary shared = make_tenant_dictionary(tenants), single = make_tenant_dictionary({tenants[0]});
  const auto first_tenant = [&](std::size_t /*row*/) { return MatchOptions{.scope = tenants[0]}; };
  const auto each_tenant = [&](std::size_t row) {
    return MatchOptions{.scope = tenants[row * 7919 % tenants.size()]};
  };
  timings.add_line("\n| Tweets, 20 words a tenant | MB/s |\n|---|--:|");
  timings.add_line("| The only tenant | %.0f |", timings.add("tenants/only", tweets, single, first_tenant));
  timings.add_line("| One of 10,000 | %.0f |", timings.add("tenants/one", tweets, shared, first_tenant));
  timings.add_line("| Another of 10,000 on each row | %.0f |",
                   timings.add("tenants/each", tweets, shared, each_tenant));

  const Dictionary names(read_rows(names_file)),
      keywords(read_rows(data_directory + "/wordlists/zh_keywords.txt"));
  const Strings spaced = insert_spaces({comments.begin(), comments.begin() + 1000});
  timings.add_line("\n| Hard input | MB/s | Image, MB |\n|---|--:|--:|");
  const auto add_worst_case = [&](const std::string& name, const Strings& rows,
                                  const Dictionary& dictionary) {
    timings.add_line("| " + name + " | %.0f | %.1f |",
                     timings.add("hard/" + name, rows, dictionary, make_default_options),
                     [&dictionary] { return static_cast<double>(dictionary.size()) / 1e6; });
  };
  add_worst_case("800,000 names in news", news[0].second, names);
  add_worst_case("349,000 Chinese words in news", news[4].second, keywords);
  add_worst_case("Comments with every letter spaced", spaced, builtin);
  timings.run();
}

}  // namespace
}  // namespace wordfilter::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  try {
    if (argc != 3) throw std::runtime_error("usage: profanity-speed [--benchmark_...] DATA_DIR NAMES_FILE");
    wordfilter::bench::run(argv[1], argv[2]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
