// Reads a Hunspell dictionary: a .dic file of stems with flags, and the .aff file that defines the flags.
//
// Hunspell can check a word but cannot enumerate words. So each affix that a stem's flags name is applied to
// generate candidates, and Hunspell, which evaluates the conditions and exceptions, filters them.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace wordfilter::cli {

// `word` is UTF-8.
using WordVisitor = std::function<void(std::size_t line_number, std::string_view word)>;

// Returns the path of the .aff file beside `dic_path`, or an empty string if there is none.
std::string find_affix_file(const std::string& dic_path);

// Whether the first line is a number, like the entry count of a .dic file.
bool starts_with_entry_count(std::string_view text);

// Visits the stems of a .dic file that has no .aff file. `text` is UTF-8.
void for_each_stem(std::string_view text, const WordVisitor& visit);

// Visits the stems that are words, and with `expand_affixes` their prefixed and suffixed forms.
// Precondition: the .aff file exists.
void for_each_hunspell_word(const std::string& dic_path, bool expand_affixes, const WordVisitor& visit);

}  // namespace wordfilter::cli
