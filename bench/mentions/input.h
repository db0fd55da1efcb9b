// The files that the mentions benchmarks read: texts that each end in a zero byte. A name is such a text.
#pragma once

#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "search/matcher.h"

namespace wordfilter::bench {

inline std::vector<std::string> read_texts(const char* path) {
  std::ifstream file(path);
  std::vector<std::string> texts;
  for (std::string text; std::getline(file, text, '\0');) texts.push_back(text);
  return texts;
}

// A dictionary whose keys are the names' numbers. Each setting is `short_forms` or a language to inflect.
class NameList {
 public:
  NameList(const char* path, std::span<char* const> settings)
      : bytes_(build(path, settings)), image({bytes_.data(), bytes_.size()}), matcher({&image}) {}

 private:
  static Vector<char> build(const char* path, std::span<char* const> words) {
    match::Settings settings;
    for (const std::string_view word : words) {
      if (word == "short_forms") {
        settings.short_forms = true;
      } else {
        settings.inflect.add(text::find_language(word).value());
      }
    }
    match::ImageBuilder builder(settings);
    std::size_t number = 0;
    for (const std::string& name : read_texts(path)) builder.add({name, std::to_string(number++)});
    return builder.finish();
  }

  Vector<char> bytes_;

 public:
  match::Image image;
  match::Matcher matcher;
};

}  // namespace wordfilter::bench
