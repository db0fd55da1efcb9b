// Times the engine beside its peers, and prints the ratios as Markdown.
//
//   engine DATA_DIR NAMES_DIR WORKLOAD_REGEX [PEER...] [--benchmark_...]
//
// A PEER is `hyperscan`, or the path of a library as implementations.h describes.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <ctime>
#include <iomanip>
#include <iostream>
#include <map>
#include <regex>

#include "../best_times.h"
#include "base/simd.h"
#include "implementations.h"
#include "workloads.h"

namespace wordfilter::bench {
namespace {

constexpr int kRepetitions = 7;

struct BuiltMatcher {
  std::string name;
  Built built;
  double build_seconds;
  SimdTarget target = detect_simd_target();
};

// A quick build is noisy, so it is repeated for up to two seconds.
BuiltMatcher build(const Implementation& implementation, const Work& work) {
  BuiltMatcher matcher{implementation.name, {}, 1e9};
  double elapsed_seconds = 0;
  for (int count = 0; count < (work.times_building ? kRepetitions : 1) && elapsed_seconds < 2; ++count) {
    matcher.built = {};
    const std::clock_t start = std::clock();
    matcher.built = implementation.build(work.terms, work.mode);
    const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    matcher.build_seconds = std::min(matcher.build_seconds, seconds);
    elapsed_seconds += seconds;
  }
  return matcher;
}

std::size_t scan_all(const BuiltMatcher& matcher, const Corpus& corpus) {
  active_simd_target = matcher.target;
  std::size_t matches = 0;
  for (const std::string& row : corpus.rows) matches += matcher.built.count_matches(row);
  return matches;
}

std::map<std::string, double> time_scans(const std::vector<BuiltMatcher>& matchers, const Corpus& corpus) {
  benchmark::ClearRegisteredBenchmarks();
  for (const BuiltMatcher& matcher : matchers) {
    const auto scan = [&](benchmark::State& state) {
      while (state.KeepRunning()) benchmark::DoNotOptimize(scan_all(matcher, corpus));
    };
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
    benchmark::RegisterBenchmark(matcher.name.c_str(), scan)->Repetitions(kRepetitions)->MinTime(0.1);
  }
  BestTimes best;
  benchmark::RunSpecifiedBenchmarks(&best);
  return best.seconds;
}

void run(const Workload& workload, const std::vector<Implementation>& peers) {
  const Work work = workload.load();
  std::vector<BuiltMatcher> matchers{build(make_wordfilter_implementation(), work)};
  if (detect_simd_target() > SimdTarget::avx2) {
    matchers.push_back({"AVX2", matchers[0].built, matchers[0].build_seconds, SimdTarget::avx2});
  }
  const std::size_t our_count = matchers.size();
  for (const Implementation& peer : peers) matchers.push_back(build(peer, work));
  const std::span<const BuiltMatcher> peer_matchers =
      std::span(matchers).subspan(peers.empty() ? 0 : our_count);

  for (const Corpus& corpus : work.corpora) {
    std::map<std::string, double> seconds = time_scans(matchers, corpus);
    double megabytes = 0;
    for (const std::string& row : corpus.rows) megabytes += static_cast<double>(row.size()) / 1e6;
    const BuiltMatcher& fastest_peer =
        *std::ranges::min_element(peer_matchers, {}, [&](const BuiltMatcher& e) { return seconds[e.name]; });
    for (const BuiltMatcher& ours : std::span(matchers).first(our_count)) {
      std::cout << "| " << workload.name << " (" << work.terms.size() << "), " << corpus.name << ", "
                << get_simd_target_name(ours.target) << " | " << megabytes / seconds[ours.name] << " MB/s, "
                << scan_all(ours, corpus) << " matches | " << fastest_peer.name << ": "
                << megabytes / seconds[fastest_peer.name] << " MB/s, " << scan_all(fastest_peer, corpus)
                << " matches | " << seconds[fastest_peer.name] / seconds[ours.name] << "x |\n";
    }
  }
  if (work.times_building) {
    const BuiltMatcher& ours = matchers[0];
    const BuiltMatcher& fastest_peer =
        *std::ranges::min_element(peer_matchers, {}, &BuiltMatcher::build_seconds);
    std::cout << "| " << workload.name << ", building | " << ours.build_seconds * 1e3 << " ms, "
              << static_cast<double>(ours.built.image_bytes) / 1e6 << " MB | " << fastest_peer.name << ": "
              << fastest_peer.build_seconds * 1e3 << " ms | "
              << fastest_peer.build_seconds / ours.build_seconds << "x |\n";
  }
  std::cout.flush();
}

void run_all(const std::vector<std::string>& arguments) {
  std::vector<Implementation> peers;
  for (const std::string& peer : std::span(arguments).subspan(3)) {
    std::ranges::copy(
        peer == "hyperscan" ? std::vector{make_hyperscan_implementation()} : load_implementations(peer),
        std::back_inserter(peers));
  }
  std::cout << std::fixed << std::setprecision(1)
            << "| Work | wordfilter | Fastest peer | Ratio |\n|---|---|---|---|\n";
  const std::regex requested(arguments[2], std::regex::icase);
  for (const Workload& workload : workloads(arguments[0], arguments[1])) {
    if (std::regex_search(workload.name, requested)) run(workload, peers);
  }
}

}  // namespace
}  // namespace wordfilter::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (argc < 4) throw std::invalid_argument("usage: engine DATA_DIR NAMES_DIR WORKLOAD_REGEX [PEER...]");
  wordfilter::bench::run_all({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
