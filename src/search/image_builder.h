// Compiles entries into the sections of an image (dictionary/image.h), and enumerates them again.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "dictionary/view.h"
#include "engine/engine.h"
#include "search/identifier/prefilter.h"

namespace wordfilter::match {

// Whether a trimmed term has more than kMaxEntryLength characters.
bool is_term_too_long(std::string_view term);

class ImageBuilder {
 public:
  explicit ImageBuilder(const Settings& settings);

  // Copies `entry`, with its term trimmed and its severity clamped to 1..3. Omits it if the term is too long
  // or can never match.
  void add(Entry entry);

  // Stores `metadata` verbatim, for Image::metadata.
  Vector<char> finish(std::string_view metadata = {});

 private:
  bool add_to_index(const Entry& entry);

  Settings settings_;
  ImageSummary summary_;
  std::unique_ptr<IndexBuilder> index_;
  PostingListsBuilder posting_lists_;
  identifier::PrefilterBuilder identifier_prefilter_;
};

// Visits each entry that ImageBuilder::add kept. Group references are replaced with their rows.
void for_each_image_entry(const Image& image, const std::function<void(EntryRef)>& visit);

// Counts the entries of all scopes that `invisible` doesn't reject, including the default built-in ones.
uint64_t count_terms(const DictionaryView& view, const EntryFilter* invisible = nullptr);

}  // namespace wordfilter::match
