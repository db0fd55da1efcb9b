#include "search/identifier/scanner.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <tuple>

#include "base/containers.h"
#include "base/interruptible.h"
#include "engine/engine.h"
#include "engine/forwarding_sink.h"
#include "engine/profanity/index.h"
#include "search/identifier/letters.h"
#include "search/identifier/prefilter.h"
#include "search/identifier/word_breaks.h"
#include "text/ascii.h"
#include "text/utf8.h"

namespace wordfilter::match::identifier {

namespace {

// ---- Searching one identifier

// The segmentations of one identifier as a single text, one paragraph each, with a map back to its letters.
class SegmentationBuffer {
 public:
  // `letters` are those of `identifier`. Both must stay valid until the next start().
  void start(std::string_view identifier, std::span<const Letter> letters) {
    identifier_ = identifier;
    letters_ = letters;
    size_ = 0;
  }

  // Adds letters [begin, end), with a space before each one for which `breaks_before(index)` holds. Other
  // separators are kept.
  template <class BreaksBefore>
  void add(uint32_t begin, uint32_t end, BreaksBefore breaks_before) {
    // At most a space for each letter, and a blank line.
    const std::size_t max_size = size_ + (letters_[end - 1].end - letters_[begin].begin) + (end - begin) + 2;
    char* out = ensure_size(text_, max_size) + size_;
    uint32_t* indexes = ensure_size(letter_indexes_, max_size) + size_;
    const auto write = [&](char byte, uint32_t index) {
      *out++ = byte;
      *indexes++ = index;
    };
    for (uint32_t index = begin, offset = letters_[begin].begin; index < end; ++index) {
      const Letter letter = letters_[index];
      if (index > begin && breaks_before(index)) {
        write(' ', index);
        offset = letter.begin;
      }
      for (; offset < letter.end; ++offset) write(identifier_[offset], index);
    }
    write('\n', end - 1);
    write('\n', end - 1);
    size_ = out - text_.data();
  }

  void add(uint32_t begin, uint32_t end) {
    add(begin, end, [](uint32_t /*index*/) { return false; });
  }

  std::string_view text() const { return {text_.data(), size_}; }
  // The index of the letter that byte `offset` of the text belongs to.
  uint32_t get_letter_index(uint32_t offset) const { return letter_indexes_[offset]; }

 private:
  std::string_view identifier_;
  std::span<const Letter> letters_;
  std::size_t size_ = 0;  // of `text_` and `letter_indexes_`
  Vector<char> text_;
  Vector<uint32_t> letter_indexes_;
};

class IdentifierSearch {
 public:
  // `indexes` are the layers of `engine`, and `prefilters` has one element for each.
  IdentifierSearch(Mode mode, Scanner& engine, std::span<const Index> indexes,
                   std::span<const Prefilter> prefilters);

  // Precedes the `search_identifier` calls for one text.
  void start_call() {
    if (!private_prefilters_.empty()) [[unlikely]] {
      prefilters_ = shared_prefilters_;
      private_prefilters_.clear();
    }
    scanned_bytes_ = 0;
    byte_limit_ = byte_budget_;
  }

  // Appends the candidates of text[begin, end) to `found`. `sink` is only queried. Returns true if the engine
  // has scanned the identifier as written, and found nothing.
  bool search_identifier(std::string_view text, uint32_t begin, uint32_t end, const CandidateSink& sink,
                         Vector<Match>& found);

 private:
  void add_boundary_splits();
  void add_likely_substrings(const CandidateSink& sink);
  void drop_hidden_entries(const CandidateSink& sink);
  void add_phrase_splits(LetterRange range, const Skeleton& whole);
  void add_splits(LetterRange range, uint32_t min_word_length);
  void add_name_splits();
  uint32_t count_added_spaces(const Match& candidate) const;
  bool has_entry_skeleton(const Match& candidate, LetterRange hit);
  bool is_word(const Match& candidate, LetterRange hit) const;

  Mode mode_;
  Scanner& engine_;
  SmallVector<Index, 3> indexes_;
  SmallVector<Prefilter, 3> shared_prefilters_, prefilters_;

  // Other tenants' entries can make a shared prefilter accept everything. A call that has scanned more bytes
  // than its budget therefore continues with private prefilters of the entries that it can see.
  std::size_t byte_budget_, byte_limit_ = 0, scanned_bytes_ = 0;
  Vector<Vector<char>> private_prefilters_;

  Vector<Letter> letters_;
  Vector<Letter> term_letters_;
  Vector<uint32_t> split_indexes_;  // the letters before which a space may be inserted
  SegmentationBuffer segmentations_;
  Vector<Match> candidates_;
  Vector<LetterRange> hits_;
};

// In letters. Concatenated words are searched only in identifiers of up to kMaxIdentifierLength.
constexpr uint32_t kMaxIdentifierLength = 100, kMaxEntryLength = 24, kMinEntryLength = 3;
constexpr std::size_t kMinByteBudget = 16384;

// The target's context rules apply to the original text, so nothing counts as masked in a segmentation.
class SegmentationSink final : public CollectingSink {
 public:
  using CollectingSink::CollectingSink;
  void resolve_overlaps(Vector<Match>& matches) const override { matches.clear(); }
};

IdentifierSearch::IdentifierSearch(Mode mode, Scanner& engine, std::span<const Index> indexes,
                                   std::span<const Prefilter> prefilters)
    : mode_(mode),
      engine_(engine),
      indexes_(indexes.begin(), indexes.end()),
      shared_prefilters_(prefilters.begin(), prefilters.end()),
      prefilters_(shared_prefilters_),
      byte_budget_(kMinByteBudget) {
  if (mode != Mode::profanity) return;
  for (const Index index : indexes) byte_budget_ += profanity::IndexView(index).user_entries_size;
}

void IdentifierSearch::drop_hidden_entries(const CandidateSink& sink) {
  byte_limit_ = SIZE_MAX;
  private_prefilters_.resize(indexes_.size());
  for (std::size_t layer = 0; layer < indexes_.size(); ++layer) {
    const auto visible = profanity::list_visible_entries(profanity::IndexView(indexes_[layer]), layer, sink);
    if (!visible) continue;
    PrefilterBuilder builder;
    for (const EntryRef entry : *visible) {
      poll_interrupts();
      builder.add(entry.term());
    }
    builder.write(private_prefilters_[layer]);
    prefilters_[layer] = Prefilter(private_prefilters_[layer].data());
  }
}

bool IdentifierSearch::search_identifier(std::string_view text, uint32_t begin, uint32_t end,
                                         const CandidateSink& sink, Vector<Match>& found) {
  const std::string_view identifier = text.substr(begin, end - begin);
  read_letters(identifier, letters_);
  if (letters_.empty()) return false;
  segmentations_.start(identifier, as_span(letters_));
  // For a hashtag, the engine's scan of the whole text covers the spelling as written.
  const bool scans_as_written = mode_ == Mode::profanity && sink.options.identifier;
  if (scans_as_written) segmentations_.add(0, letters_.size());
  add_boundary_splits();
  const std::size_t substrings_offset = mode_ == Mode::profanity ? segmentations_.text().size() : SIZE_MAX;
  if (letters_.size() <= kMaxIdentifierLength && mode_ == Mode::profanity) add_likely_substrings(sink);
  if (letters_.size() <= kMaxIdentifierLength && mode_ == Mode::words) add_name_splits();
  if (segmentations_.text().empty()) return false;

  SegmentationSink collector(sink);
  collector.continues_call = scanned_bytes_ > 0;
  scanned_bytes_ += segmentations_.text().size();
  collector.collect(engine_, segmentations_.text(), candidates_);
  if (candidates_.empty())
    return scans_as_written && letters_.front().begin == 0 && letters_.back().end == identifier.size();

  const auto get_letter_range = [&](const Match& match) {
    return LetterRange{segmentations_.get_letter_index(match.begin),
                       segmentations_.get_letter_index(match.end - 1) + 1};
  };
  const auto is_spurious = [&](const Match& match) {
    // No match may span two segmentations.
    if (get_matched_text(segmentations_.text(), match).contains('\n')) return true;
    return match.begin >= substrings_offset && !has_entry_skeleton(match, get_letter_range(match));
  };
  candidates_.erase(std::remove_if(candidates_.begin(), candidates_.end(), is_spurious), candidates_.end());

  hits_.clear();
  for (const Match& candidate : candidates_) {
    if (letters_.size() <= kMaxIdentifierLength && sink.is_match(candidate))
      hits_.push_back(get_letter_range(candidate));
  }
  for (Match candidate : candidates_) {
    const LetterRange hit = get_letter_range(candidate);
    if (!sink.is_allow_entry(candidate) && !is_word(candidate, hit)) continue;
    candidate.folded_length -= std::min(candidate.folded_length, count_added_spaces(candidate));
    candidate.begin = begin + letters_[hit.begin].begin;
    candidate.end = begin + letters_[hit.end - 1].end;
    append(found, candidate);
  }
  return false;
}

uint32_t IdentifierSearch::count_added_spaces(const Match& candidate) const {
  uint32_t count = 0;
  for (uint32_t offset = candidate.begin; offset < candidate.end; ++offset) {
    if (segmentations_.text()[offset] == ' ' &&
        letters_[segmentations_.get_letter_index(offset)].boundary != BoundaryKind::separator)
      ++count;
  }
  return count;
}

// A substring may have passed the prefilter as a false positive, or for a row that this call must not see.
// This repeats the test for the candidate's own entry.
bool IdentifierSearch::has_entry_skeleton(const Match& candidate, LetterRange hit) {
  const uint32_t size = hit.end - hit.begin;
  if (size < kMinEntryLength || size > kMaxEntryLength) return false;
  read_letters(candidate.entry.term(), term_letters_);
  return make_skeleton(as_span(term_letters_)).hash() ==
         make_skeleton(as_span(letters_).subspan(hit.begin, size)).hash();
}

bool IdentifierSearch::is_word(const Match& candidate, LetterRange hit) const {
  if (mode_ == Mode::substring) return true;
  if (mode_ == Mode::words) return is_between_words(as_span(letters_), hit, as_span(hits_));
  if (profanity::split_wildcards(candidate.entry.term()).wildcard_count() > 0 &&
      !is_valid_wildcard_match(as_span(letters_), hit, candidate.entry.term().size()))
    return false;
  // An entry that is also a benign word needs stronger evidence than rare letters.
  const BuiltinAttributes attributes = candidate.entry.attributes();
  const bool is_ambiguous =
      !attributes.benign_in.empty() ||
      (attributes.flags & (BuiltinAttributes::kBenignSense | BuiltinAttributes::kNeedsCue)) != 0;
  return is_word_in_identifier(as_span(letters_), hit, as_span(hits_), is_ambiguous);
}

void IdentifierSearch::add_boundary_splits() {
  const auto split_at = [&](BoundaryKind weakest) {
    if (!std::ranges::contains(as_span(letters_).subspan(1), weakest, &Letter::boundary)) return;
    segmentations_.add(0, letters_.size(),
                       [&](uint32_t index) { return letters_[index].boundary >= weakest; });
  };
  split_at(BoundaryKind::digit);
  split_at(BoundaryKind::case_change);
  split_at(BoundaryKind::separator);
}

void IdentifierSearch::add_likely_substrings(const CandidateSink& sink) {
  for (uint32_t begin = 0; begin + kMinEntryLength <= letters_.size(); ++begin) {
    if (scanned_bytes_ + segmentations_.text().size() > byte_limit_) [[unlikely]]
      drop_hidden_entries(sink);
    Skeleton skeleton;
    skeleton.add(letters_[begin].lower);
    skeleton.add(letters_[begin + 1].lower);
    const uint32_t last_end = std::min<std::size_t>(letters_.size(), begin + kMaxEntryLength);
    for (uint32_t end = begin + kMinEntryLength; end <= last_end; ++end) {
      skeleton.add(letters_[end - 1].lower);
      unsigned kinds = 0;
      for (const Prefilter& prefilter : prefilters_) kinds |= prefilter.probe_kinds(skeleton.hash());
      const auto may_contain = [&](Prefilter::Kind kind) { return (kinds >> kind & 1) != 0; };
      if (skeleton.is_indexed_prefix() && !may_contain(Prefilter::prefix)) break;
      if (may_contain(Prefilter::word)) segmentations_.add(begin, end);
      if (may_contain(Prefilter::phrase)) add_phrase_splits({begin, end}, skeleton);
    }
  }
}

void IdentifierSearch::add_phrase_splits(LetterRange range, const Skeleton& whole) {
  split_indexes_.clear();
  Skeleton start;
  for (uint32_t index = range.begin + 1; index < range.end; ++index) {
    start.add(letters_[index - 1].lower);
    const auto has_separator = [&](const Prefilter& prefilter) {
      return prefilter.may_contain(Prefilter::separator, whole.hash_separator(start));
    };
    if (std::ranges::any_of(prefilters_, has_separator)) split_indexes_.push_back(index);
  }
  add_splits(range, 1);
}

// Adds `range` with a space at each one of `split_indexes_`, and at each pair of them.
void IdentifierSearch::add_splits(LetterRange range, uint32_t min_word_length) {
  poll_interrupts();
  for (const uint32_t first : split_indexes_) {
    segmentations_.add(range.begin, range.end, [&](uint32_t index) { return index == first; });
    for (const uint32_t second : split_indexes_) {
      if (second < first + min_word_length) continue;
      segmentations_.add(range.begin, range.end,
                         [&](uint32_t index) { return index == first || index == second; });
    }
  }
}

void IdentifierSearch::add_name_splits() {
  constexpr uint32_t kMinRunLength = 7, kMaxRunLength = 30, kMinNameLength = 2;
  const uint32_t size = letters_.size();
  for (uint32_t begin = 0, end = 1; begin < size; begin = end++) {
    while (end < size && letters_[end].boundary == BoundaryKind::none) ++end;
    // An upper-case letter may be inside a name: RonaldMcDonald.
    if (end < size && letters_[end].boundary == BoundaryKind::case_change) {
      segmentations_.add(0, size, [&](uint32_t index) {
        return index != end && letters_[index].boundary != BoundaryKind::none;
      });
    }
    // Scripts without spaces need no segmentation.
    const bool is_run = end - begin >= kMinRunLength && end - begin <= kMaxRunLength &&
                        letters_[begin].is_alphabetic && letters_[begin].lower < 0x900;
    if (!is_run) continue;
    split_indexes_.resize(end - begin + 1 - 2 * kMinNameLength);
    std::iota(split_indexes_.begin(), split_indexes_.end(), begin + kMinNameLength);
    add_splits({begin, end}, kMinNameLength);
  }
}

// ---- Scanning a text

// In bytes. A longer token is processed in chunks, which bounds the memory.
constexpr std::size_t kMaxChunkSize = 4096;

auto get_identity(const Match& match) { return std::tuple(match.begin, match.end, match.entry.begin()); }

// Merges the engine's candidates with those that were found in identifiers, and forwards them in order
// without duplicates.
class MergingSink final : public ForwardingSink {
 public:
  // If `identifier_text` is not empty, the engine's own candidates inside one of its identifiers are dropped:
  // `found` has those that are valid.
  MergingSink(CandidateSink& sink, std::span<const Match> found, std::string_view identifier_text)
      : ForwardingSink(sink), sink_(sink), rest_(found), identifier_text_(identifier_text) {}

  bool advance_watermark(uint32_t offset) override {
    flush_before(offset);
    return sink_.advance_watermark(offset);
  }

  void flush_before(uint32_t offset) {
    const auto is_superseded = [&](const Match& match) {
      if (identifier_text_.empty() || match.begin >= offset || sink_.is_allow_entry(match)) return false;
      const std::string_view matched = get_matched_text(identifier_text_, match);
      return std::ranges::none_of(matched, text::is_space_or_control) &&
             std::ranges::any_of(matched, text::is_ascii_letter);
    };
    candidates.erase(std::remove_if(candidates.begin(), candidates.end(), is_superseded), candidates.end());
    for (; !rest_.empty() && rest_.front().begin < offset; rest_ = rest_.subspan(1))
      candidates.push_back(rest_.front());
    sort_interruptible(candidates, [](const Match& left, const Match& right) {
      return std::tuple(get_identity(left), left.deviations) <
             std::tuple(get_identity(right), right.deviations);
    });
    const auto later = std::find_if(candidates.begin(), candidates.end(),
                                    [&](const Match& match) { return match.begin >= offset; });
    std::unique_copy(
        candidates.begin(), later, std::back_inserter(sink_.candidates),
        [](const Match& left, const Match& right) { return get_identity(left) == get_identity(right); });
    candidates.erase(candidates.begin(), later);
  }

 private:
  CandidateSink& sink_;
  std::span<const Match> rest_;
  std::string_view identifier_text_;
};

class IdentifierScanner final : public Scanner {
 public:
  IdentifierScanner(Mode mode, std::unique_ptr<Scanner> engine, std::span<const Index> indexes,
                    std::span<const Prefilter> prefilters)
      : mode_(mode), engine_(std::move(engine)), search_(mode, *engine_, indexes, prefilters) {}

  void scan(std::string_view text, CandidateSink& sink) override {
    found_.clear();
    search_.start_call();
    if (sink.options.identifier && text.size() <= kMaxChunkSize &&
        std::ranges::none_of(text, text::is_space_or_control)) {
      // Fast path: the text is one identifier, usually without a match.
      if (search_.search_identifier(text, 0, text.size(), sink, found_)) return;
    } else if (sink.options.identifier) {
      search_tokens(text, sink);
    } else if (sink.options.hashtags) {
      search_hashtags(text, sink);
    }
    const bool search_is_complete = sink.options.identifier && mode_ == Mode::profanity;
    if (found_.empty() && !search_is_complete) return engine_->scan(text, sink);

    sort_interruptible(found_,
                       [](const Match& left, const Match& right) { return left.begin < right.begin; });
    MergingSink merger(sink, as_span(found_), search_is_complete ? text : std::string_view());
    engine_->scan(text, merger);
    merger.flush_before(UINT32_MAX);
  }

 private:
  void search_tokens(std::string_view text, const CandidateSink& sink) {
    for (auto end = text.begin(); end != text.end();) {
      const auto begin = std::find_if_not(end, text.end(), text::is_space_or_control);
      end = std::find_if(begin, text.end(), text::is_space_or_control);
      search_chunks(text, begin - text.begin(), end - text.begin(), sink);
    }
  }

  void search_hashtags(std::string_view text, const CandidateSink& sink) {
    for (std::size_t offset = text.find('#'); offset != std::string_view::npos;
         offset = text.find('#', offset + 1)) {
      search_chunks(text, offset + 1, offset + 1 + measure_hashtag(text, offset), sink);
    }
  }

  void search_chunks(std::string_view text, std::size_t begin, std::size_t end, const CandidateSink& sink) {
    poll_interrupts(token_count_++);
    while (begin < end) {
      std::size_t chunk_end = std::min(end, begin + kMaxChunkSize);
      while (chunk_end < end && text::is_continuation(text[chunk_end])) --chunk_end;
      search_.search_identifier(text, begin, chunk_end, sink, found_);
      begin = chunk_end;
      if (begin < end) poll_interrupts();
    }
  }

  Mode mode_;
  std::unique_ptr<Scanner> engine_;
  IdentifierSearch search_;
  Vector<Match> found_;
  std::size_t token_count_ = 0;
};

}  // namespace

std::unique_ptr<Scanner> create_scanner(const Settings& settings, std::span<const Image* const> images) {
  SmallVector<Index, 3> indexes;
  SmallVector<Prefilter, 3> prefilters;
  for (const Image* image : images) {
    indexes.push_back(image->index());
    if (const auto section = image->find_section(SectionTag::identifier_prefilter); !section.empty())
      prefilters.emplace_back(section.data());
  }
  return std::make_unique<IdentifierScanner>(
      settings.mode, get_engine(settings.mode).create_scanner(settings, as_span(indexes)), as_span(indexes),
      as_span(prefilters));
}

}  // namespace wordfilter::match::identifier
