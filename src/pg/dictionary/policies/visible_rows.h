// An entry filter that hides the entries whose rows the caller's row-level security policies hide.
//
// All roles share one image. A scan records the entries that it meets, and assumes a visibility for each. A
// query then reads their keys under the policies: an entry is visible if a returned row yields the same
// entry. If an assumption was wrong, the text is scanned again, which may meet further entries. If the
// policies show few rows compared with those that scans meet, all visible rows are read instead.
//
// Hidden entries that are long or nested can make a scan of the shared image slow. A scan that takes longer
// than reading the visible rows would is abandoned, and repeated on a private image of those rows.
#pragma once

#include <cstdint>
#include <memory_resource>
#include <optional>
#include <unordered_map>

#include "dictionary/options.h"
#include "engine/engine.h"
#include "pg/dictionary/policies/policy_query.h"
#include "pg/dictionary/policies/scan_time_limit.h"
#include "search/matcher.h"

namespace wordfilter::pg::dict {

class VisibleRows final : public match::EntryFilter {
 public:
  explicit VisibleRows(const DictionaryTable& source) : source_(source), query_(source) {}

  // Call for each new statement, snapshot or role.
  void start(Oid viewer);
  void release_memory() noexcept;

  // Repeats `scan`, which uses this object as its filter, until all its assumptions are confirmed.
  template <class Scan>
  auto scan_until_validated(Scan&& scan) {
    for (start_call();;) {
      auto result = scan();
      if (validate_assumed_visibility()) return result;
    }
  }

  // The same for `scan(Matcher&, const EntryFilter*)` of a text, which may move to a private matcher.
  template <class Scan>
  auto scan_text(match::Matcher& shared_matcher, std::size_t text_size, Scan&& scan) {
    const auto scan_with_limit = [&](double seconds) {
      return scan_until_validated([&] {
        const ScanTimeLimit limit(seconds);
        return scan(shared_matcher, this);
      });
    };
    const double base_seconds = kMinScanSeconds + kScanSecondsPerByte * static_cast<double>(text_size);
    for (double seconds = base_seconds;;) {
      try {
        return scan_with_limit(seconds);
      } catch (const ScanTimeLimit::Exceeded&) {
        shared_matcher.release_memory();
      }
      const double build_seconds = estimate_build_seconds();
      if (build_seconds <= seconds) return scan(build_private_matcher(), nullptr);
      seconds = base_seconds + build_seconds;
    }
  }

  // The matcher of the last scan, or null if that was the shared one.
  match::Matcher* private_matcher() { return private_dictionary_ ? &private_dictionary_->matcher : nullptr; }

  Vector<char> build_image();

  bool hides(match::EntryRef entry) const override;

  // A hidden row that is identical to a visible one passes the filter. This removes the surplus matches. The
  // result is valid until the next call.
  std::span<const match::Match> remove_hidden_duplicates(std::span<const match::Match> candidates);

  void read_all(const EntryVisitor& visit) { query_.read_all(viewer_, visit); }
  bool is_busy() const { return query_.is_running(); }

 private:
  struct Visibility {
    uint32_t rows = 0;                         // visible rows that yield this entry
    std::optional<bool> assumed_visible = {};  // until the query has run
  };

  // Packed entries, in an arena that is freed as a whole.
  struct VisibilityCache {
    VisibilityCache();

    std::pmr::monotonic_buffer_resource arena{host.memory};
    std::pmr::unordered_map<std::string_view, Visibility> by_entry{&arena};
    Vector<std::pair<const std::string_view, Visibility>*> assumed;
    std::size_t skipped_count = 0;  // entries met after the limit on assumptions was reached
    bool has_read_all = false;
    bool is_complete = false;  // has all visible entries
    std::size_t work = 0;      // of the queries so far, in keys

    std::pair<const std::string_view, Visibility>& operator[](std::string_view packed);
  };

  struct PrivateDictionary {
    explicit PrivateDictionary(Vector<char> image_bytes)
        : bytes(std::move(image_bytes)), image({bytes.data(), bytes.size()}), matcher({&image}) {}

    Vector<char> bytes;
    match::Image image;
    match::Matcher matcher;
  };

  // The slowest ordinary scans stay within these.
  static constexpr double kMinScanSeconds = 0.01, kScanSecondsPerByte = 2e-7;

  struct Setting {
    String name;
    std::optional<String> value;
  };

  void start_call();
  bool is_cache_valid();
  bool validate_assumed_visibility();
  double estimate_work_to_read_all();
  double estimate_build_seconds();
  match::Matcher& build_private_matcher();
  bool is_reading_all_cheaper();
  void query_row_visibility();

  const DictionaryTable& source_;
  PolicyQuery query_;
  Oid viewer_ = InvalidOid;
  std::optional<double> work_to_read_all_;
  uint64_t querying_call_count_ = 0;         // since start()
  std::optional<Vector<Setting>> settings_;  // all GUCs that the cache depends on, if known
  std::size_t assume_hidden_count_ = 0;
  std::size_t max_assumptions_ = 0;
  mutable std::optional<VisibilityCache> cache_;
  Vector<match::Match> matches_;
  std::optional<PrivateDictionary> private_dictionary_;
};

}  // namespace wordfilter::pg::dict
