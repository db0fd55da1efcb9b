// The matchers that the engine benchmark compares.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "dictionary/settings.h"

namespace wordfilter::bench {

struct Built {
  std::function<std::size_t(std::string_view)> count_matches;
  std::size_t image_bytes = 0;  // ours only
};

struct Implementation {
  std::string name;
  std::function<Built(const std::vector<std::string>& terms, match::Mode mode)> build;
};

Implementation make_wordfilter_implementation();
Implementation make_hyperscan_implementation();

// The matchers in a shared library that exports these, where Bytes is a pointer and a size:
//
//   const char* peer_name(size_t variant);  // null after the last
//   void* peer_build(size_t variant, const Bytes* terms, size_t count);
//   size_t peer_count(void* peer, Bytes text);
//   void peer_free(void* peer);
std::vector<Implementation> load_implementations(const std::string& path);

}  // namespace wordfilter::bench
