// The dictionaries and texts of the engine benchmark.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "dictionary/settings.h"

namespace wordfilter::bench {

struct Corpus {
  std::string name;
  std::vector<std::string> rows;  // one call each
};

struct Work {
  std::vector<std::string> terms;
  std::vector<Corpus> corpora;
  match::Mode mode = match::Mode::words;
  bool times_building = false;
};

struct Workload {
  std::string name;
  std::function<Work()> load;
};

// `names` holds the output of make_names.py, as ar.txt and en.txt, and the texts of mentions/, a sentence a
// line, as ar_text.txt and en_text.txt.
std::vector<Workload> workloads(const std::filesystem::path& data, const std::filesystem::path& names);

}  // namespace wordfilter::bench
