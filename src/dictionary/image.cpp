#include "dictionary/image.h"

#include <unicode/uvernum.h>

#include <cassert>
#include <type_traits>

#include "base/bytes.h"
#include "base/error.h"
#include "dictionary/builtin/lists.h"

namespace wordfilter::match {
namespace {

// Raise this whenever a section's layout, a hash or a folding rule changes.
constexpr uint64_t kLayoutVersion = 15;

constexpr std::size_t kSectionAlignment = 64;

struct ImageHeader {
  uint64_t header_checksum;  // of the bytes from the next field to the end of the settings section
  uint64_t body_checksum;    // of all bytes after the header
  uint64_t size;
  uint64_t term_count;
  uint32_t has_only_simple_rows;
  uint32_t include_builtin;
  SectionDirectory directory;
};

// The start of the settings section. The prefixes follow it as counted strings.
struct StoredSettings {
  text::LanguageSet inflect;
  uint32_t prefix_count;
  Mode mode;
  bool case_sensitive;
  bool has_prefixes;
  bool short_forms;
};

static_assert(std::has_unique_object_representations_v<ImageHeader> &&
                  std::has_unique_object_representations_v<StoredSettings>,
              "padding would make the checksums indeterminate");

// The seed rejects the images that another version of the library, of ICU or of the built-in lists wrote.
uint64_t compute_header_checksum(std::string_view image, const ImageHeader& header) {
  constexpr uint64_t kVersions = kLayoutVersion << 8 | U_ICU_VERSION_MAJOR_NUM;
  const SectionExtent settings = header.directory[std::to_underlying(SectionTag::settings)];
  constexpr std::size_t kSkippedSize = sizeof header.header_checksum;
  return hash_bytes(image.substr(kSkippedSize, settings.offset + settings.size - kSkippedSize),
                    header.include_builtin != 0 ? kVersions ^ get_builtin_fingerprint() : kVersions);
}

uint64_t compute_body_checksum(std::string_view image) {
  constexpr std::size_t kChunkSize = 1 << 22;
  uint64_t hash = 0;
  for (std::size_t offset = sizeof(ImageHeader); offset < image.size(); offset += kChunkSize) {
    poll_interrupts();
    hash = hash_bytes(image.substr(offset, kChunkSize), hash);
  }
  return hash;
}

ImageHeader read_header(std::string_view image) {
  if (image.size() >= sizeof(ImageHeader)) {
    const auto header = load<ImageHeader>(image.data());
    if (header.size == image.size() && header.header_checksum == compute_header_checksum(image, header))
      return header;
  }
  throw Error(ErrorKind::corrupt_data, "dictionary image is damaged or was written by another version");
}

void write_settings(Vector<char>& image, const Settings& settings) {
  const Vector<String> prefixes = settings.prefixes.value_or(Vector<String>());
  const StoredSettings stored{
      settings.inflect,        static_cast<uint32_t>(prefixes.size()), settings.mode,
      settings.case_sensitive, settings.prefixes.has_value(),          settings.short_forms};
  image.resize(image.size() + sizeof stored);
  store(image.data() + image.size() - sizeof stored, stored);
  for (const String& prefix : prefixes) append_counted(image, prefix);
}

Settings read_settings(const char* in, bool include_builtin) {
  const auto stored = load<StoredSettings>(in);
  in += sizeof stored;
  Settings settings{stored.mode, stored.case_sensitive, include_builtin,
                    {},          stored.inflect,        stored.short_forms};
  if (stored.has_prefixes) {
    for (Vector<String>& prefixes = settings.prefixes.emplace(); prefixes.size() < stored.prefix_count;)
      prefixes.emplace_back(read_counted(in));
  }
  return settings;
}

}  // namespace

SectionTag get_index_tag(Mode mode) {
  switch (mode) {
    case Mode::words:
      return SectionTag::words_index;
    case Mode::profanity:
      return SectionTag::profanity_index;
    case Mode::substring:
      return SectionTag::substring_index;
  }
  std::unreachable();
}

ImageWriter::ImageWriter(const Settings& settings)
    : include_builtin_(settings.include_builtin), bytes_(sizeof(ImageHeader)) {
  add_section(SectionTag::settings, [&](Vector<char>& image) { write_settings(image, settings); });
}

std::size_t ImageWriter::align_end() {
  bytes_.resize((bytes_.size() + kSectionAlignment - 1) / kSectionAlignment * kSectionAlignment);
  return bytes_.size();
}

Vector<char> ImageWriter::finish(const ImageSummary& summary) {
  const std::string_view image(bytes_.data(), bytes_.size());
  const ImageHeader header{0,
                           compute_body_checksum(image),
                           image.size(),
                           summary.term_count,
                           summary.has_only_simple_rows,
                           include_builtin_,
                           directory_};
  store(bytes_.data(), header);
  store(bytes_.data(), compute_header_checksum(image, header));
  return std::move(bytes_);
}

Image::Image(std::string_view bytes) : bytes_(bytes) {
  assert(reinterpret_cast<uintptr_t>(bytes.data()) % 8 == 0);
  const ImageHeader header = read_header(bytes);
  directory_ = header.directory;
  summary_ = {header.term_count, header.has_only_simple_rows != 0};
  settings_ = read_settings(find_section(SectionTag::settings).data(), header.include_builtin != 0);
  posting_lists_ = PostingLists(find_section(SectionTag::posting_lists));
}

bool Image::is_intact() const {
  return load<ImageHeader>(bytes_.data()).body_checksum == compute_body_checksum(bytes_);
}

}  // namespace wordfilter::match
