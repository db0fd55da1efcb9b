#include "engine/profanity/trie_search.h"

#include <algorithm>
#include <array>

#include "base/bytes.h"
#include "base/maps.h"

namespace wordfilter::match::profanity {
namespace {

constexpr int kMaxStarRun = 16;
constexpr uint8_t kMaxFillers = 3;
// Stars in a huge dictionary would otherwise visit a whole level of its trie.
constexpr std::size_t kMaxThreads = 4096, kMaxTriedNodes = 8 * kMaxThreads;
// A shorter entry, doubled, is too often an ordinary word.
constexpr uint32_t kMinRepeatedLength = 3;

// With more threads than this, a duplicate is looked up by hash.
constexpr std::size_t kMaxLinearSearchThreads = 16;
// In bytes. Of one entry's longer candidates with one begin, only the longest is reported.
constexpr uint32_t kMaxShortCandidateSize = 128;

constexpr uint64_t kStepsBetweenChecks = 4096;
constexpr uint64_t kMinStepBudget = 4 * kStepsBetweenChecks, kUnlimitedSteps = uint64_t{1} << 62;

enum class Reading : uint8_t { itself, substitute, other_vowel, as_foreign, star };

void increment_saturating(uint8_t& counter) { counter += counter < UINT8_MAX ? 1 : 0; }

}  // namespace

class TrieSearch::Pass {
 public:
  Pass(TrieSearch& search, const Cursor& cursor, Vector<Candidate>& candidates)
      : search_(search), cursor_(cursor), candidates_(candidates) {}

  uint32_t run(uint32_t end) {
    auto &threads = search_.threads_, &next_threads = search_.next_threads_;
    threads.clear();
    if (!search_.long_candidates_.empty()) search_.long_candidates_ = HashMap<uint64_t, std::size_t>();
    const bool is_written = cursor_.separator_mode() == SeparatorMode::written;
    for (; current().kind != CharKind::out_of_text &&
           (current().begin < end || (is_written && !threads.empty()));
         cursor_.step()) {
      if (!search_.count_steps(1 + threads.size() + std::exchange(tried_nodes_, 0))) break;
      if (cursor_.reader().ends_blank_line(current())) threads.clear();
      // No entry begins with white space.
      if (threads.empty() && current().kind == CharKind::space) continue;
      compute_readings(!threads.empty());
      next_threads.clear();
      hashed_thread_count_ = 0;
      for (const Thread& thread : threads) advance_thread(thread);
      if (current().begin >= end && current().kind != CharKind::space) {
        // After masking, adjacent characters may join the match into one word.
        const bool touches_match = !candidates_.empty() &&
                                   candidates_.back().match.end == cursor_.previous.end &&
                                   cursor_.previous.next == current().begin && !current().is_cjk();
        if (next_threads.empty() && !current().is_separator() && !current().filler && !touches_match &&
            !is_vowel_lengthening(cursor_.previous.symbol, current().symbol))
          break;
        end = find_segment(cursor_.reader().text(), current().begin, current().begin).end;
      }
      if (current().begin < end) start_wildcards();
      for (const Thread& thread : threads) follow_self_loop(thread);
      if (current().begin < end) start_words();
      for (std::size_t i = 0, moved = next_threads.size(); i < moved; ++i) {
        if (next_threads[i].node.has_outputs() || cursor_.separator_mode() == SeparatorMode::spaced)
          visit_accept_state(next_threads[i]);
      }
      threads.swap(next_threads);
    }
    return end;
  }

 private:
  const DecodedChar& current() const { return cursor_.current; }

  // ---- What the current character can stand for

  void compute_readings(bool has_threads) {
    symbol_ = current().symbol | (search_.case_sensitive_ && current().is_upper ? kUpperCaseFlag : 0);
    substitutes_ = get_substitutes(cursor_);
    if (current().foreign && substitutes_ != 0 && !cursor_.may_be_latin()) substitutes_ = 0;
    other_vowels_ = current().kind == CharKind::digit && may_replace_vowel(cursor_)
                        ? make_letter_set("aeiou") & ~substitutes_
                        : 0;
    next_readings_ = get_possible_letters(cursor_.next);
    if (!current().is_star() || !has_threads) {
      stars_are_letters_ = false;
    } else if (cursor_.previous.is_star()) {
      --remaining_stars_;
    } else {
      measure_star_run();
    }
  }

  // Stars stand for letters only between two letters.
  void measure_star_run() {
    Cursor last = cursor_;
    for (remaining_stars_ = 0; remaining_stars_ + 1 < kMaxStarRun && last.next.is_star(); ++remaining_stars_)
      last.step();
    between_syllables_ = cursor_.previous.kind == CharKind::syllable;
    stars_are_letters_ = between_syllables_ ? last.next.kind == CharKind::syllable
                                            : cursor_.previous.is_letter_like() &&
                                                  last.next.is_letter_like() && !last.next.is_star();
    readings_after_stars_ = get_possible_letters(last.next);
  }

  // Whether the current character is ASCII, in a word that may be meant in another alphabet.
  bool may_be_foreign(const IndexView& layer) {
    if (!layer.has_foreign_letters || current().symbol >= 0x80) return false;
    if (current().symbol == '@') return cursor_.previous.foreign || cursor_.next.foreign;
    return current().is_word_char() &&
           (cursor_.word().has_foreign_letter ||
            (cursor_.word().looks_cyrillic && cursor_.separator_mode() == SeparatorMode::written));
  }

  // ---- Starting threads

  void start_wildcards() {
    if (!has_open_starts_) return;
    if (cursor_.separator_mode() == SeparatorMode::split && cursor_.previous.is_word_char() &&
        !cursor_.has_skipped_before())
      return;
    start_threads(cursor_.word_start(), true, 0);
  }

  void start_words() {
    const bool is_count =
        current().kind == CharKind::syllable && cursor_.previous.kind == CharKind::digit;  // 2019년
    if (!splits_word(current(), cursor_.previous) && !is_count) start_threads(cursor_, false, 0);

    const uint32_t prefix_size = cursor_.index - cursor_.word_start().index;
    if (!has_prefixes_ || cursor_.separator_mode() == SeparatorMode::split ||
        prefix_size > kMaxPrefixLength || !current().is_word_char() || !cursor_.word().has_foreign_letter)
      return;
    if (const AffixFlags prefix = prefix_size > 0 ? classify_prefix({prefix_.data(), prefix_size}) : 0)
      start_threads(cursor_.word_start(), false, prefix);
    const char32_t homoglyph = get_cyrillic_homoglyph(current().symbol);
    prefix_[prefix_size] =
        static_cast<text::Symbol>(homoglyph != 0 ? homoglyph : std::min<char32_t>(current().symbol, 0xFFFF));
  }

  void start_threads(const Cursor& first, bool open, AffixFlags prefix) {
    for (std::size_t layer = 0; layer < search_.layers_.size(); ++layer) {
      const IndexView& index = search_.layers_[layer];
      const Node root = open ? index.trie.open_root : index.trie.word_root;
      // Most characters begin no entry, which the first two trie levels show.
      const LetterSet own_letter = get_letter_bit(symbol_);
      if (current().kind == CharKind::space ||
          (own_letter == 0 && substitutes_ == 0 && !root.has_other_children()))
        continue;
      if (own_letter != 0 && substitutes_ == 0 &&
          ((root.get_child_letters() & own_letter) == 0 || is_dead_end(root.get_letter_child(own_letter))) &&
          !may_be_foreign(index)) {
        continue;
      }
      is_starting_ = true;
      advance_thread({.node = root,
                      .begin = first.current.begin,
                      .begin_index = first.index,
                      .stem = current().begin,
                      .layer = static_cast<uint8_t>(layer),
                      .prefix = prefix,
                      .open_start = open});
      is_starting_ = false;
    }
  }

  // ---- Moving to a child

  void advance_thread(const Thread& thread) {
    const Node node = thread.node;
    if (thread.fillers > 0 && !current().is_cjk()) return;
    const bool at_root = node.symbol() == 0;
    const bool as_star = stars_are_letters_ && !at_root;
    const LetterSet substitutes = as_star                              ? kAllLetters
                                  : at_root && current().symbol == '!' ? 0
                                                                       : substitutes_;
    const Reading other_reading = as_star ? Reading::star : Reading::substitute;

    const LetterSet own_letter = get_letter_bit(symbol_), vowels = at_root ? 0 : other_vowels_;
    for (LetterSet rest = node.get_child_letters() & (own_letter | substitutes | vowels); rest != 0;
         rest &= rest - 1) {
      const LetterSet letter = rest & -rest;
      follow_edge(thread, node.get_letter_child(letter),
                  letter == own_letter     ? Reading::itself
                  : (letter & vowels) != 0 ? Reading::other_vowel
                                           : other_reading);
    }
    if (!node.has_other_children()) return;

    if (own_letter == 0 && current().kind != CharKind::space)
      follow_edge(thread, node.find_other_child(symbol_), Reading::itself);
    if (current().is_separator() ||
        (current().symbol == '.' && are_in_one_word(cursor_.previous, cursor_.next)))
      follow_edge(thread, node.find_other_child(kWordSeparator), Reading::itself);
    if (as_star) {
      node.for_each_other_child(0x80, 2 * kUpperCaseFlag, [&](Node child) {
        search_.count_steps(1);
        const CharKind kind = get_char_info(child.symbol() & ~kUpperCaseFlag).kind;
        if (kind == (between_syllables_ ? CharKind::syllable : CharKind::letter))
          follow_edge(thread, child, Reading::star);
      });
      return;
    }
    for (LetterSet rest = search_.case_sensitive_ ? substitutes : 0; rest != 0; rest &= rest - 1)
      follow_edge(thread, node.find_other_child(('a' + std::countr_zero(rest)) | kUpperCaseFlag),
                  Reading::substitute);
    if (may_be_foreign(search_.layers_[thread.layer])) follow_foreign_letters(thread, substitutes);
  }

  void follow_foreign_letters(const Thread& thread, LetterSet substitutes) {
    const char32_t case_flag = symbol_ & kUpperCaseFlag, homoglyph = get_cyrillic_homoglyph(current().symbol);
    if (homoglyph != 0)
      follow_edge(thread, thread.node.find_other_child(homoglyph | case_flag), Reading::as_foreign);
    if (current().is_word_char() && !cursor_.word().has_foreign_letter) return;
    for (const char32_t letter : kCyrillicReadings[current().symbol]) {
      if (letter != 0)
        follow_edge(thread, thread.node.find_other_child(letter | case_flag), Reading::as_foreign);
    }
    constexpr char32_t kFirstGreek = 0x370, kFirstCyrillic = 0x400;
    thread.node.for_each_other_child(kFirstGreek | case_flag, kFirstCyrillic | case_flag, [&](Node child) {
      if ((get_char_info(child.symbol() & ~kUpperCaseFlag).substitutes &
           (get_letter_bit(current().symbol) | substitutes)) != 0)
        follow_edge(thread, child, Reading::as_foreign);
    });
  }

  // Whether a thread at this node could neither end nor read the next character.
  bool is_dead_end(Node node) const {
    const LetterSet own_letter = get_letter_bit(node.symbol());
    return own_letter != 0 && ((node.get_child_letters() | own_letter) & next_readings_) == 0 &&
           !node.has_outputs() && !node.has_other_children();
  }

  // Whether some path from `node` may match `stars` stars and then the character after them. Few do, and
  // visiting nodes is much cheaper than creating a thread for each.
  // NOLINTNEXTLINE(misc-no-recursion): kMaxStarRun bounds it
  bool can_match_stars(Node node, int stars) {
    if (node.has_other_children() &&
        (cursor_.separator_mode() == SeparatorMode::spaced || !node.has_only_letters_and_separator()))
      return true;
    if (stars == 0) return (node.get_child_letters() & readings_after_stars_) != 0;
    for (LetterSet rest = node.get_child_letters(); rest != 0; rest &= rest - 1) {
      if (++tried_nodes_ > kMaxTriedNodes || can_match_stars(node.get_letter_child(rest & -rest), stars - 1))
        return true;
    }
    return false;
  }

  void follow_edge(const Thread& thread, Node child, Reading reading) {
    if (!child || (reading == Reading::star ? !can_match_stars(child, remaining_stars_) : is_dead_end(child)))
      return;
    if (Thread* moved =
            add_thread(thread, child, thread.repeated, is_starting_ || static_cast<bool>(thread.repeated)))
      record_reading(*moved, reading);
  }

  // ---- Staying at a node

  void follow_self_loop(const Thread& thread) {
    const char32_t symbol = thread.node.symbol() & ~kUpperCaseFlag;
    if (symbol == kWordSeparator) {
      if (current().is_separator()) add_thread(thread, thread.node, thread.repeated, true);
    } else if (thread.fillers > 0 || cursor_.previous.is_cjk()) {
      skip_filler(thread);
    } else if (symbol == current().symbol && current().is_word_char()) {
      if (current().kind != CharKind::digit)
        repeat_letter(thread, Reading::itself);  // a longer number is another number
    } else if ((get_letter_bit(symbol) & substitutes_) != 0) {
      // After a letter these separate two words: shit+fuck, name@host.
      const bool separates_words =
          cursor_.previous.is_word_char() && (current().symbol == '+' || current().symbol == '@');
      if (!separates_words) repeat_letter(thread, Reading::substitute);
    } else if (is_cyrillic(symbol) && get_cyrillic_homoglyph(current().symbol) == symbol) {
      repeat_letter(thread, Reading::as_foreign);
    }
  }

  void repeat_letter(const Thread& thread, Reading reading) {
    // The @ of @asshole is no a.
    if (cursor_.previous.is_star() || (current().is_word_char() && !cursor_.previous.is_word_char() &&
                                       !cursor_.before_previous().is_letter_like()))
      return;
    Thread* longer = add_thread(thread, thread.node, thread.repeated, true);
    if (longer == nullptr) return;
    record_reading(*longer, reading);
    longer->deviations +=
        reading == Reading::itself && current().non_ascii_count == 0 && !thread.repeated ? 1 : 0;
    longer->transforms |= TransformFlags::kRepeatedLetters;
    if (longer->counts.repeats == 0)
      longer->counts.has_common_double =
          is_common_double(cursor_.word_start().current, cursor_.before_previous(), cursor_);
    increment_saturating(longer->counts.repeats);
  }

  // 傻1逼, 씨이발
  void skip_filler(const Thread& thread) {
    const char32_t symbol = thread.node.symbol();
    if (thread.fillers == kMaxFillers || !thread.node.has_other_children() || (symbol & kUpperCaseFlag) != 0)
      return;
    // A run of stars is a mask.
    if (!(current().filler && !(current().symbol == '*' && thread.fillers > 0)) &&
        !is_vowel_lengthening(symbol, current().symbol))
      return;
    if (thread.fillers == 0 && symbol != cursor_.previous.symbol) return;
    Thread* waiting = add_thread(thread, thread.node, thread.repeated, false);
    if (waiting == nullptr) return;
    if (waiting->fillers++ == 0) increment_saturating(waiting->counts.filler_runs);
    waiting->counts.has_space_filler |= current().kind == CharKind::space;
    waiting->transforms |=
        current().is_cjk() ? TransformFlags::kRepeatedLetters : TransformFlags::kSeparators;
    ++waiting->deviations;
  }

  // ---- Updating the thread list

  // Records in `thread` that it has read the current character as `reading`.
  void record_reading(Thread& thread, Reading reading) {
    const DecodedChar& info = current();
    SubstitutionCounts& counts = thread.counts;
    thread.fillers = 0;
    if (!is_starting_ && info.begin > cursor_.previous.end) {
      thread.deviations += text::count_chars(
          cursor_.reader().text().substr(cursor_.previous.end, info.begin - cursor_.previous.end));
      thread.has_skipped |= cursor_.has_skipped_before();
      thread.transforms |= thread.has_skipped ? TransformFlags::kSeparators : 0;
    }
    const bool deviates = reading != Reading::itself || static_cast<bool>(thread.repeated);
    thread.deviations += std::max<uint32_t>(info.non_ascii_count, deviates ? 1 : 0);
    thread.transforms |= info.is_composed ? TransformFlags::kVariant : 0;
    counts.is_latin_word |=
        reading == Reading::as_foreign && info.is_word_char() && !cursor_.word().has_foreign_letter;
    if (reading == Reading::other_vowel) increment_saturating(counts.other_vowels);

    if (info.kind == CharKind::letter) {
      increment_saturating(info.foreign && reading != Reading::itself ? counts.homoglyphs : counts.letters);
      if (reading == Reading::substitute && info.non_ascii_count == 0)
        increment_saturating(counts.swapped_letters);
      counts.has_lower_case |= !info.is_upper;
      counts.has_letter_after_digit |= counts.digits > 0;
      counts.diacritics |= info.diacritics != 0;
      thread.transforms |= reading != Reading::itself ? TransformFlags::kLookAlikes : 0;
    } else if (reading == Reading::itself) {
      thread.is_phrase |= !info.is_word_char();
      counts.katakana |= info.katakana;
    } else if (reading == Reading::star) {
      increment_saturating(counts.stars);
      thread.transforms |= TransformFlags::kMaskedLetters;
    } else {
      increment_saturating(info.kind == CharKind::digit ? counts.digits : counts.punctuation_count);
      thread.transforms |= TransformFlags::kLeetspeak;
    }
  }

  // Appends a copy of `thread` at `node` to the next threads. Returns nullptr if the list is full, or if
  // `may_merge` and an equivalent thread is in it.
  Thread* add_thread(const Thread& thread, Node node, Node repeated, bool may_merge) {
    auto& threads = search_.next_threads_;
    const auto is_equivalent = [&](const Thread& other) {
      return other.node == node && other.repeated == repeated && other.prefix == thread.prefix &&
             other.fillers == 0;
    };
    if (threads.size() >= kMaxThreads) return nullptr;
    if (may_merge && (threads.size() <= kMaxLinearSearchThreads ? std::ranges::any_of(threads, is_equivalent)
                                                                : has_hashed_thread(node, is_equivalent)))
      return nullptr;
    append(threads, thread);
    Thread& added = threads.back();
    added.node = node;
    added.repeated = repeated;
    return &added;
  }

  // Whether one of the next threads at `node` satisfies `predicate`. The table is never cleared: a bucket's
  // head is valid only if it is the index of a hashed thread that belongs in that bucket.
  [[gnu::noinline]] bool has_hashed_thread(Node node, const auto& predicate) {
    constexpr uint16_t kNone = UINT16_MAX;
    const auto& threads = search_.next_threads_;
    auto &heads = search_.bucket_heads_, &links = search_.bucket_links_;
    heads.resize(kMaxThreads);
    links.resize(kMaxThreads);
    const auto get_bucket = [](Node key) {
      return (hash_key(std::bit_cast<uintptr_t>(key)) >> 32) % kMaxThreads;
    };
    const auto get_head = [&](std::size_t bucket) {
      const uint16_t head = heads[bucket];
      return head < hashed_thread_count_ && get_bucket(threads[head].node) == bucket ? head : kNone;
    };
    for (; hashed_thread_count_ < threads.size(); ++hashed_thread_count_) {
      const std::size_t bucket = get_bucket(threads[hashed_thread_count_].node);
      links[hashed_thread_count_] = get_head(bucket);
      heads[bucket] = hashed_thread_count_;
    }
    for (uint16_t index = get_head(get_bucket(node)); index != kNone; index = links[index]) {
      if (predicate(threads[index])) return true;
    }
    return false;
  }

  // ---- Reaching the end of an entry

  // Reports the entries that end at the current character, and follows the epsilon transitions.
  void visit_accept_state(const Thread thread) {
    const Node node = thread.node;
    if (node.has_outputs() && thread.fillers == 0 && (!thread.repeated || thread.repeated == node)) {
      if (can_end_here(thread)) report_candidates(thread);
      if (!thread.open_start && !thread.is_phrase && thread.prefix == 0 && thread.counts.stars == 0 &&
          cursor_.next.is_letter_like() && cursor_.index + 1 - thread.begin_index >= kMinRepeatedLength) {
        if (Thread* again = add_thread(thread, search_.layers_[thread.layer].trie.word_root, node, true))
          again->transforms |= TransformFlags::kRepeatedWord;
      }
    }
    // A spaced run doesn't show the word boundaries of a phrase.
    const Node separator =
        cursor_.separator_mode() == SeparatorMode::spaced ? node.find_other_child(kWordSeparator) : Node();
    if (separator) add_thread(thread, separator, thread.repeated, true);
  }

  bool can_end_here(const Thread& thread) const {
    if (cursor_.separator_mode() == SeparatorMode::split &&
        (!thread.has_skipped || thread.is_phrase ||
         (cursor_.next.is_word_char() && !cursor_.has_skipped_after())))
      return false;
    if (current().is_word_char() || thread.node.symbol() == current().symbol) return true;
    // The $ of `ass$` only repeats a letter.
    const bool is_trailing_repeat = cursor_.previous.is_word_char() && thread.counts.repeats > 0 &&
                                    cursor_.previous.symbol == (thread.node.symbol() & ~kUpperCaseFlag);
    return !current().is_star() && current().symbol != '!' && !is_trailing_repeat;
  }

  void report_candidates(const Thread& thread) {
    const Trie& trie = search_.layers_[thread.layer].trie;
    for (const TrieOutput* output = thread.node.outputs();; ++output) {
      const EntryRef entry(trie.entries + output->entry);
      prefetch(entry.begin());
      // Validation may compare the whole term, or inflect each of its words.
      constexpr std::size_t kStepsToInflectByte = 16;
      if (!search_.count_steps((output->affixes & kInflection) != 0
                                   ? kStepsToInflectByte * entry.term().size()
                                   : output->size))
        break;
      const auto candidate = validate_candidate({cursor_, thread, *output, entry, search_.inflect_},
                                                search_.depends_on_neighbors);
      if (candidate && candidate->match.end - candidate->match.begin > kMaxShortCandidateSize) {
        add_long_candidate(*candidate, output->entry);
      } else if (candidate && !(candidate->has_wildcard && is_recent_duplicate(candidate->match))) {
        append(candidates_, *candidate);
      }
      if (output->last) break;
    }
  }

  // A thread can accept again after each repeat, as in a$$$$... Reporting every end would make the total
  // length of the candidates quadratic in the text.
  [[gnu::noinline]] void add_long_candidate(const Candidate& candidate, uint32_t entry_offset) {
    const Match& match = candidate.match;
    const uint64_t key = uint64_t{match.layer} << 62 | uint64_t{entry_offset} << 31 | match.begin;
    const auto [slot, is_new] = search_.long_candidates_.try_emplace(key, candidates_.size());
    if (is_new) return append(candidates_, candidate);
    if (Candidate& known = candidates_[slot->second]; match.end > known.match.end) known = candidate;
  }

  // A wildcard may find its entry many times in one word.
  bool is_recent_duplicate(const Match& match) const {
    constexpr std::size_t kLookBack = 16;
    const auto recent = as_span(candidates_).last(std::min(kLookBack, candidates_.size() - first_candidate_));
    return std::ranges::any_of(recent, [&](const Candidate& other) {
      return other.match.entry == match.entry && other.match.begin == match.begin &&
             other.match.end == match.end && other.match.deviations <= match.deviations;
    });
  }

  TrieSearch& search_;
  WordCursor cursor_;
  Vector<Candidate>& candidates_;
  std::size_t first_candidate_ = candidates_.size();
  bool has_prefixes_ = std::ranges::any_of(search_.layers_, &IndexView::has_prefixes);
  bool has_open_starts_ = std::ranges::any_of(search_.layers_, [](const IndexView& layer) {
    return layer.trie.open_root.get_child_letters() != 0 || layer.trie.open_root.has_other_children();
  });
  std::array<text::Symbol, kMaxPrefixLength + 1> prefix_{};  // the first letters of the current word

  // State for the current character.
  char32_t symbol_ = 0;
  LetterSet substitutes_ = 0;
  LetterSet other_vowels_ = 0;
  LetterSet next_readings_ = 0;
  bool stars_are_letters_ = false;
  bool between_syllables_ = false;
  int remaining_stars_ = 0;
  LetterSet readings_after_stars_ = 0;
  std::size_t tried_nodes_ = 0;
  std::size_t hashed_thread_count_ = 0;
  bool is_starting_ = false;
};

TrieSearch::TrieSearch(std::span<const IndexView> layers, const Settings& settings)
    : shared_layers_(layers),
      layers_(layers),
      case_sensitive_(settings.case_sensitive),
      inflect_(settings.inflect),
      step_budget_(std::ranges::any_of(layers, &IndexView::has_user_entries) ? kMinStepBudget
                                                                             : kUnlimitedSteps) {
  for (const IndexView& layer : layers) step_budget_ += layer.user_entries_size;
  start_call();
}

void TrieSearch::check_budget() {
  poll_interrupts();
  next_check_ = step_count_ + kStepsBetweenChecks;
  is_over_budget_ = step_count_ > step_limit_;
}

void TrieSearch::drop_hidden_entries(const CandidateSink& sink) {
  for (std::size_t layer = 0; layer < shared_layers_.size(); ++layer) {
    const auto visible = list_visible_entries(shared_layers_[layer], layer, sink);
    if (!visible) continue;
    if (private_layers_.empty()) private_layers_.assign(shared_layers_.begin(), shared_layers_.end());
    private_nodes_.resize(shared_layers_.size());
    private_layers_[layer].trie =
        build_partial_trie(shared_layers_[layer], as_span(*visible),
                           {.case_sensitive = case_sensitive_, .inflect = inflect_}, private_nodes_[layer]);
    layers_ = as_span(private_layers_);
  }
  step_limit_ = step_count_ + kUnlimitedSteps;
  is_over_budget_ = false;
}

void TrieSearch::release_private_tries() {
  layers_ = shared_layers_;
  private_layers_.clear();
  private_nodes_.clear();
}

uint32_t TrieSearch::search(const TextReader& reader, SeparatorMode separator_mode, ByteRange range,
                            Vector<Candidate>& candidates) {
  return Pass(*this, Cursor(reader, separator_mode, range.begin, range.end), candidates).run(range.end);
}

}  // namespace wordfilter::match::profanity
