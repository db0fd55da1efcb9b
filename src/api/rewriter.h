// Copies a source with some ranges replaced, for censor and replace_terms. Each edit runs twice: first to
// measure the result, so that one that is too large is never built, and then to write it.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <functional>
#include <span>
#include <string_view>

#include "markup/visible_text.h"

namespace wordfilter::api {

// Returns a buffer of `size` bytes for a result, or throws.
using Allocate = std::function<char*(std::size_t size)>;

class Rewriter {
 public:
  // `edit(rewriter)` must make the same calls on both passes.
  template <class Edit>
  static std::string_view rewrite(std::string_view source, const Allocate& allocate, Edit&& edit) {
    Rewriter measurer(source, nullptr);
    edit(measurer);
    measurer.copy_to(source.size());
    Rewriter writer(source, allocate(measurer.size_));
    edit(writer);
    writer.copy_to(source.size());
    return {writer.out_, writer.size_};
  }

  // The offset up to which the source has been copied or skipped.
  std::size_t position() const { return position_; }

  // Throws if the result has reached 1 GB. An edit that is slow to measure calls this as it goes.
  void check_size() const;

  void copy_to(std::size_t offset) {
    assert(offset >= position_ && offset <= source_.size());
    write({source_.data() + position_, offset - position_});
    position_ = offset;
  }

  // Copies the source up to `range`, and skips `range`. The following writes are its replacement.
  void replace(ByteRange range, markup::Syntax syntax) {
    const std::size_t copied_from = position_;
    copy_to(range.begin);
    if (syntax != markup::Syntax::plain && copied_from < range.begin)
      follows_partial_markup_ =
          ends_in_partial_markup(source_.substr(copied_from, range.begin - copied_from));
    position_ = range.end;
  }

  void write(std::string_view bytes) {
    if (follows_partial_markup_ || bytes.size() > kMaxBytesPerWrite) [[unlikely]]
      return write_slow_path(bytes);
    if (out_ != nullptr) std::copy_n(bytes.data(), bytes.size(), out_ + size_);
    size_ += bytes.size();
  }

  void repeat(std::string_view bytes, std::size_t count) {
    if (bytes.size() == 1 && !follows_partial_markup_ && count <= kMaxBytesPerWrite) {
      if (out_ != nullptr) std::fill_n(out_ + size_, count, bytes.front());
      size_ += count;
      return;
    }
    for (std::size_t step = 0; step < count; ++step) {
      poll_interrupts(step);
      write(bytes);
    }
  }

 private:
  // A longer write checks for interrupts. Callers check between matches.
  static constexpr std::size_t kMaxBytesPerWrite = 16384;

  Rewriter(std::string_view source, char* out) : source_(source), out_(out) {}

  static bool ends_in_partial_markup(std::string_view source);
  void write_slow_path(std::string_view bytes);

  std::string_view source_;
  char* out_;  // null while measuring
  std::size_t size_ = 0;
  std::size_t position_ = 0;
  // The result ends in text such as "<" or "&am", which the next character must not turn into markup.
  bool follows_partial_markup_ = false;
};

}  // namespace wordfilter::api
