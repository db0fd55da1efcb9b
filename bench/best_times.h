// A Google Benchmark reporter for programs that print their own table.
#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace wordfilter::bench {

// Keeps each benchmark's best CPU time, which is the one least disturbed by the machine's other work.
class BestTimes final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      const double time = run.cpu_accumulated_time / static_cast<double>(run.iterations);
      double& best = seconds.try_emplace(run.run_name.function_name, time).first->second;
      best = std::min(best, time);
    }
  }

  std::map<std::string, double> seconds;
};

}  // namespace wordfilter::bench
