#include "api/rewriter.h"

#include <utility>

#include "base/error.h"
#include "markup/rewriting.h"
#include "markup/scanning.h"

namespace wordfilter::api {
namespace {

bool continues_markup(char byte) {
  return text::is_ascii_alphanumeric(byte) || text::is_one_of(byte, "/!?#;");
}

}  // namespace

bool Rewriter::ends_in_partial_markup(std::string_view source) {
  while (!source.empty() && text::is_ascii_alphanumeric(source.back())) source.remove_suffix(1);
  return source.ends_with('<') || source.ends_with("</") || source.ends_with('&') || source.ends_with("&#");
}

void Rewriter::check_size() const {
  if (size_ >= std::size_t{1} << 30)
    throw Error(ErrorKind::limit_exceeded, "result is too long", "It would have more than 1 GB.");
}

void Rewriter::write_slow_path(std::string_view bytes) {
  if (bytes.empty()) return;
  if (std::exchange(follows_partial_markup_, false) && continues_markup(bytes.front())) {
    String reference;
    markup::append_reference(reference, bytes.front());
    write(reference);
    bytes.remove_prefix(1);
  }
  if (out_ == nullptr) return void(size_ += bytes.size());
  for (std::size_t offset = 0; offset < bytes.size(); offset += kMaxBytesPerWrite) {
    poll_interrupts();
    write(bytes.substr(offset, kMaxBytesPerWrite));
  }
}

}  // namespace wordfilter::api
