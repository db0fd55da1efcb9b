// The container format of a compiled dictionary: one flat, immutable, pointer-free block of tagged sections,
// which many processes can map. docs/architecture.md describes the layout, and search/image_builder.h fills
// it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/containers.h"
#include "dictionary/posting_lists.h"
#include "dictionary/settings.h"

namespace wordfilter::match {

// An image has at most one section with each tag.
enum class SectionTag : uint8_t {
  settings,
  metadata,  // the caller's own bytes
  posting_lists,
  identifier_prefilter,
  words_index,
  profanity_index,
  substring_index,
};
inline constexpr std::size_t kSectionTagCount = std::to_underlying(SectionTag::substring_index) + 1;

// Returns the tag of the index that the engine of `mode` reads.
SectionTag get_index_tag(Mode mode);

struct ImageSummary {
  uint64_t term_count = 0;
  bool has_only_simple_rows = true;  // EntryRef::is_simple_row holds for each entry of the index
};

// Locates each section by its tag. A section that is absent has size 0.
struct SectionExtent {
  uint64_t offset;
  uint64_t size;
};
using SectionDirectory = std::array<SectionExtent, kSectionTagCount>;

class ImageWriter {
 public:
  explicit ImageWriter(const Settings& settings);

  // Calls `write(Vector<char>& image)`, which appends the section. The image's size is then a multiple of 64.
  template <class Write>
  void add_section(SectionTag tag, Write write) {
    const std::size_t offset = align_end();
    write(bytes_);
    directory_[std::to_underlying(tag)] = {offset, bytes_.size() - offset};
  }

  // Writes the header and the checksums, and moves the image out.
  Vector<char> finish(const ImageSummary& summary);

 private:
  std::size_t align_end();

  bool include_builtin_;
  SectionDirectory directory_{};
  Vector<char> bytes_;
};

// A view of an image's bytes, which must be aligned to 8 and outlive it.
class Image {
 public:
  // Reads only the header and the settings. Throws Error(corrupt_data) if they are damaged, if the size is
  // wrong, or if an incompatible build of this library wrote the image.
  explicit Image(std::string_view bytes);

  // Checks every byte against the stored checksum.
  bool is_intact() const;

  // Returns an empty view if the section is absent. Its address is aligned to 8.
  std::string_view find_section(SectionTag tag) const {
    const SectionExtent extent = directory_[std::to_underlying(tag)];
    return bytes_.substr(extent.offset, extent.size);
  }

  const char* data() const { return bytes_.data(); }
  std::size_t size() const { return bytes_.size(); }
  const Settings& settings() const { return settings_; }
  uint64_t term_count() const { return summary_.term_count; }
  bool has_only_simple_rows() const { return summary_.has_only_simple_rows; }
  std::string_view metadata() const { return find_section(SectionTag::metadata); }
  std::string_view index() const { return find_section(get_index_tag(settings_.mode)); }
  const PostingLists& posting_lists() const { return posting_lists_; }

 private:
  std::string_view bytes_;
  SectionDirectory directory_;
  ImageSummary summary_;
  Settings settings_;
  PostingLists posting_lists_;
};

}  // namespace wordfilter::match
