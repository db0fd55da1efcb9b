#include "pg/dictionary/image/image_manager.h"

#include "pg/dictionary/image/build_worker.h"
#include "pg/dictionary/table/dictionary_table.h"

extern "C" {
#include <access/parallel.h>
#include <utils/snapmgr.h>
}

namespace wordfilter::pg::dict {
namespace {

using namespace std::chrono_literals;

// A smaller table is built in about the time that a worker takes to start.
constexpr uint64_t kLargeTableBytes = 512 << 10;

// If no worker can be started, an outdated image is used until this many keys have changed.
constexpr std::size_t kMaxKeysWithoutWorker = 4 * kMaxBacklog;

// An image's version covers the changes of this granularity or coarser, which an overlay cannot represent.
Granularity get_version_granularity(const DictionaryTable& source) {
  return KeyLookup(source).is_possible() ? Granularity::scope : Granularity::key;
}

uint64_t compute_image_version(const SnapshotState& state, const Changes& changes, Granularity finest) {
  return Fingerprint().add(state.source_version).add(sum_nonces(changes, finest)).value();
}

bool has_uncommitted_change(const Changes& changes, Granularity finest) {
  const Xid current_xid = get_current_xid();
  return std::ranges::any_of(changes, [&](const Change& change) {
    return change.xid == current_xid && change.granularity <= finest;
  });
}

// The changes that a new snapshot of another transaction would see.
Changes read_committed_changes(const DictionaryTable& source) {
  Changes changes = read_changes(source.relid(), source.columns().keys().type(), SnapshotSelf);
  const Xid current_xid = get_current_xid();
  changes.erase(std::remove_if(changes.begin(), changes.end(),
                               [&](const Change& change) { return change.xid == current_xid; }),
                changes.end());
  return changes;
}

// A worker takes a new snapshot. Its image may differ from this state in scopes, which are mostly other
// tenants', and in keys if they can be looked up.
bool can_use_workers_image(const SnapshotState& state) {
  const Granularity granularity = get_version_granularity(state.source);
  const auto sum_required_nonces = [&](const Changes& changes) {
    const uint64_t keys = sum_nonces(changes, granularity) - sum_nonces(changes, Granularity::scope);
    return sum_nonces(changes, Granularity::epoch) + keys;
  };
  return !has_uncommitted_change(state.changes, granularity) &&
         sum_required_nonces(state.changes) == sum_required_nonces(read_committed_changes(state.source));
}

}  // namespace

bool ImageManager::advance(const DictionaryTable& source, Snapshot snapshot, const RequiredScopes& scopes) {
  is_consistent_ = false;
  bool has_changed = log_.advance(source, snapshot);
  const SnapshotState state = log_.get_state(source, snapshot);
  if (has_changed && overlay_ && !overlay_->update(state)) overlay_.reset();
  if (!overlay_ || needs_new_base()) has_changed |= replace_base_if_needed(state, scopes);
  is_consistent_ = true;
  return has_changed;
}

bool ImageManager::needs_new_base() const {
  return overlay_->is_outdated() || !(overlay_->base().is_shared() || log_.predates_source());
}

// Returns whether the base image was replaced.
bool ImageManager::replace_base_if_needed(const SnapshotState& state, const RequiredScopes& scopes) {
  const bool is_usable = overlay_ && overlay_->is_valid_for(scopes);
  if (is_usable && Clock::now() < next_poll_time_) return false;

  if (builder_ == Builder::worker && !log_.predates_source() &&
      get_table_size(state.source) >= kLargeTableBytes) {
    const bool has_adopted = adopt_any_file(state, scopes);
    next_poll_time_ = Clock::now() + 10ms;
    if (is_usable || has_adopted) {
      if (!needs_new_base() || request_new_base(state)) return has_adopted;
    } else if (await_new_base(state, scopes)) {
      return true;
    }
  } else if (overlay_ && !overlay_->is_outdated()) {
    return false;
  }
  build_base(state, get_version_granularity(state.source));
  return true;
}

bool ImageManager::adopt(std::unique_ptr<BaseImage> base, const SnapshotState& state,
                         const RequiredScopes& scopes) {
  if (base == nullptr) return false;
  auto overlay = std::make_unique<Overlay>(std::move(base));
  if (!overlay->update(state) || !overlay->is_valid_for(scopes)) return false;
  overlay_ = std::move(overlay);
  next_request_time_ = {};
  request_count_ = 0;
  return true;
}

// Adopts the image of exactly `state` if it exists, and otherwise the latest usable one.
bool ImageManager::adopt_any_file(const SnapshotState& state, const RequiredScopes& scopes) {
  const Oid relid = state.source.relid();
  const uint64_t best = compute_image_version(state, state.changes, get_version_granularity(state.source));
  if (adopt(BaseImage::find(relid, best), state, scopes)) return true;
  // Catching up with an older image may take longer than each caller's timeout.
  if (!overlay_ && !has_uncommitted_change(state.changes, Granularity::epoch))
    launch_build_worker(relid, state.source_version);
  const bool has_file = overlay_ && overlay_->is_valid_for(scopes) && overlay_->base().is_shared();
  for (const uint64_t version : BaseImage::list_shared_versions(relid)) {
    if (has_file && version == overlay_->base().version()) break;
    if (version != best && adopt(BaseImage::find(relid, version), state, scopes)) return true;
  }
  return false;
}

// Does not wait. Returns false if this backend should build the image itself.
bool ImageManager::request_new_base(const SnapshotState& state) {
  if (Clock::now() < next_request_time_) return true;
  const LaunchResult launch = launch_build_worker(state.source.relid(), state.source_version);
  // Back off exponentially: on a full disk, every worker fails.
  if (launch == LaunchResult::started)
    next_request_time_ = Clock::now() + 100ms * (1 << std::min(request_count_++, 10U));
  return launch != LaunchResult::impossible || overlay_->key_count() <= kMaxKeysWithoutWorker;
}

// Returns false if this backend must build the image itself.
bool ImageManager::await_new_base(const SnapshotState& state, const RequiredScopes& scopes) {
  // The next worker may fail as the last one did, and take longer than any caller's timeout.
  if (BaseImage::has_failed_build(state.source.relid())) return false;
  // A worker that is already running may have an older snapshot. The next one cannot.
  for (int attempt = 0; attempt < 2 && can_use_workers_image(state); attempt++) {
    const LaunchResult launch = launch_build_worker(state.source.relid(), state.source_version);
    if (launch == LaunchResult::impossible) break;
    wait_for_build_worker(state.source.relid());
    if (adopt_any_file(state, scopes)) return true;
    if (launch == LaunchResult::started) break;
  }
  return false;
}

void ImageManager::build_base(const SnapshotState& state, Granularity finest) {
  overlay_.reset();
  const uint64_t version = compute_image_version(state, state.changes, finest);
  BuildPolicy policy{.current_version = [&] {
    return compute_image_version(state, read_committed_changes(state.source), finest);
  }};
  std::unique_ptr<BaseImage> base;
  if (log_.predates_source()) {
    base = BaseImage::build_privately(state, version);
  } else if (IsParallelWorker() && has_uncommitted_change(state.changes, Granularity::scope)) {
    // The leader never learns of this read, so its command may change more rows without a new record. Do not
    // publish.
    base = BaseImage::find(state.source.relid(), version);
    if (base == nullptr) base = BaseImage::build_privately(state, version);
  } else {
    base = BaseImage::share(state, version, policy);
  }
  if (adopt(std::move(base), state, {.all = true})) return;
  if (finest == Granularity::key)
    throw Error(ErrorKind::corrupt_data, "dictionary image does not match its version");
  build_base(state, Granularity::key);
}

// A large build would delay a query, and an overlay costs a large dictionary relatively little.
std::optional<uint64_t> ImageManager::get_merge_threshold() const {
  constexpr uint64_t kMaxTerms = 50'000, kUsesPerTerm = 4, kMinUses = 5'000;
  const uint64_t terms = overlay_->base().image().term_count();
  if (overlay_->layers().overlay == nullptr || terms > kMaxTerms) return std::nullopt;
  return kMinUses + kUsesPerTerm * terms;
}

void ImageManager::merge(const DictionaryTable& source, Snapshot snapshot) {
  is_consistent_ = false;
  build_base(log_.get_state(source, snapshot), Granularity::key);
  is_consistent_ = true;
}

}  // namespace wordfilter::pg::dict
