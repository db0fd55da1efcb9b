// Collects the full names in all texts of a document, so that with `short_forms` a surname in the title
// matches if the body has the full name.
#pragma once

#include <span>
#include <string_view>
#include <unordered_set>

#include "engine/engine.h"

namespace wordfilter::match {

class DocumentNames {
 public:
  // Adds the terms of one text's matches, each entry once.
  void add(std::span<const Match> matches) {
    for (const Match& match : matches) {
      poll_interrupts(added_entries_.size());
      if (added_entries_.insert(match.entry.begin()).second) names_.append(match.entry.term()).append("\n\n");
    }
  }

  // For MatchOptions::document_names.
  std::string_view names() const { return names_; }

 private:
  std::unordered_set<const char*, std::hash<const char*>, std::equal_to<>, HostAllocator<const char*>>
      added_entries_;
  String names_;
};

}  // namespace wordfilter::match
