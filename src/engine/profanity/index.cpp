#include "engine/profanity/index.h"

#include <algorithm>
#include <cassert>

#include "engine/profanity/skeleton_filter_builder.h"
#include "index/sections.h"

namespace wordfilter::match::profanity {
namespace {

struct Header {
  FilterTables tables;
  uint32_t open_root;
  uint32_t user_entries_size;
  uint32_t has_foreign_letters;
  uint32_t has_prefixes;
};

// Frees `items` at once, which lowers the peak memory of a build.
template <class T>
void move_to_section(Vector<char>& image, Vector<T>& items) {
  append_section(image, items);
  items = Vector<T>();
}

// A one-word built-in `allow` entry matters only where another entry has passed the prefilter for that word.
bool needs_no_filter(const Entry& entry, const Pattern& pattern) {
  return entry.builtin && entry.allow && std::ranges::all_of(pattern.symbols, [](char32_t symbol) {
           const CharKind kind = get_char_info(symbol & ~kUpperCaseFlag).kind;
           return kind == CharKind::letter || kind == CharKind::syllable;
         });
}

class Builder final : public IndexBuilder {
 public:
  explicit Builder(const Settings& settings)
      : case_sensitive_(settings.case_sensitive), inflect_(settings.inflect) {}

  bool add(const Entry& entry) override {
    const Pattern pattern = parse_pattern(entry.term, case_sensitive_);
    if (pattern.symbols.empty()) return false;
    const uint32_t offset = entries_.add(entry);
    const bool is_filtered = !needs_no_filter(entry, pattern);
    const auto add_pattern = [&](const Pattern& variant) {
      trie_.add(variant, offset, entry.builtin && entry.allow);
      if (is_filtered) filter_.add(variant);
    };
    add_pattern(pattern);
    for_each_variant(pattern, entry.term, inflect_, std::ref(add_pattern));
    has_user_entries_ |= !entry.builtin;
    has_foreign_letters_ |= pattern.foreign;
    has_prefixes_ |= (pattern.affixes & kPrefixes) != 0;
    return true;
  }

  void write(Vector<char>& image) override {
    filter_.finish();
    trie_.finish();
    const Vector<Header> header{{filter_.tables, trie_.open_root,
                                 has_user_entries_ ? to_checked_offset(entries_.bytes()) : 0,
                                 has_foreign_letters_, has_prefixes_}};
    const auto append_all = [&](auto&... tables) {
      image.reserve(image.size() + entries_.bytes() + get_section_size<Header>(1) +
                    (get_section_size<char>(as_span(tables).size_bytes()) + ...));
      entries_.write(image);
      append_section(image, header);
      (move_to_section(image, tables), ...);
    };
    append_all(filter_.bloom, filter_.keys, filter_.cjk_pairs, filter_.stem_sizes, trie_.nodes);
  }

 private:
  bool case_sensitive_;
  text::LanguageSet inflect_;
  bool has_user_entries_ = false;
  bool has_foreign_letters_ = false;
  bool has_prefixes_ = false;
  SkeletonFilterBuilder filter_;
  TrieBuilder trie_;
  EntryStoreBuilder entries_;
};

}  // namespace

IndexView::IndexView(Index index) : entries(index) {
  assert(reinterpret_cast<uintptr_t>(index.data()) % alignof(Header) == 0);
  const Header& header = read_section<Header>(index).front();
  const auto bloom = read_section<uint32_t>(index), keys = read_section<uint32_t>(index);
  const auto cjk_pairs = read_section<uint32_t>(index);
  const auto stem_sizes = read_section<uint8_t>(index);
  const uint32_t* nodes = read_section<uint32_t>(index).data();
  tables = &header.tables;
  filter = {.bloom = {bloom.data(), get_hash_shift(bloom.size()) - 32},
            .keys = {keys.data(), get_hash_shift(keys.size())},
            .stem_sizes = {stem_sizes.data(), get_hash_shift(stem_sizes.size()) - 32},
            .cjk_pairs = {cjk_pairs.data(), get_hash_shift(32 * cjk_pairs.size()) - 32}};
  trie = {Node(nodes), Node(nodes + header.open_root), entries.at(0).begin()};
  user_entries_size = header.user_entries_size;
  has_foreign_letters = header.has_foreign_letters != 0;
  has_prefixes = header.has_prefixes != 0;
}

std::optional<Vector<EntryRef>> list_visible_entries(const IndexView& index, std::size_t layer,
                                                     const CandidateSink& sink) {
  if (!index.has_user_entries() || sink.accepts_all_entries()) return std::nullopt;
  Vector<EntryRef> visible;
  Match probe{};
  probe.layer = layer;
  std::size_t entry_count = 0;
  index.entries.for_each([&](EntryRef entry) {
    poll_interrupts(entry_count++);
    probe.entry = entry;
    if (sink.is_visible(probe)) append(visible, entry);
  });
  if (visible.size() == entry_count) return std::nullopt;
  return visible;
}

Trie build_partial_trie(const IndexView& index, std::span<const EntryRef> entries, const Settings& settings,
                        Vector<uint32_t>& nodes) {
  TrieBuilder builder;
  for (const EntryRef entry : entries) {
    poll_interrupts();
    const auto add_pattern = [&](const Pattern& variant) {
      builder.add(variant, entry.begin() - index.trie.entries, /*is_builtin_allow=*/false);
    };
    const Pattern pattern = parse_pattern(entry.term(), settings.case_sensitive);
    add_pattern(pattern);
    for_each_variant(pattern, entry.term(), settings.inflect, std::ref(add_pattern));
  }
  builder.finish();
  nodes = std::move(builder.nodes);
  return {Node(nodes.data()), Node(nodes.data() + builder.open_root), index.trie.entries};
}

std::unique_ptr<IndexBuilder> create_index_builder(const Settings& settings) {
  return std::make_unique<Builder>(settings);
}

}  // namespace wordfilter::match::profanity
