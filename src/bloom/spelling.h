// Finds the words of a text that a word list lacks.
//
//   for_each_misspelling(text, [&](auto word) { return filter.contains(word); }, [](auto word) { ... });
#pragma once

#include <functional>
#include <string_view>

namespace wordfilter::bloom {

// Calls `report` with each unknown word, in order, as a view into `text`, which is valid UTF-8.
//
// A word is a run of letters and digits, with their marks and any apostrophes between them. One that starts
// with a digit is a number (42, 3rd, 1990s) and is skipped. An unknown word passes if it is known together
// with the words hyphenated to it (hocus-pocus), or with an apostrophe next to it ('tis, goin').
void for_each_misspelling(std::string_view text, const std::function<bool(std::string_view)>& is_known,
                          const std::function<void(std::string_view)>& report);

}  // namespace wordfilter::bloom
