#include "implementations.h"

#include <dlfcn.h>
#include <hs/hs.h>

#include <memory>
#include <numeric>
#include <stdexcept>

#include "search/matcher.h"

namespace wordfilter::bench {
namespace {

using Terms = std::vector<std::string>;

struct Ours {
  explicit Ours(Vector<char> built)
      : bytes(std::move(built)), image({bytes.data(), bytes.size()}), matcher({&image}) {}

  Vector<char> bytes;
  match::Image image;
  match::Matcher matcher;
  match::MatchOptions options;
};

Built build_ours(const Terms& terms, match::Mode mode) {
  match::ImageBuilder builder({mode});
  uint32_t id = 0;
  for (const std::string& term : terms) {
    ++id;
    builder.add({term, std::string_view(reinterpret_cast<const char*>(&id), sizeof id)});
  }
  auto ours = std::make_shared<Ours>(builder.finish());
  return {[ours](std::string_view text) { return ours->matcher.find(text, ours->options).size(); },
          ours->bytes.size()};
}

int count_match(unsigned /*id*/, unsigned long long /*from*/, unsigned long long /*to*/, unsigned /*flags*/,
                void* count) {
  ++*static_cast<std::size_t*>(count);
  return 0;
}

Built build_hyperscan(const Terms& terms, match::Mode /*mode*/) {
  std::vector<const char*> literals;
  std::vector<std::size_t> sizes;
  for (const std::string& term : terms) {
    literals.push_back(term.data());
    sizes.push_back(term.size());
  }
  std::vector<unsigned> ids(terms.size());
  std::iota(ids.begin(), ids.end(), 0);
  const std::vector<unsigned> flags(terms.size());
  hs_database_t* database = nullptr;
  hs_compile_error_t* error = nullptr;
  if (hs_compile_lit_multi(literals.data(), flags.data(), ids.data(), sizes.data(), terms.size(),
                           HS_MODE_BLOCK, nullptr, &database, &error) != HS_SUCCESS) {
    throw std::runtime_error(error->message);
  }
  hs_scratch_t* scratch = nullptr;
  hs_alloc_scratch(database, &scratch);
  return {[database = std::shared_ptr<hs_database_t>(database, hs_free_database),
           scratch = std::shared_ptr<hs_scratch_t>(scratch, hs_free_scratch)](std::string_view text) {
    std::size_t count = 0;
    hs_scan(database.get(), text.data(), text.size(), 0, scratch.get(), count_match, &count);
    return count;
  }};
}

template <class Function>
Function* symbol(void* library, const char* name) {
  void* address = library == nullptr ? nullptr : dlsym(library, name);
  if (address == nullptr) throw std::runtime_error(dlerror());  // NOLINT(concurrency-mt-unsafe)
  return reinterpret_cast<Function*>(address);
}

}  // namespace

Implementation make_wordfilter_implementation() { return {"wordfilter", build_ours}; }

Implementation make_hyperscan_implementation() { return {"Hyperscan", build_hyperscan}; }

std::vector<Implementation> load_implementations(const std::string& path) {
  struct Bytes {
    const char* data;
    std::size_t size;
  };
  void* library = dlopen(path.c_str(), RTLD_NOW);
  auto* name = symbol<const char*(std::size_t)>(library, "peer_name");
  auto* build = symbol<void*(std::size_t, const Bytes*, std::size_t)>(library, "peer_build");
  auto* count = symbol<std::size_t(void*, Bytes)>(library, "peer_count");
  auto* release = symbol<void(void*)>(library, "peer_free");

  std::vector<Implementation> implementations;
  for (std::size_t variant = 0; name(variant) != nullptr; ++variant) {
    implementations.push_back(
        {name(variant), [=](const Terms& terms, match::Mode /*mode*/) {
           std::vector<Bytes> list;
           for (const std::string& term : terms) list.push_back({term.data(), term.size()});
           const std::shared_ptr<void> peer(build(variant, list.data(), list.size()), release);
           return Built{[=](std::string_view text) { return count(peer.get(), {text.data(), text.size()}); }};
         }});
  }
  return implementations;
}

}  // namespace wordfilter::bench
