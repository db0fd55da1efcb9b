// Rules on the token that contains a hit. LinkClassifier finds links, e-mail addresses and data URIs.
// is_opaque_token distinguishes a machine-generated token (a UUID, a hash, a color, base64, a random ID) from
// a word.
//
// Hexadecimal tokens are recognized by their digits. Otherwise the characters around the entry's letters get
// a randomness score: it rises for an uncommon pair of letters, and for an upper-case letter or a digit
// inside a word, and falls for a common pair. A longer entry is less likely to occur by chance, so it has a
// higher threshold:
//
//   my_shit_day    my, da and ay are common pairs                    a word
//   q9Shit_x7Tz    two digits inside words, and the pair tz          opaque
//
// At most 128 bytes are read, however long the token is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "search/context/hit.h"

namespace wordfilter::match::context {

enum class TokenContext : uint8_t { prose, link, encoded_data };

class LinkClassifier {
 public:
  explicit LinkClassifier(std::string_view text = {}) : text_(text) {}

  TokenContext classify_hit(const Hit& hit);

 private:
  void parse_token(std::size_t inside);

  std::string_view text_;
  // The last token parsed, which many hits may share. Its link and its encoded data extend to its end.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t link_begin_ = 0;
  std::size_t data_begin_ = 0;
};

// `letters` is the term without wildcards. If `in_link`, each part of the host and the path is a token. User
// names look more random than words, so `is_identifier` raises the threshold.
bool is_opaque_token(const Hit& hit, std::string_view letters, bool has_wildcard, bool in_link,
                     bool is_identifier);

}  // namespace wordfilter::match::context
