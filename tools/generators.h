// The generators of the build's tables. Each prints C++ to stdout, and throws std::runtime_error on failure.
// They are compiled without optimization, since every build compiles and runs them once.
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace wordfilter::generate {

void print_builtin_list();
void print_confusables();
void print_context_words();
void print_fold_tables();
void print_grammar();
void print_identifier_words();

// Applies Folding::words to each character of `utf8`, without the generated tables.
std::u16string fold_word(std::string_view utf8);

// Prints `declaration = {n, n, ...};` for a range of unsigned integers.
template <class Numbers>
void print_array(const std::string& declaration, const Numbers& numbers) {
  std::printf("%s = {", declaration.c_str());
  unsigned count = 0;
  for (const unsigned long long number : numbers)
    std::printf(count++ % 16 == 0 ? "\n%lluU," : "%lluU,", number);
  std::puts("};");
}

}  // namespace wordfilter::generate
