#include "api/suggest.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <span>
#include <tuple>

#include "base/bytes.h"
#include "base/interruptible.h"
#include "base/maps.h"
#include "engine/match.h"
#include "engine/words/parts.h"
#include "search/builtin_images.h"
#include "search/resolver.h"
#include "text/utf8.h"

namespace wordfilter::api {
namespace {

using match::Image;
using match::MatchResolver;

// The index holds the item count, the sorted items, and their spellings as counted strings.
struct SuggestItem {
  uint64_t key_prefix;  // the spelling's first eight bytes, big-endian, which decide most comparisons
  uint64_t spelling;    // its offset among the spellings
  uint64_t entry;       // its offset in the image
};

uint64_t load_key_prefix(std::string_view spelling) {
  uint64_t key_prefix = 0;
  spelling.copy(reinterpret_cast<char*>(&key_prefix), sizeof key_prefix);
  return std::byteswap(key_prefix);
}

std::string_view read_spelling(const SuggestItem& item, const char* spellings) {
  const char* in = spellings + item.spelling;
  return read_counted(in);
}

// Iterates over the entries of one layer whose spelling starts with a prefix.
class SuggestCursor {
 public:
  SuggestCursor(const Image* image, std::string_view index, std::string_view prefix)
      : image(image), prefix_(prefix) {
    if (index.empty()) return;
    const std::span items(reinterpret_cast<const SuggestItem*>(index.data() + sizeof(uint64_t)),
                          load<uint64_t>(index.data()));
    spellings_ = reinterpret_cast<const char*>(items.data() + items.size());
    const uint64_t key_prefix = load_key_prefix(prefix);
    remaining_ = {std::ranges::partition_point(items,
                                               [&](const SuggestItem& item) {
                                                 return item.key_prefix != key_prefix
                                                            ? item.key_prefix < key_prefix
                                                            : read_spelling(item, spellings_) < prefix;
                                               }),
                  items.end()};
  }

  bool is_done() const { return remaining_.empty() || !spelling().starts_with(prefix_); }
  std::string_view spelling() const { return read_spelling(remaining_.front(), spellings_); }

  EntryRef read_entry() {
    const EntryRef entry(image->data() + remaining_.front().entry);
    remaining_ = remaining_.subspan(1);
    return entry;
  }

  const Image* const image;

 private:
  std::string_view prefix_;
  std::span<const SuggestItem> remaining_;
  const char* spellings_ = nullptr;
};

// Appends the rows that a text with this spelling would match: one for each key and term.
void append_visible_rows(MatchResolver& resolver, std::span<const Match> same_spelling,
                         Vector<EntryRef>& rows) {
  for (const Match& match : resolver.resolve_same_span(same_spelling)) {
    if (!is_kept(match) && match.status != match::MatchStatus::repeated) continue;
    // A row that applies through its lemma has another spelling, so the built-in entry is suggested.
    if (match.via_lemma) {
      rows.push_back(same_spelling.back().entry);
      continue;
    }
    const auto entries =
        match.is_group ? resolver.selector().get_group_entries(match) : std::span(&match.entry, 1);
    rows.insert(rows.end(), entries.begin(), entries.end());
  }
  const auto get_identity = [](EntryRef entry) { return std::tuple(entry.term(), entry.key()); };
  sort_interruptible(rows,
                     [&](EntryRef left, EntryRef right) { return get_identity(left) < get_identity(right); });
  const auto is_duplicate = [&](const EntryRef& left, const EntryRef& right) {
    return get_identity(left) == get_identity(right);
  };
  rows.erase(std::unique(rows.begin(), rows.end(), is_duplicate), rows.end());
}

// Keeps a trailing space, which folding alone would drop, so that "mary " does not complete to "marya".
String fold_prefix(const Settings& settings, std::string_view prefix) {
  const match::Engine& engine = match::get_engine(settings.mode);
  if (settings.mode == Mode::substring) return engine.fold_term(settings, prefix);
  const std::string_view trimmed = text::trim(prefix);
  if (trimmed.empty()) return {};
  if (trimmed.end() == prefix.end()) return engine.fold_term(settings, trimmed);
  String spelling = engine.fold_term(settings, String(trimmed) + " x");
  if (!spelling.empty()) spelling.pop_back();
  return spelling;
}

// Each process builds the index of a built-in list on first use.
SuggestCursor open_builtin_cursor(const Settings& settings, std::string_view prefix) {
  if (!settings.include_builtin) return {nullptr, {}, prefix};
  static auto& indexes = *new HashMap<const Image*, Vector<char>>;
  const Image& image = match::get_builtin_image(settings, match::BuiltinLists::defaults);
  Vector<char>& index = indexes[&image];
  if (index.empty()) index = build_suggest_index(image);
  return {&image, {index.data(), index.size()}, prefix};
}

}  // namespace

Vector<char> build_suggest_index(const Image& image) {
  const match::Engine& engine = match::get_engine(image.settings().mode);
  Vector<SuggestItem> items;
  items.reserve(image.term_count());
  Vector<char> spellings;
  match::words::NameCanonicalizer canonicalizer(image.settings());
  engine.for_each_entry(image.index(), [&](EntryRef entry) {
    poll_interrupts(items.size());
    const auto add = [&](const String& spelling) {
      items.push_back(
          {load_key_prefix(spelling), spellings.size(), static_cast<uint64_t>(entry.begin() - image.data())});
      append_counted(spellings, spelling);
    };
    add(engine.fold_term(image.settings(), entry.term()));
    if (image.settings().mode == Mode::words)
      std::ranges::for_each(canonicalizer.get_variant_spellings(entry.term()), add);
  });
  sort_interruptible(items, [&](const SuggestItem& left, const SuggestItem& right) {
    return left.key_prefix != right.key_prefix
               ? left.key_prefix < right.key_prefix
               : read_spelling(left, spellings.data()) < read_spelling(right, spellings.data());
  });

  // The spellings are written again in order, so that a lookup reads neighbouring bytes.
  const std::size_t spellings_offset = sizeof(uint64_t) + sizeof(SuggestItem) * items.size();
  Vector<char> index;
  index.reserve(spellings_offset + spellings.size() + kMaxVarintSize);
  index.resize(spellings_offset);
  store<uint64_t>(index.data(), items.size());
  for (std::size_t item_index = 0; item_index < items.size(); ++item_index) {
    poll_interrupts(item_index);
    const SuggestItem& item = items[item_index];
    store(&index[sizeof(uint64_t) + sizeof(SuggestItem) * item_index],
          SuggestItem{item.key_prefix, index.size() - spellings_offset, item.entry});
    append_counted(index, read_spelling(item, spellings.data()));
  }
  return index;
}

Vector<EntryRef> suggest(const match::DictionaryView& view, std::string_view base_index,
                         std::string_view overlay_index, std::string_view prefix, std::size_t limit,
                         const MatchOptions& options) {
  const Settings& settings = view.base->settings();
  const String folded = fold_prefix(settings, prefix);
  SuggestCursor cursors[] = {{view.base, base_index, folded},
                             {view.overlay, overlay_index, folded},
                             open_builtin_cursor(settings, folded)};
  MatchResolver resolver(view);
  resolver.start({}, {.scope = options.scope, .invisible = options.invisible},
                 match::ResultMode::all_candidates);
  const auto images = resolver.selector().images();
  Vector<EntryRef> found;
  HashMap<const char*, bool> seen_entries;  // a name may have several spellings
  Vector<Match> same_spelling;
  Vector<EntryRef> rows;
  for (std::size_t step = 0; found.size() < limit;) {
    std::optional<std::string_view> spelling;
    for (const SuggestCursor& cursor : cursors) {
      if (!cursor.is_done() && (!spelling || cursor.spelling() < *spelling)) spelling = cursor.spelling();
    }
    if (!spelling) break;

    same_spelling.clear();
    for (SuggestCursor& cursor : cursors) {
      const auto layer = static_cast<uint8_t>(std::ranges::find(images, cursor.image) - images.begin());
      while (!cursor.is_done() && cursor.spelling() == *spelling) {
        poll_interrupts(step++);
        same_spelling.push_back({cursor.read_entry(), 0, 1, 1, 0, layer, false});
      }
    }
    rows.clear();
    append_visible_rows(resolver, as_span(same_spelling), rows);
    for (const EntryRef row : rows) {
      if (found.size() < limit && seen_entries.try_emplace(row.begin()).second) found.push_back(row);
    }
  }
  return found;
}

}  // namespace wordfilter::api
