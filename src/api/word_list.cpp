#include "api/word_list.h"

#include <algorithm>
#include <string>

#include "base/error.h"
#include "dictionary/image.h"

namespace wordfilter::api {
namespace {

constexpr std::size_t kMaxWordCount = 1'000'000;
constexpr std::size_t kMaxListBytes = 32 << 20;

constexpr std::size_t kMaxCachedLists = 32;
constexpr std::size_t kMaxCachedListBytes = 4 << 20;
// The matchers keep buffers for texts of this total size.
constexpr std::size_t kMaxBufferedTextBytes = 256 << 10;

Vector<char> compile_words(std::span<const std::string_view> words) {
  match::ImageBuilder builder({.mode = Mode::profanity});
  for (const std::string_view word : words) {
    poll_interrupts();
    builder.add({.term = word});
  }
  return builder.finish();
}

}  // namespace

WordList::WordList(std::string_view cache_key, std::span<const std::string_view> words)
    : image_bytes_(compile_words(words)),
      cache_key_(cache_key),
      image_({image_bytes_.data(), image_bytes_.size()}),
      dictionary_({&image_}) {}

void WordList::check_size(std::size_t word_count, std::size_t byte_count) {
  if (word_count <= kMaxWordCount && byte_count <= kMaxListBytes) return;
  const auto describe = [](std::size_t elements, std::size_t bytes) {
    return std::to_string(elements) + " elements and " + std::to_string(bytes) + " bytes";
  };
  throw Error(ErrorKind::limit_exceeded, "array of words is too large",
              "Argument \"words\" has " + describe(word_count, byte_count) + "; the maximum is " +
                  describe(kMaxWordCount, kMaxListBytes) + '.',
              "Put the words in a dictionary, which all connections share, and use censor.");
}

std::shared_ptr<WordList> WordListCache::find(std::string_view cache_key) {
  const auto found = std::ranges::find(lists_, cache_key, &WordList::cache_key);
  if (found == lists_.end()) return nullptr;
  std::rotate(lists_.begin(), found, found + 1);
  return lists_.front();
}

void WordListCache::insert(const std::shared_ptr<WordList>& list) {
  if (list->size() > kMaxCachedListBytes) return;
  lists_.insert(lists_.begin(), list);
  std::size_t count = 0;
  for (std::size_t size = 0; count < std::min(lists_.size(), kMaxCachedLists); ++count) {
    if ((size += lists_[count]->size()) > kMaxCachedListBytes) break;
  }
  lists_.resize(count);
}

void WordListCache::censor_words(WordList& list, const Document& text, markup::Format format,
                                 const Mask& mask, DocumentEditor& editor) {
  options_.set_format(format);
  try {
    censor(Search(list.dictionary_, options_), text, mask, editor);
  } catch (...) {
    limit_buffers(list, text.size());
    throw;
  }
  limit_buffers(list, text.size());
}

void WordListCache::limit_buffers(WordList& list, std::size_t text_size) noexcept {
  if (text_size <= list.max_text_size_) return;
  list.max_text_size_ = text_size;
  std::size_t total_size = text_size;
  for (const auto& other : lists_) total_size += other.get() != &list ? other->max_text_size_ : 0;
  if (total_size <= kMaxBufferedTextBytes) return;
  const auto release_buffers = [](WordList& target) {
    target.dictionary_.release_memory();
    target.max_text_size_ = 0;
  };
  release_buffers(list);
  for (const auto& other : lists_) release_buffers(*other);
}

}  // namespace wordfilter::api
