// Reads the languages that a caller names.
#pragma once

#include "pg/server/boundary.h"
#include "text/language/language.h"

namespace wordfilter::pg {

// The codes may be in any letter case, and 'all' stands for the known ones. Throws a Problem that lists those
// for any other code.
wordfilter::text::LanguageSet parse_language_codes(const Vector<String>& codes,
                                                   wordfilter::text::LanguageSet known);

}  // namespace wordfilter::pg
