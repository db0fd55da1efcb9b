// censor_words: a list of words compiled in `profanity` mode, and an LRU cache of such lists.
//
// A generated column is a new call site in each statement, and a join may alternate between a few lists, so
// the small lists that were used last are kept.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "api/censor.h"

namespace wordfilter::api {

class WordList {
 public:
  // `cache_key` is any serialization of `words`.
  WordList(std::string_view cache_key, std::span<const std::string_view> words);

  // Throws Error(limit_exceeded) for a list that is too large to compile in each process.
  static void check_size(std::size_t word_count, std::size_t byte_count);

  std::string_view cache_key() const { return cache_key_; }
  std::size_t size() const { return cache_key_.size() + image_bytes_.size(); }

 private:
  friend class WordListCache;

  Vector<char> image_bytes_;
  String cache_key_;
  match::Image image_;
  LocalDictionary dictionary_;
  std::size_t max_text_size_ = 0;  // since the matcher's buffers were last released
};

class WordListCache {
 public:
  // Null on a miss.
  std::shared_ptr<WordList> find(std::string_view cache_key);
  // Does nothing for a list that alone exceeds the cache's capacity.
  void insert(const std::shared_ptr<WordList>& list);

  // Masks the words of `list`, which need not be cached. The matcher's buffers grow with the text, and are
  // released afterwards if those of all lists would be too large.
  void censor_words(WordList& list, const Document& text, markup::Format format, const Mask& mask,
                    DocumentEditor& editor);

 private:
  void limit_buffers(WordList& list, std::size_t text_size) noexcept;

  Vector<std::shared_ptr<WordList>> lists_;  // the most recently used first
  Options options_;                          // only the format changes between calls
};

}  // namespace wordfilter::api
