#include "engine/profanity/verifier.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "base/interruptible.h"
#include "engine/match.h"

namespace wordfilter::match::profanity {
namespace {

// Returns false for the typical segment, which needs no `split` or `spaced` search: ASCII words of several
// letters or digits, with spaces between them and punctuation after them.
bool may_have_pieces(std::string_view segment) {
  // The same holds for Chinese characters, which have these lead bytes.
  const auto is_chinese = [](char byte) {
    return text::is_continuation(byte) || (byte >= '\xE4' && byte <= '\xE9');
  };
  if (all_of_interruptible(segment, is_chinese)) return false;
  segment = segment.substr(0, segment.find_last_not_of(".,:;!?\"')") + 1);
  std::size_t letters = 0;
  return !all_of_interruptible(segment, [&](char byte) {
    if (!text::is_ascii_alphanumeric(byte) && (byte != ' ' || letters == 1)) return false;
    letters = byte == ' ' ? 0 : letters + 1;
    return true;
  });
}

bool is_letters_and_spaces(std::string_view bytes) {
  return all_of_interruptible(bytes, [](char byte) { return byte == ' ' || is_ascii_letter(byte); });
}

// A spaced run, from its first element to the last one other than ! * or #.
struct SpacedRun {
  DecodedChar first;
  uint32_t end = first.end;
  uint32_t letters = 1;

  void add(const DecodedChar& piece) {
    if (piece.is_star() || piece.symbol == '!') return;
    end = piece.end;
    ++letters;
  }
};

// Orders the candidates of one span, the best first. Among entries that stars make ambiguous, that is the
// most frequent one, which a built-in list has first.
auto get_preference_key(const Candidate& candidate) {
  const Match& match = candidate.match;
  return std::tuple(!candidate.is_weak, candidate.by_other_vowel, match.entry.builtin(), match.entry.allow(),
                    match.entry.builtin() ? nullptr : match.entry.begin(), ~match.folded_length,
                    match.deviations, candidate.has_wildcard,
                    candidate.has(TransformFlags::kMaskedLetters) ? 0 : -match.entry.severity(),
                    match.entry.begin());
}

// Whether `better` makes `other`, which has the same span, redundant for every choice of lists.
bool supersedes(const Candidate& better, const Candidate& other) {
  const EntryRef first = better.match.entry, second = other.match.entry;
  if (first == second) return true;
  if (!first.builtin() || !second.builtin() || first.allow() != second.allow()) return false;
  // The opaque-token rule may reject a wildcard's match where it accepts a whole word's: m0th3rfvck3r5.
  if (better.has_wildcard && !other.has_wildcard) return false;
  const BuiltinAttributes better_attributes = first.attributes(), other_attributes = second.attributes();
  const auto get_cue_flags = [](const BuiltinAttributes& attributes) {
    return attributes.flags & BuiltinAttributes::kNeedsCue;
  };
  const bool is_inexact = other.has_wildcard || other.has(TransformFlags::kMaskedLetters);
  return (better_attributes.languages & other_attributes.languages) == other_attributes.languages &&
         (better_attributes.flags & ~other_attributes.flags & BuiltinAttributes::kOptIn) == 0 &&
         (get_cue_flags(better_attributes) == 0 ||
          get_cue_flags(better_attributes) == get_cue_flags(other_attributes)) &&
         (is_inexact || first.category() == second.category());
}

// Stops at `max_count`, which one real letter reaches. A ! doesn't count.
int count_letter_likes(std::string_view text, int max_count) {
  int count = 0;
  for (std::size_t offset = 0; offset < text.size() && count < max_count;) {
    const CharInfo& info = get_char_info(text::read_next_char(text, offset));
    count += info.is_word_char() || info.kind == CharKind::syllable ? max_count
             : info.is_letter_like() && info.symbol != '!'          ? 1
                                                                    : 0;
  }
  return count;
}

// Whether `segment` has a letter, or two letter-like characters, outside the sorted `ranges`.
bool has_letters_outside(std::string_view text, Segment segment, std::span<const ByteRange> ranges) {
  constexpr int kMinLetters = 2;
  int count = 0;
  uint32_t offset = segment.begin;
  for (const ByteRange range : ranges) {
    if (range.begin > offset)
      count += count_letter_likes(text.substr(offset, range.begin - offset), kMinLetters);
    offset = std::max(offset, range.end);
  }
  if (segment.end > offset)
    count += count_letter_likes(text.substr(offset, segment.end - offset), kMinLetters);
  return count >= kMinLetters;
}

}  // namespace

std::span<const Candidate> Verifier::verify(std::string_view text, Segment& segment,
                                            const CandidateSink* sink) {
  const Segment initial_segment = segment;
  find_candidates(text, segment, sink);
  if (search_.is_over_budget() && sink != nullptr) [[unlikely]] {
    search_.drop_hidden_entries(*sink);
    segment = initial_segment;
    find_candidates(text, segment, sink);
  }
  return as_span(candidates_);
}

void Verifier::find_candidates(std::string_view text, Segment& segment, const CandidateSink* sink) {
  sink_ = sink;
  candidates_.clear();
  masked_.clear();
  search_.depends_on_neighbors = needs_sink_ = false;
  TextReader reader(text);
  search_all_modes(reader, segment);
  // Masks are stars, which can complete another match: b*ass*d would become b*****d. Searching the masked
  // text again makes censoring idempotent.
  constexpr int kMaxRounds = 6;
  for (int round = 0; round < kMaxRounds && !candidates_.empty() && mask_winners(text, segment, sink);
       ++round) {
    reader.set_masks(as_span(masked_));
    search_all_modes(reader, segment);
  }
}

void Verifier::search_all_modes(const TextReader& reader, Segment& segment) {
  segment.end = search_.search(reader, SeparatorMode::written, {segment.begin, segment.end}, candidates_);

  const std::string_view bytes = reader.text().substr(segment.begin, segment.end - segment.begin);
  if (may_have_pieces(bytes)) {
    bool has_joiner = false;
    std::size_t step = 0;
    for (DecodedChar before, character = reader.get_at(segment.begin); character.begin < segment.end;
         poll_interrupts(step++)) {
      has_joiner |=
          before.is_letter_like() && character.is_joiner() && reader.get_next(character).is_letter_like();
      if (!before.is_word_char() && is_isolated_letter(reader, before, character)) {
        const uint32_t begin = character.begin;
        character = search_spaced_run(reader, character, segment.end);
        has_joiner |= !is_letters_and_spaces(reader.text().substr(begin, character.end - begin)) ||
                      reader.get_next(character).is_joiner();
      }
      before = character;
      character = reader.get_next(character);
    }
    if (has_joiner) search_.search(reader, SeparatorMode::split, {segment.begin, segment.end}, candidates_);
  }
  if (search_.is_over_budget()) candidates_.clear();
  if (!candidates_.empty()) drop_redundant_candidates();
}

// Searches the spaced run that begins at `first`, and each part of it with uniform separators: `u r a
// b.i.t.c.h` has two. Returns the last element of the run.
DecodedChar Verifier::search_spaced_run(const TextReader& reader, const DecodedChar& first, uint32_t end) {
  const auto search = [&](const SpacedRun& run) {
    constexpr uint32_t kMinLetters = 3;
    if (run.letters < kMinLetters || run.first.is_star() || run.first.symbol == '!') return;
    const std::size_t before = candidates_.size();
    search_.search(reader, SeparatorMode::spaced, {run.first.begin, run.end}, candidates_);
    if ((run.first.symbol != 'a' && run.first.symbol != 'i') || run.letters == kMinLetters) return;
    // A leading a or I may be a word, which a wildcard must not include.
    const std::size_t with_first = candidates_.size();
    const uint32_t second = find_next_in_run(reader, run.first).value_or(run.first).begin;
    search_.search(reader, SeparatorMode::spaced, {second, run.end}, candidates_);
    const auto last = candidates_.nth(with_first);
    if (std::none_of(last, candidates_.end(), [&](const Candidate& found) { return is_active(found); }))
      return;
    candidates_.erase(std::remove_if(candidates_.nth(before), last, std::mem_fn(&Candidate::has_wildcard)),
                      last);
  };

  SpacedRun whole{first}, uniform{first};
  bool has_common_separators = true;
  std::string_view last_separator;
  DecodedChar last = first;
  std::size_t step = 0;
  for (auto piece = find_next_in_run(reader, last); piece && piece->begin < end;
       piece = find_next_in_run(reader, last), poll_interrupts(step++)) {
    const std::string_view separator = reader.text().substr(last.next, piece->begin - last.next);
    if (separator != last_separator) {
      search(uniform);
      uniform = {last};
      has_common_separators &= separator.find_first_not_of(" \t.-_") == std::string_view::npos;
    }
    whole.add(*piece);
    uniform.add(*piece);
    last = *piece;
    last_separator = separator;
  }
  search(uniform);
  if (has_common_separators && whole.first.begin != uniform.first.begin) search(whole);
  return last;
}

// Whether `candidate` may displace another. A row that is hidden from the call, or that belongs to another
// tenant, must not change the result.
bool Verifier::is_active(const Candidate& candidate) {
  if (candidate.match.entry.builtin()) return true;
  needs_sink_ = true;
  return sink_ != nullptr && sink_->is_visible(candidate.match);
}

// An affixed `allow` entry doesn't hide an entry that matches exactly: خولات is no plural of خولة.
bool Verifier::loses_to_exact_match(const Candidate& allow_candidate, std::span<const Candidate> preferred) {
  if (!allow_candidate.has(TransformFlags::kPrefix | TransformFlags::kEnding) ||
      !allow_candidate.match.entry.builtin() || !allow_candidate.match.entry.allow())
    return false;
  for (const Candidate& other : preferred) {
    const bool is_exact = other.match.transforms == 0;
    if (other.match.entry.builtin()) return is_exact && !other.match.entry.allow();
    if (is_exact && is_active(other) && !sink_->is_allow_entry(other.match)) return true;
  }
  return false;
}

void Verifier::drop_redundant_candidates() {
  if (candidates_.size() > 1) {
    sort_interruptible(candidates_, [](const Candidate& left, const Candidate& right) {
      const uint64_t first = get_span_key(left.match), second = get_span_key(right.match);
      return first != second ? first < second : get_preference_key(left) < get_preference_key(right);
    });
  }
  auto kept_end = candidates_.begin(), run_begin = kept_end;
  uint64_t span = 0;
  bool has_exact_reading = false;
  for (const Candidate& candidate : candidates_) {
    if (std::exchange(span, get_span_key(candidate.match)) != get_span_key(candidate.match)) {
      run_begin = kept_end;
      has_exact_reading = false;
    }
    // A digit stands for any vowel only if its leetspeak reading matches no entry.
    const auto is_exact_reading = [&](const Candidate& other) {
      return !other.by_other_vowel && !other.has_wildcard && is_active(other);
    };
    has_exact_reading |= candidate.match.entry.builtin() && is_exact_reading(candidate);
    const std::span<const Candidate> preferred(run_begin.get_ptr(), kept_end.get_ptr());
    if (candidate.is_weak || loses_to_exact_match(candidate, preferred) ||
        (candidate.by_other_vowel && (has_exact_reading || std::ranges::any_of(preferred, is_exact_reading))))
      continue;
    // Only built-in entries supersede others, and a span has few of those.
    const auto first_competitor =
        kept_end == run_begin || candidate.match.entry.builtin() ? run_begin : kept_end - 1;
    if (std::none_of(first_competitor, kept_end,
                     [&](const Candidate& kept) { return supersedes(kept, candidate); }))
      *kept_end++ = candidate;
  }
  candidates_.erase(kept_end, candidates_.end());
}

// Stores in `masked_` the ranges that this call would mask. Returns whether searching again can find more.
bool Verifier::mask_winners(std::string_view text, Segment segment, const CandidateSink* sink) {
  // Most segments are one word, so nothing is left outside the mask whichever candidate wins.
  ByteRange shared{0, UINT32_MAX};
  for (const Candidate& candidate : candidates_)
    shared = {std::max(shared.begin, candidate.match.begin), std::min(shared.end, candidate.match.end)};
  if (!has_letters_outside(text, segment, {&shared, shared.begin < shared.end ? 1U : 0U})) return false;

  needs_sink_ = true;
  if (sink == nullptr) return false;
  winners_.clear();
  for (const Candidate& candidate : candidates_) append(winners_, candidate.match);
  sink->resolve_overlaps(winners_);
  masked_.swap(masked_before_);
  masked_.clear();
  for (const Match& match : winners_) {
    if (masked_.empty() || masked_.back().end <= match.begin) append(masked_, {match.begin, match.end});
  }
  return !masked_.empty() && masked_ != masked_before_ &&
         has_letters_outside(text, segment, as_span(masked_));
}

}  // namespace wordfilter::match::profanity
