#include "search/builtin_images.h"

#include <array>
#include <forward_list>
#include <vector>

#include "search/image_builder.h"

namespace wordfilter::match {
namespace {

// Each image is opened on first use, since reading its header costs a page fault.
template <BuiltinLists kLists>
const Image& open_embedded_image() {
  static const Image image(get_embedded_image(kLists));
  return image;
}

const Image& open_embedded_image(BuiltinLists lists) {
  using enum BuiltinLists;
  constexpr std::array<const Image& (*)(), kBuiltinListsCount> kOpeners{
      open_embedded_image<defaults>, open_embedded_image<every_language>, open_embedded_image<every_category>,
      open_embedded_image<all>};
  return kOpeners[std::to_underlying(lists)]();
}

Vector<char> rebuild_image(const Image& source, const Settings& settings) {
  ImageBuilder builder(settings);
  for_each_image_entry(source, [&](EntryRef entry) { builder.add(entry.unpack()); });
  return builder.finish();
}

struct RebuiltImage {
  RebuiltImage(const Settings& settings, BuiltinLists lists)
      : lists(lists),
        bytes(rebuild_image(open_embedded_image(lists), settings)),
        image({bytes.data(), bytes.size()}) {}

  BuiltinLists lists;
  Vector<char> bytes;
  Image image;
};

std::vector<Entry> parse_records(std::string_view records) {
  std::vector<Entry> entries;
  for (const char* in = records.begin(); in != records.end();) {
    Entry entry{.term = {}, .builtin = true};
    const auto severity = static_cast<int>(read_varint(in));
    entry.attributes.languages = {static_cast<text::Language>(read_varint(in))};
    entry.attributes.lemma_id = read_varint(in);
    entry.attributes.flags = read_varint(in);
    const uint64_t low_half = read_varint(in);
    entry.attributes.benign_in = text::LanguageSet::from_bits(uint64_t{read_varint(in)} << 32 | low_half);
    entry.term = read_counted(in);
    const std::string_view category = read_counted(in);
    entry.allow = severity == 0;
    if (!entry.allow) {
      entry.severity = severity;
      entry.category = category;
    }
    entries.push_back(entry);
  }
  return entries;
}

}  // namespace

const Image& get_builtin_image(const Settings& settings, BuiltinLists lists) {
  if (settings.mode == Mode::profanity && !settings.case_sensitive) return open_embedded_image(lists);

  // Never destroyed: the host's memory may be gone when the process exits.
  static auto& cache = *new std::forward_list<RebuiltImage>;
  for (const RebuiltImage& cached : cache) {
    if (cached.lists == lists && cached.image.settings() == settings) return cached.image;
  }
  return cache.emplace_front(settings, lists).image;
}

std::span<const Entry> get_builtin_entries() {
  static const std::vector<Entry> entries = parse_records(get_builtin_records());
  return entries;
}

}  // namespace wordfilter::match
