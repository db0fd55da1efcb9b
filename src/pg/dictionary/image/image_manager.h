// Maintains a base image and an overlay that together hold the rows of a snapshot. Decides when to rebuild
// the base image, and whether in this backend or in a background worker.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "pg/dictionary/image/images.h"
#include "pg/dictionary/tracking/change_reader.h"

namespace wordfilter::pg::dict {

class ImageManager {
 public:
  // The process that builds the image of a large table.
  enum class Builder : uint8_t { worker, self };

  explicit ImageManager(Builder builder = Builder::worker) : builder_(builder) {}

  // Updates the images for `snapshot`. Returns whether either has changed.
  bool advance(const DictionaryTable& source, Snapshot snapshot, const RequiredScopes& scopes = {});

  // An overlay slows each match slightly. Returns the call count after which a rebuild without one pays off,
  // if any.
  std::optional<uint64_t> get_merge_threshold() const;
  // Rebuilds the base image so that the overlay is empty. Precondition: `snapshot` is that of the last
  // advance.
  void merge(const DictionaryTable& source, Snapshot snapshot);

  void invalidate() { log_.invalidate(); }

  // False after an exception. The object must then be discarded, as it must if pin() fails.
  bool is_consistent() const { return is_consistent_; }
  bool pin() { return is_consistent_ && overlay_->base().pin(); }
  void unpin() noexcept { overlay_->base().unpin(); }

  Overlay& overlay() const { return *overlay_; }

 private:
  using Clock = std::chrono::steady_clock;

  bool replace_base_if_needed(const SnapshotState& state, const RequiredScopes& scopes);
  bool needs_new_base() const;
  bool adopt(std::unique_ptr<BaseImage> base, const SnapshotState& state, const RequiredScopes& scopes);
  bool adopt_any_file(const SnapshotState& state, const RequiredScopes& scopes);
  bool request_new_base(const SnapshotState& state);
  bool await_new_base(const SnapshotState& state, const RequiredScopes& scopes);
  void build_base(const SnapshotState& state, Granularity finest);

  Builder builder_;
  bool is_consistent_ = false;
  ChangeLogReader log_;
  std::unique_ptr<Overlay> overlay_;
  // Rate limits that apply while a new base image is pending.
  Clock::time_point next_poll_time_;
  Clock::time_point next_request_time_;
  unsigned request_count_ = 0;
};

}  // namespace wordfilter::pg::dict
