// Wraps an engine's scanner, and adds the entries inside identifiers and hashtags if MatchOptions asks for
// them.
//
// An engine needs spaces between words. So each identifier is rewritten in its plausible segmentations, the
// engine scans those, and the hits that are words of the identifier (word_breaks.h) are mapped back. For
// xBigdick_69 in `profanity` mode, the segmentations are
//
//   x Bigdick 69    a space at each subword boundary (letters.h)
//   dick            each substring that passes the prefilter (prefilter.h)
//
// `words` mode has no prefilter. There, adalovelace is tried with one or two spaces at every position.
#pragma once

#include <memory>
#include <span>

#include "dictionary/image.h"
#include "engine/engine.h"

namespace wordfilter::match::identifier {

// The images are the scanner's layers, and the settings those of the dictionary.
std::unique_ptr<Scanner> create_scanner(const Settings& settings, std::span<const Image* const> images);

}  // namespace wordfilter::match::identifier
