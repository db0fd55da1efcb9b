#include "pg/server/languages.h"

#include "api/options.h"
#include "pg/server/text.h"

namespace wordfilter::pg {

wordfilter::text::LanguageSet parse_language_codes(const Vector<String>& codes,
                                                   wordfilter::text::LanguageSet known) {
  Vector<String> utf8_codes;
  for (const std::string_view code : codes) utf8_codes.emplace_back(to_utf8(code));
  try {
    return api::parse_languages(utf8_codes, known);
  } catch (const Error& error) {
    throw ValidationError(get_sqlstate(error.kind()), to_server_encoding(error.what()), error.hint());
  }
}

}  // namespace wordfilter::pg
