// Compiles a subset of the built-in lists, and writes its image to standard output. The argument names the
// subset: `defaults`, `languages`, `categories` or `all`.
#include <cstdio>
#include <string_view>

#include "search/builtin_images.h"
#include "search/image_builder.h"

int main(int argc, char** argv) {
  using namespace wordfilter;
  const std::string_view subset = argc > 1 ? argv[1] : "defaults";
  match::ImageBuilder builder({.mode = match::Mode::profanity});
  for (const match::Entry& entry : match::get_builtin_entries()) {
    const bool has_language =
        subset == "all" || subset == "languages" || entry.attributes.languages.contains(text::Language::en);
    const bool has_category = subset == "all" || subset == "categories" ||
                              (entry.attributes.flags & match::BuiltinAttributes::kOptIn) == 0;
    if (has_language && has_category) builder.add(entry);
  }
  const Vector<char> image = builder.finish();
  return std::fwrite(image.data(), 1, image.size(), stdout) == image.size() && std::fflush(stdout) == 0 ? 0
                                                                                                        : 1;
}
