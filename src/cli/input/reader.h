// Reads a file or standard input in blocks of whole lines, converted to UTF-8 with ICU and validated.
#pragma once

#include <unicode/ucnv.h>

#include <cstddef>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace wordfilter::cli {

inline constexpr const char* kStandardInput = "-";

// Returns the file's bytes, without conversion.
std::string read_binary_file(const std::string& path);

class BlockReader {
 public:
  // `encoding` is any name that ICU knows. A byte-order mark overrides it.
  BlockReader(const std::string& path, const std::string& encoding);

  // Waits for one line, and returns it with all other complete lines that have arrived. The result is empty
  // at the end of the input, and valid until the next call. Invalid text throws a LineError, after the lines
  // before it have been returned.
  std::string_view read_block();
  // Whether read_block would return without waiting. Invalidates the last block.
  bool is_block_ready();
  // The number of the last block's first line, from 1.
  std::size_t first_line_number() const { return first_line_number_; }

  // Returns the whole input, without a byte-order mark.
  std::string read_all();

 private:
  void fill_buffer();
  void set_encoding(const std::string& encoding);
  void append_decoded(std::string_view bytes);

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  bool is_at_start_ = true;
  bool is_at_end_ = false;
  std::string raw_buffer_;

  std::string encoding_;
  icu::LocalUConverterPointer decoder_;  // null for UTF-8

  std::string text_;  // the last block, followed by the text read after it
  std::size_t block_size_ = 0;
  std::size_t first_line_number_ = 1;
};

}  // namespace wordfilter::cli
