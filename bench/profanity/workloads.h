// The dictionaries and texts of the profanity benchmark.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "search/matcher.h"

namespace wordfilter::bench {

using Strings = std::vector<std::string>;

// A row for each line, without the label in a .tsv file.
Strings read_rows(const std::string& path);

double count_megabytes(const Strings& rows);

// Each row with a space after each of its letters.
Strings insert_spaces(Strings rows);

class Dictionary {
 public:
  Dictionary(std::span<const match::Entry> entries, bool include_builtin);
  // Only `words`, without the built-in lists.
  explicit Dictionary(const Strings& words);

  std::size_t size() const { return bytes_.size(); }

  // Starts with a new matcher, so that its word cache is empty. `make_options` takes a row's number.
  template <class Options, class Visit>
  void scan(const Strings& rows, Options make_options, Visit visit) const {
    match::Matcher matcher({&image_});
    for (std::size_t row = 0; row < rows.size(); ++row)
      visit(matcher.find_spans(rows[row], make_options(row)));
  }

 private:
  Vector<char> bytes_;
  match::Image image_;
};

// Each of these tenants has 20 words beside the built-in list, a quarter of them the same for all.
Dictionary make_tenant_dictionary(const Strings& tenants);

}  // namespace wordfilter::bench
