#include "pg/dictionary/policies/visible_rows.h"

#include <array>

#include "base/maps.h"
#include "text/utf8.h"

extern "C" {
#include <utils/guc.h>
}

namespace wordfilter::pg::dict {
namespace {

// Analysing the policies costs about as much as this many queries.
constexpr uint64_t kCallsBeforeAnalysis = 3;
// Starting a query costs about as much as reading this many keys.
constexpr std::size_t kWorkToStartQuery = 8;
// Below this amount of work, the query for all rows is not worth planning.
constexpr std::size_t kMinWorkForEstimate = 256;
// Thousands of tenants may list one term. Above this limit, the first scan only counts their entries.
constexpr std::size_t kMaxFirstScanAssumptions = 512;
// The approximate CPU time of one unit of work.
constexpr double kSecondsPerKey = 2e-6;

std::string_view get_packed_bytes(match::EntryRef entry) { return {entry.begin(), entry.end()}; }

std::optional<std::string_view> get_guc_value(const String& name) {
  const char* value =
      call_postgres([&] { return GetConfigOption(name.c_str(), /*missing_ok=*/true, false); });
  return value != nullptr ? std::optional<std::string_view>(value) : std::nullopt;
}

}  // namespace

std::pair<const std::string_view, VisibleRows::Visibility>& VisibleRows::VisibilityCache::operator[](
    std::string_view packed) {
  if (const auto found = by_entry.find(packed); found != by_entry.end()) return *found;
  char* copy = static_cast<char*>(arena.allocate(packed.size(), 1));
  return *by_entry.emplace(std::string_view(copy, packed.copy(copy, packed.size())), Visibility{}).first;
}

void VisibleRows::start(Oid viewer) {
  viewer_ = viewer;
  work_to_read_all_.reset();
  release_memory();
}

void VisibleRows::release_memory() noexcept {
  querying_call_count_ = 0;
  settings_.reset();
  cache_.reset();
  private_dictionary_.reset();
  matches_ = Vector<match::Match>();
}

VisibleRows::VisibilityCache::VisibilityCache() = default;

void VisibleRows::start_call() {
  private_dictionary_.reset();
  assume_hidden_count_ = 0;
  max_assumptions_ = kMaxFirstScanAssumptions;
  if (!cache_ || !is_cache_valid()) cache_.emplace();
}

// A GUC can change between two calls in one statement, and a policy's functions can read any. So the cache
// outlives a call only if the policies' inputs are known.
bool VisibleRows::is_cache_valid() {
  if (!settings_) {
    if (cache_->by_entry.empty() && !cache_->is_complete) return true;
    if (++querying_call_count_ != kCallsBeforeAnalysis) return false;
    std::optional<Vector<String>> names = query_.list_settings(viewer_);
    if (!names) return false;
    settings_.emplace();
    for (String& name : *names) settings_->push_back({name, std::optional<String>(get_guc_value(name))});
    return false;
  }
  bool are_valid = cache_->assumed.empty();  // non-empty if an error ended the last call
  for (Setting& setting : *settings_) {
    const std::optional<std::string_view> value = get_guc_value(setting.name);
    if (value == setting.value) continue;
    setting.value = value;
    are_valid = false;
  }
  return are_valid;
}

bool VisibleRows::hides(match::EntryRef entry) const {
  VisibilityCache& cache = *cache_;
  if (const auto found = cache.by_entry.find(get_packed_bytes(entry)); found != cache.by_entry.end()) {
    return !found->second.assumed_visible.value_or(found->second.rows > 0);
  }
  if (cache.is_complete) return true;
  if (cache.assumed.size() == max_assumptions_) {
    cache.skipped_count++;
    return true;
  }
  const bool assume_hidden = cache.assumed.size() < assume_hidden_count_;
  cache.assumed.push_back(&cache[get_packed_bytes(entry)]);
  cache.assumed.back()->second.assumed_visible = !assume_hidden;
  return assume_hidden;
}

// The first scan assumes that every entry is visible, so most texts need no second one. But a scan may stop
// at the first visible entry, so each later scan assumes geometrically more entries hidden, which bounds the
// scan count.
bool VisibleRows::validate_assumed_visibility() {
  VisibilityCache& cache = *cache_;
  if (cache.assumed.empty()) return true;
  query_row_visibility();

  bool are_correct = std::exchange(cache.skipped_count, 0) == 0;
  for (auto* assumed : cache.assumed) {
    Visibility& visibility = assumed->second;
    are_correct &= std::exchange(visibility.assumed_visible, std::nullopt) == (visibility.rows > 0);
  }
  cache.assumed.clear();
  assume_hidden_count_ = std::max<std::size_t>(4 * assume_hidden_count_, 64);
  max_assumptions_ = SIZE_MAX;
  return are_correct;
}

// True once the key queries have cost as much as reading all rows would.
bool VisibleRows::is_reading_all_cheaper() {
  const std::size_t work = cache_->work + cache_->skipped_count;
  if (work < kMinWorkForEstimate) return false;
  return static_cast<double>(work) > estimate_work_to_read_all();
}

double VisibleRows::estimate_work_to_read_all() {
  if (!work_to_read_all_) work_to_read_all_ = query_.estimate_all(viewer_);
  return *work_to_read_all_;
}

double VisibleRows::estimate_build_seconds() { return kSecondsPerKey * estimate_work_to_read_all(); }

Vector<char> VisibleRows::build_image() {
  match::ImageBuilder builder(source_.registration().settings);
  read_all([&](const match::Entry& entry) { builder.add(entry); });
  return builder.finish();
}

match::Matcher& VisibleRows::build_private_matcher() {
  cache_.emplace();  // the abandoned scan left assumptions that were never validated
  return private_dictionary_.emplace(build_image()).matcher;
}

void VisibleRows::query_row_visibility() {
  VisibilityCache& cache = *cache_;
  Vector<std::string_view> keys;
  for (const auto* assumed : cache.assumed) {
    if (const auto key = match::EntryRef(assumed->first.data()).key()) keys.push_back(*key);
  }
  cache.work += kWorkToStartQuery + keys.size();
  const bool can_look_up = query_.can_read_keys() && keys.size() == cache.assumed.size();
  // Without keys every query reads all rows, but caching them pays off only from the second query on.
  const bool caches_all_rows =
      can_look_up ? is_reading_all_cheaper() : std::exchange(cache.has_read_all, true);
  if (caches_all_rows) {
    for (auto& [entry, visibility] : cache.by_entry) visibility.rows = 0;
  }

  Vector<char> packed;
  const auto count_row = [&](const match::Entry& row) {
    packed.clear();
    match::Entry entry = row;
    entry.term = wordfilter::text::trim(entry.term);
    match::EntryRef::append(packed, entry);
    const std::string_view bytes(packed.data(), packed.size());
    if (caches_all_rows) {
      cache[bytes].second.rows++;
    } else if (const auto found = cache.by_entry.find(bytes);
               found != cache.by_entry.end() && found->second.assumed_visible) {
      found->second.rows++;
    }
  };
  if (can_look_up && !caches_all_rows) {
    query_.read_keys(viewer_, as_span(keys), count_row);
  } else {
    query_.read_all(viewer_, count_row);
  }
  cache.is_complete = caches_all_rows;
}

std::span<const match::Match> VisibleRows::remove_hidden_duplicates(
    std::span<const match::Match> candidates) {
  matches_.clear();
  // The duplicates that are kept. An image has a second entry for a row that names a built-in inflection
  // group.
  std::array<HashMap<std::string_view, SmallVector<match::EntryRef, 1>>, 2> in_span;
  for (const match::Match& match : candidates) {
    poll_interrupts(matches_.size());
    if (!matches_.empty() && (match.begin != matches_.back().begin || match.end != matches_.back().end))
      in_span = {};
    const auto found = cache_->by_entry.find(get_packed_bytes(match.entry));
    if (found != cache_->by_entry.end()) {
      auto& duplicates = in_span[match.via_lemma ? 1 : 0][found->first];
      if (!std::ranges::contains(duplicates, match.entry)) {
        if (duplicates.size() == found->second.rows) continue;
        duplicates.push_back(match.entry);
      }
    }
    matches_.push_back(match);
  }
  return as_span(matches_);
}

}  // namespace wordfilter::pg::dict
