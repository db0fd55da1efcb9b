// Fuzzes the Markdown reader, and masking and replacing through it.
#include "markup.h"

void wordfilter::fuzz::run_fuzz_case(std::string_view input) {
  check_markup(input, markup::Format::markdown);
}
