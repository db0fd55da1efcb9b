// The build's table generator. `generate_table NAME` prints NAME.inc, from ICU's data and the files in data/.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <stdexcept>
#include <string_view>

#include "generators.h"

int main(int argc, char** argv) {
  using namespace wordfilter::generate;
  const std::string_view name = argc == 2 ? argv[1] : "";
  try {
    if (name == "builtin_list") {
      print_builtin_list();
    } else if (name == "context_words") {
      print_context_words();
    } else if (name == "fold_tables") {
      print_fold_tables();
    } else if (name == "grammar") {
      print_grammar();
    } else if (name == "identifier_words") {
      print_identifier_words();
    } else if (name == "look_alikes") {
      print_confusables();
    } else {
      throw std::runtime_error("expected one argument, the name of a table");
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::runtime_error("could not write the table");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return EXIT_FAILURE;
  }
}
