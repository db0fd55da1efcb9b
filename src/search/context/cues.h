// How a WordTable holds cues, which tools/word_tables.cpp writes and neighbors.cpp reads.
#pragma once

#include <cstddef>

namespace wordfilter::match::context {

// The table has each cue followed by kEndOfCue, or by its own star. It also has each prefix of a cue followed
// by kStartOfCue, so that a search stops at the first letter that no cue has.
inline constexpr char kStartOfCue = '\1';
inline constexpr char kEndOfCue = '\2';

// The minimum number of ASCII letters before a cue's star.
inline constexpr std::size_t kMinOpenCueLength = 3;

}  // namespace wordfilter::match::context
