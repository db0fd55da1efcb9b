// lint: finds entries that can never match, duplicates, and misleading symbols. Entries are sorted by their
// folded spelling and scope, and each is compared with the first of its run.
#pragma once

#include <cstddef>
#include <optional>

#include "api/dictionary.h"
#include "base/containers.h"
#include "engine/words/parts.h"

namespace wordfilter::api {

struct LintProblem {
  std::optional<String> key;
  String term;
  String problem;
};

// Takes a table's rows rather than an image, which has left out the entries that never match.
class Linter {
 public:
  explicit Linter(Settings settings) : settings_(std::move(settings)), canonicalizer_(settings_) {}

  void add(const match::Entry& entry);
  // In the order that the entries were added.
  Vector<LintProblem> finish() const;

 private:
  Settings settings_;
  match::words::NameCanonicalizer canonicalizer_;
  Vector<char> packed_;          // each entry's spelling as a counted string, then the entry
  Vector<std::size_t> offsets_;  // into packed_
};

}  // namespace wordfilter::api
