#include "cli/input/reader.h"

#include <poll.h>
#include <unicode/unistr.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>
#include <utility>

#include "cli/common/errors.h"
#include "cli/common/text.h"

namespace wordfilter::cli {
namespace {

constexpr std::size_t kReadSize = std::size_t{256} << 10;
constexpr std::size_t kMaxLineSize = std::size_t{256} << 20;
constexpr char kInvalidUtf8Byte = '\xFF';

std::FILE* open_input(const std::string& path) {
  std::FILE* file = path == kStandardInput ? stdin : std::fopen(path.c_str(), "rb");
  if (file == nullptr) throw std::system_error(errno, std::generic_category(), "cannot open " + path);
  return file;
}

std::size_t count_lines(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t end = 0; (end = text.find('\n', end)) != std::string_view::npos; ++end) ++count;
  return count;
}

std::string_view strip_incomplete_line(std::string_view text) { return text.substr(0, text.rfind('\n') + 1); }

}  // namespace

std::string read_binary_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot open " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

BlockReader::BlockReader(const std::string& path, const std::string& encoding)
    : path_(path), file_(open_input(path), std::fclose), raw_buffer_(kReadSize, '\0') {
  set_encoding(encoding);
}

std::string_view BlockReader::read_block() {
  first_line_number_ += count_lines(std::string_view(text_).substr(0, block_size_));
  text_.erase(0, block_size_);
  for (std::size_t offset = 0; !is_at_end_ && text_.find('\n', offset) == std::string::npos;) {
    if (text_.size() > kMaxLineSize) throw LineError(first_line_number_, "longer than 256 MiB");
    offset = text_.size();
    fill_buffer();
  }

  std::string_view block = is_at_end_ ? text_ : strip_incomplete_line(text_);
  if (const std::size_t valid_size = measure_valid_prefix(block); valid_size < block.size()) {
    const bool has_nul = block[valid_size] == '\0';
    block = strip_incomplete_line(block.substr(0, valid_size));
    if (block.empty()) {
      throw LineError(first_line_number_,
                      has_nul
                          ? "has a NUL byte; the input is binary, or needs --encoding UTF-16LE"
                          : "not valid " + encoding_ + "; name the encoding, as in --encoding windows-1252");
    }
  }
  block_size_ = block.size();
  return block;
}

bool BlockReader::is_block_ready() {
  pollfd input{.fd = fileno(file_.get()), .events = POLLIN, .revents = 0};
  if (!is_at_end_ && poll(&input, 1, 0) > 0) fill_buffer();
  return is_at_end_ || text_.find('\n', block_size_) != std::string::npos;
}

std::string BlockReader::read_all() {
  std::string text(strip_bom(read_block()));
  for (std::string_view block; !(block = read_block()).empty();) text += block;
  return text;
}

void BlockReader::fill_buffer() {
  // Unlike fread, read returns as soon as any bytes have arrived.
  const ssize_t size = read(fileno(file_.get()), raw_buffer_.data(), raw_buffer_.size());
  if (size < 0) throw std::system_error(errno, std::generic_category(), "cannot read " + path_);
  is_at_end_ = size == 0;
  std::string_view bytes(raw_buffer_.data(), static_cast<std::size_t>(size));
  if (std::exchange(is_at_start_, false)) {
    UErrorCode status = U_ZERO_ERROR;
    int32_t bom_size = 0;
    const char* bom_encoding =
        ucnv_detectUnicodeSignature(bytes.data(), static_cast<int32_t>(size), &bom_size, &status);
    if (bom_encoding != nullptr) set_encoding(bom_encoding);
    if (decoder_.isValid()) bytes.remove_prefix(static_cast<std::size_t>(bom_size));
  }
  if (decoder_.isValid()) {
    append_decoded(bytes);
  } else {
    text_ += bytes;
  }
}

void BlockReader::set_encoding(const std::string& encoding) {
  encoding_ = encoding;
  decoder_.adoptInstead(nullptr);
  if (ucnv_compareNames(encoding.c_str(), "UTF-8") == 0) return;
  UErrorCode status = U_ZERO_ERROR;
  decoder_.adoptInstead(ucnv_open(encoding.c_str(), &status));
  ucnv_setToUCallBack(decoder_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) throw UsageError("unknown encoding " + add_quotes(encoding));
}

void BlockReader::append_decoded(std::string_view bytes) {
  // The extra capacity is for a character that was split between two reads.
  std::u16string units(2 * bytes.size() + 16, u'\0');
  UChar* end = units.data();
  const char* source = bytes.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toUnicode(decoder_.getAlias(), &end, units.data() + units.size(), &source, bytes.end(), nullptr,
                 /*flush=*/is_at_end_ ? 1 : 0, &status);
  icu::UnicodeString(units.data(), static_cast<int32_t>(end - units.data())).toUTF8String(text_);
  if (U_FAILURE(status) != 0) {
    // Defers the error to read_block, which reports it with its line number.
    text_ += kInvalidUtf8Byte;
    is_at_end_ = true;
  }
}

}  // namespace wordfilter::cli
