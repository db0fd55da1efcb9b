#include "search/image_builder.h"

#include <algorithm>

#include "search/builtin_images.h"
#include "search/pipeline.h"
#include "text/utf8.h"

namespace wordfilter::match {

bool is_term_too_long(std::string_view term) {
  return term.size() > kMaxEntryLength && text::count_chars(term) > kMaxEntryLength;
}

ImageBuilder::ImageBuilder(const Settings& settings)
    : settings_(settings), index_(get_engine(settings.mode).create_builder(settings)) {}

void ImageBuilder::add(Entry entry) {
  poll_interrupts();
  entry.term = text::trim(entry.term);
  entry.severity = std::clamp(entry.severity, kMildSeverity, kSevereSeverity);
  if (entry.term.empty() || is_term_too_long(entry.term)) return;
  if (settings_.include_builtin && !entry.builtin) {
    if (const uint32_t lemma_id = find_lemma_id(entry.term); lemma_id != 0)
      posting_lists_.add_to_lemma(lemma_id, entry);
  }
  if (!posting_lists_.try_add(entry) && add_to_index(entry)) ++summary_.term_count;
}

bool ImageBuilder::add_to_index(const Entry& entry) {
  if (needs_identifier_prefilter(settings_)) identifier_prefilter_.add(entry.term);
  if (entry.allow || entry.builtin || entry.is_group_ref) summary_.has_only_simple_rows = false;
  return index_->add(entry);
}

Vector<char> ImageBuilder::finish(std::string_view metadata) {
  ImageWriter writer(settings_);
  writer.add_section(SectionTag::metadata, [&](Vector<char>& image) {
    image.insert(image.end(), metadata.begin(), metadata.end());
  });
  // This adds entries to the sections that follow.
  writer.add_section(SectionTag::posting_lists, [&](Vector<char>& image) {
    posting_lists_.write(image, [&](const Entry& group_ref, uint32_t row_count) {
      if (add_to_index(group_ref)) summary_.term_count += row_count;
    });
  });
  if (needs_identifier_prefilter(settings_)) {
    writer.add_section(SectionTag::identifier_prefilter,
                       [&](Vector<char>& image) { identifier_prefilter_.write(image); });
  }
  writer.add_section(get_index_tag(settings_.mode), [&](Vector<char>& image) { index_->write(image); });
  return writer.finish(summary_);
}

void for_each_image_entry(const Image& image, const std::function<void(EntryRef)>& visit) {
  std::size_t step = 0;
  get_engine(image.settings().mode).for_each_entry(image.index(), [&](EntryRef entry) {
    poll_interrupts(step++);
    if (!entry.is_group_ref()) return visit(entry);
    for (const PostingLists::Posting posting : image.posting_lists().get_term_list(entry)) {
      poll_interrupts(step++);
      visit(image.posting_lists().get_entry(posting));
    }
  });
}

uint64_t count_terms(const DictionaryView& view, const EntryFilter* invisible) {
  const Settings& settings = view.base->settings();
  uint64_t count =
      settings.include_builtin ? get_builtin_image(settings, BuiltinLists::defaults).term_count() : 0;
  for (const Image* image : {view.base, view.overlay}) {
    if (image == nullptr) continue;
    count += image->term_count();
    if (invisible == nullptr && (view.hidden == nullptr || image != view.base)) continue;
    for_each_image_entry(*image,
                         [&](EntryRef entry) { count -= view.hides(entry, image, invisible) ? 1 : 0; });
  }
  return count;
}

}  // namespace wordfilter::match
