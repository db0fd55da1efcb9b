#include "workloads.h"

#include <fstream>
#include <random>
#include <stdexcept>

namespace wordfilter::bench {
namespace {

Vector<char> compile(std::span<const match::Entry> entries, bool include_builtin) {
  match::ImageBuilder builder({.mode = match::Mode::profanity, .include_builtin = include_builtin});
  for (const match::Entry& entry : entries) builder.add(entry);
  return builder.finish();
}

std::vector<match::Entry> make_entries(const Strings& words) {
  std::vector<match::Entry> entries;
  for (const std::string& word : words) entries.push_back({.term = word});
  return entries;
}

}  // namespace

Strings read_rows(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  Strings rows;
  for (std::string line; std::getline(file, line);) {
    rows.push_back(path.ends_with(".tsv") ? line.substr(line.find('\t') + 1) : line);
  }
  return rows;
}

double count_megabytes(const Strings& rows) {
  double megabytes = 0;
  for (const std::string& row : rows) megabytes += static_cast<double>(row.size()) / 1e6;
  return megabytes;
}

Strings insert_spaces(Strings rows) {
  for (std::string& row : rows) {
    std::string spaced;
    for (const char byte : row) {
      if ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') spaced += {byte, ' '};
    }
    row = spaced;
  }
  return rows;
}

Dictionary::Dictionary(std::span<const match::Entry> entries, bool include_builtin)
    : bytes_(compile(entries, include_builtin)), image_({bytes_.data(), bytes_.size()}) {}

Dictionary::Dictionary(const Strings& words) : Dictionary(make_entries(words), false) {}

Dictionary make_tenant_dictionary(const Strings& tenants) {
  constexpr std::size_t kWords = 20;
  const Strings common{"trash", "stupid", "idiot", "hate", "ugly"};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): every run has the same words
  Strings words;
  for (std::size_t index = 0; index < kWords * tenants.size(); ++index) {
    std::string& word = words.emplace_back(index % kWords < common.size() ? common[index % kWords] : "");
    for (std::size_t size = word.empty() ? 6 + random() % 4 : 0; size > 0; --size)
      word += static_cast<char>('a' + random() % 26);
  }
  std::vector<match::Entry> entries = make_entries(words);
  for (std::size_t index = 0; index < entries.size(); ++index) entries[index].scope = tenants[index / kWords];
  return {entries, true};
}

}  // namespace wordfilter::bench
