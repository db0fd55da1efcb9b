// Builds the index of index.h: generates each term's spellings, and adds each one to the Bloom filters and
// the hash table, or to the trie.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/words/hash.h"
#include "engine/words/index.h"
#include "engine/words/parts.h"
#include "index/bloom_prefilter.h"
#include "index/double_array_trie.h"
#include "text/language/orthography.h"
#include "text/word_table.h"

namespace wordfilter::match::words {

namespace {

// Generates the token lists under which a term is indexed: with and without each optional space, without the
// first letter of an Arabic article, and with one form of a word for each stem that its forms have.
class SpellingGenerator {
 public:
  explicit SpellingGenerator(const Settings& settings)
      : inflect_(settings.inflect), stemmer_(settings.inflect), splitter_(settings.inflect) {}

  // Calls `visit(std::span<const text::SymbolView> tokens)` for each spelling, the term's own first. `term`
  // must be in Folding::words, and have a token. Eight symbols are readable past each token.
  template <class Visit>
  void for_each(const Term& term, Visit visit) {
    const bool has_article = term.token(0).starts_with(text::arabic::kArticle);
    for (std::size_t spelling_index = 0, count = prepare(term); spelling_index < count; ++spelling_index) {
      spelling_index == 0 ? copy_tokens(term) : compose(spelling_index);
      visit(std::span<const text::SymbolView>(as_span(tokens_)));
      if (!has_article) continue;
      tokens_[0].remove_prefix(1);
      visit(std::span<const text::SymbolView>(as_span(tokens_)));
    }
  }

 private:
  // A separator or a part, with its alternative spellings.
  struct Choice {
    uint32_t first;  // in `options_`; the term's own comes first
    uint32_t count;
  };
  struct Option {
    uint32_t begin;  // in `letters_`
    uint32_t size;
    uint32_t stem;
  };

  // Returns the number of spellings.
  std::size_t prepare(const Term& term);
  void append_inflected_forms(const Term& term, const Part& part);
  void add_synonyms(text::SymbolView written, text::SymbolView canonical);
  void add_option(text::SymbolView prefix, text::SymbolView suffix = {}, uint32_t stem = 0);
  void add_if_new_stem(text::SymbolView prefix, text::SymbolView suffix);
  void end_choice();
  void copy_tokens(const Term& term);
  void compose(std::size_t spelling_index);

  text::LanguageSet inflect_;
  Stemmer stemmer_;
  PartSplitter splitter_;

  std::size_t spelling_count_ = 0;
  std::size_t first_option_ = 0;  // of the current choice
  Vector<Choice> choices_;
  Vector<Option> options_;
  text::Symbols letters_;
  text::WordForms forms_;
  Vector<uint8_t> codes_;

  text::Symbols spelling_;
  Vector<text::SymbolView> tokens_;
};

using text::SymbolView;

// Each choice multiplies the spelling count. A choice that would exceed this limit keeps only the term's own
// option.
constexpr std::size_t kMaxSpellingCount = 256;
constexpr std::size_t kMaxVariedTermLength = 1000;

constexpr std::size_t kPadding = 8;  // letters that the hash functions may read on either side of a word

std::size_t SpellingGenerator::prepare(const Term& term) {
  if (term.folded().size() > kMaxVariedTermLength) return 1;
  if (inflect_.empty() && !PartSplitter::may_have_other_tokenizations(term)) return 1;
  spelling_count_ = 1;
  first_option_ = 0;
  choices_.clear();
  options_.clear();
  letters_.clear();
  for (const Part& part : splitter_.split(term)) {
    const bool is_optional = part.spacing == SpacingRule::compound || part.spacing == SpacingRule::initials;
    add_option(is_optional && part.separator.empty() ? u"" : u" ");
    if (is_optional) add_option(part.separator.empty() ? u" " : u"");
    end_choice();

    if (part.inflects) {
      append_inflected_forms(term, part);
    } else if (part.has_synonyms) {
      add_synonyms(term.folded().view(part.begin, part.end), part.letters);
    } else if (part.kind == text::SymbolKind::letter) {
      add_option(part.letters);
    } else {
      text::Symbols tokens;
      for (const text::Symbol symbol : part.letters) (tokens += symbol) += u' ';
      add_option(tokens);
    }
    end_choice();
  }
  return spelling_count_;
}

void SpellingGenerator::append_inflected_forms(const Term& term, const Part& part) {
  const auto add_with_forms = [&](SymbolView word) {
    add_if_new_stem(word, {});
    forms_.clear();
    text::append_inflected_forms(word, inflect_, part.use, forms_);
    for (const text::WordForm& form : forms_) add_if_new_stem(word.substr(0, form.kept), form.ending);
  };
  add_with_forms(part.letters);
  if (!inflect_.contains(text::Language::de)) return;
  const text::Symbols longer =
      text::german::spell_out_umlauts(term.source(), term.folded(), part.begin, part.end);
  const text::Symbols shorter = text::german::remove_umlaut_e(longer);
  if (longer != part.letters) add_with_forms(longer);
  if (shorter != part.letters) add_with_forms(shorter);
}

void SpellingGenerator::add_synonyms(SymbolView written, SymbolView canonical) {
  add_option(written);
  if (written != canonical) add_option(canonical);
  for (const auto& [other, other_canonical] : text::arabic::kSpellingVariants) {
    if (other_canonical == canonical && other != written) add_option(other);
  }
}

void SpellingGenerator::add_option(SymbolView prefix, SymbolView suffix, uint32_t stem) {
  options_.push_back(
      {static_cast<uint32_t>(letters_.size()), static_cast<uint32_t>(prefix.size() + suffix.size()), stem});
  letters_.append(prefix).append(suffix);
}

void SpellingGenerator::add_if_new_stem(SymbolView prefix, SymbolView suffix) {
  // An ending after an apostrophe is a token of its own, so such a form counts as new.
  const std::size_t size = prefix.size() + suffix.size();
  if (codes_.size() < size + 2 * kPadding) codes_.resize(size + 2 * kPadding);
  uint8_t* const codes = codes_.data() + kPadding;
  std::ranges::transform(suffix, std::ranges::transform(prefix, codes, text::get_letter_code).out,
                         text::get_letter_code);
  const uint32_t stem =
      !suffix.contains(u'\'') ? stemmer_.hash_word(codes, size) : text::WordTable::hash(suffix);
  const auto has_stem = [&](const Option& option) { return option.stem == stem; };
  if (std::none_of(options_.nth(first_option_), options_.end(), has_stem)) add_option(prefix, suffix, stem);
}

void SpellingGenerator::end_choice() {
  std::size_t count = options_.size() - first_option_;
  if (spelling_count_ * count > kMaxSpellingCount) count = 1;
  spelling_count_ *= count;
  choices_.push_back({static_cast<uint32_t>(first_option_), static_cast<uint32_t>(count)});
  first_option_ = options_.size();
}

void SpellingGenerator::copy_tokens(const Term& term) {
  tokens_.resize(term.token_count());
  for (std::size_t index = 0; index < tokens_.size(); ++index) tokens_[index] = term.token(index);
}

void SpellingGenerator::compose(std::size_t spelling_index) {
  spelling_.clear();
  for (const Choice& choice : choices_) {
    const Option& option = options_[choice.first + spelling_index % choice.count];
    spelling_index /= choice.count;
    spelling_.append(letters_, option.begin, option.size);
  }
  spelling_.append(kPadding, u' ');

  constexpr SymbolView kSeparators = u" '";
  const SymbolView spelling = spelling_;
  tokens_.clear();
  for (std::size_t begin = spelling.find_first_not_of(kSeparators); begin != SymbolView::npos;) {
    const std::size_t end = spelling.find_first_of(kSeparators, begin);
    tokens_.push_back(spelling.substr(begin, end - begin));
    begin = spelling.find_first_not_of(kSeparators, end);
  }
}

class Builder final : public PartitionBuilder {
 public:
  explicit Builder(const Settings& settings) : stemmer_(settings.inflect), spellings_(settings) {}

  std::optional<uint32_t> hash_term_start(std::string_view term) override;
  bool add(const Entry& entry) override;
  void write(Vector<char>& image) override;

 private:
  using TokenList = std::span<const text::SymbolView>;

  struct Key {
    Hash hash;
    uint32_t entry : 31;
    uint32_t has_edge_symbols : 1;
  };

  bool has_only_words() const;
  void add_words(TokenList words, uint32_t entry);
  void add_letters(TokenList tokens, uint32_t entry, bool is_exact);
  void fill_table(std::span<Slot> slots);

  Stemmer stemmer_;
  SpellingGenerator spellings_;
  Term term_{text::Folding::words};
  text::Symbols letters_;

  Header header_{};
  // For a small index: the hash of each phrase's first word, and the filter bits of its first two words.
  Vector<std::pair<Hash, uint32_t>> word_pair_bits_;
  BloomPrefilterBuilder word_filter_;
  BloomPrefilterBuilder phrase_filter_;
  double_array::TrieBuilder trie_;
  Vector<Key> keys_;
  EntryStoreBuilder entries_;
};

using text::SymbolKind;

constexpr std::size_t kMaxSpareSlotCount = 400'000;

// Packs eight letter codes in a register, so that hashing does not wait for single-byte stores.
uint64_t load_eight_codes(const text::Symbol* letters) {
  static constexpr auto kCodes = [] {
    std::array<uint8_t, 0x800> codes{};
    for (std::size_t letter = 0; letter < codes.size(); ++letter)
      codes[letter] = text::get_letter_code(letter);
    return codes;
  }();
  uint64_t codes = 0;
#pragma GCC unroll 8
  for (std::size_t offset = 0; offset < sizeof codes; ++offset)
    codes |= uint64_t{letters[offset] < kCodes.size() ? kCodes[letters[offset]]
                                                      : text::get_letter_code(letters[offset])}
             << 8 * offset;
  return codes;
}

std::optional<uint32_t> Builder::hash_term_start(std::string_view term) {
  term_.assign(term);
  if (term_.token_count() == 0) return std::nullopt;
  const text::SymbolView word = term_.token(0).substr(0, kMaxHashedLength);
  // The trie ignores separators, so a word boundary does not distinguish its keys.
  if (!has_only_words()) return word.front();
  std::array<uint8_t, kMaxHashedLength + 2 * kPrefixSize> buffer{};
  std::ranges::transform(word, &buffer[kPrefixSize], text::get_letter_code);
  return stemmer_.hash_word(&buffer[kPrefixSize], word.size());
}

// Whether each token of `term_` is a word of a script with spaces.
inline bool Builder::has_only_words() const {
  std::size_t index = 0;
  while (index < term_.token_count() &&
         term_.folded().kinds()[term_.token_begin(index)] == SymbolKind::letter)
    ++index;
  return index == term_.token_count();
}

bool Builder::add(const Entry& entry) {
  term_.assign(entry.term);
  if (term_.token_count() == 0) return false;
  const uint32_t offset = entries_.add(entry);

  if (has_only_words()) {
    spellings_.for_each(term_, [&](TokenList tokens) { add_words(tokens, offset); });
  } else {
    const std::span<const SymbolKind> kinds(term_.folded().kinds(), term_.folded().size());
    const bool is_contiguous =
        std::ranges::all_of(kinds, [&](SymbolKind kind) { return kind == kinds.front(); });
    spellings_.for_each(term_, [&](TokenList tokens) { add_letters(tokens, offset, is_contiguous); });
  }
  return true;
}

void Builder::add_words(TokenList words, uint32_t entry) {
  header_.max_word_count = std::max<std::size_t>(header_.max_word_count, words.size());
  uint8_t buffer[kMaxHashedLength + 2 * kPrefixSize];
  uint8_t* const codes = buffer + kPrefixSize;
  store<uint64_t>(buffer, 0);

  Hash phrase_hash = 0;
  SuffixHasher suffix_hasher;
  for (std::size_t index = 0; index < words.size(); ++index) {
    poll_interrupts(index);
    if (index > 1) phrase_filter_.add_continuation(phrase_hash);
    const text::SymbolView word = words[index].substr(0, kMaxHashedLength);
    for (std::size_t offset = 0; offset < word.size(); offset += kPrefixSize)
      store(codes + offset, load_eight_codes(word.data() + offset));
    const std::size_t size = stemmer_.get_stem_length(codes, word.size());
    const Hash previous_hash =
        std::exchange(phrase_hash, extend_phrase_hash(phrase_hash, hash_prefix(codes, size)));
    if (index == 1 && keys_.size() < Header::kMaxSmallKeyCount)
      word_pair_bits_.emplace_back(previous_hash, words.size() == 2
                                                      ? BloomPrefilter::get_end_bits(phrase_hash)
                                                      : BloomPrefilter::get_continue_bits(phrase_hash));
    suffix_hasher.add(codes, size);
  }
  (words.size() == 1 ? word_filter_ : phrase_filter_).add_end(phrase_hash);
  const bool has_edge_symbols =
      term_.token_begin(0) > 0 || term_.token_end(term_.token_count() - 1) < term_.folded().size();
  append(keys_, {suffix_hasher.finish(phrase_hash), entry, has_edge_symbols});
}

void Builder::add_letters(TokenList tokens, uint32_t entry, bool is_exact) {
  letters_.clear();
  for (const text::SymbolView token : tokens) letters_ += token;
  trie_.add(letters_, entry, is_exact);
}

void Builder::fill_table(std::span<Slot> slots) {
  const auto get_first_slot = [&](const Key& key) { return &slots[reduce_hash(key.hash, slots.size())]; };
  for_each_prefetched(keys_, get_first_slot, [&](const Key& key, const Slot* /*first_slot*/) {
    Slot& slot = find_slot(slots, key.hash);
    if (slot.is_empty()) {
      slot = {Slot::make_tag(key.hash), key.entry};
    } else if (slot.entries != key.entry) {
      slot.entries = entries_.prepend(key.entry, slot.entries);
    }
    if (key.has_edge_symbols != 0) slot.tag |= Slot::kMayHaveEdgeSymbols;
  });
}

void Builder::write(Vector<char>& image) {
  header_.is_small = keys_.size() <= Header::kMaxSmallKeyCount ? 1 : 0;
  if (header_.is_small != 0) {
    for (const auto& [word, bits] : word_pair_bits_) word_filter_.add_bits(word, bits);
  }
  trie_.build(entries_);
  // A lower load factor means fewer probes, but a large table must save memory.
  const std::size_t slot_count =
      keys_.size() + std::max(keys_.size() / 4, std::min(keys_.size(), kMaxSpareSlotCount)) + 1;
  const std::size_t estimated_links_size = get_section_size<EntryLink>(keys_.size() / 16);
  image.reserve(image.size() + get_section_size<Header>(1) + word_filter_.bytes() + phrase_filter_.bytes() +
                trie_.bytes() + get_section_size<Slot>(slot_count) + estimated_links_size + entries_.bytes());

  append_section<Header>(image, 1)[0] = header_;
  word_filter_.write(image);
  phrase_filter_.write(image);
  trie_.write(image);
  fill_table(append_section<Slot>(image, slot_count));
  entries_.write(image);
}

}  // namespace

std::unique_ptr<PartitionBuilder> create_index_builder(const Settings& settings) {
  return std::make_unique<Builder>(settings);
}

}  // namespace wordfilter::match::words
