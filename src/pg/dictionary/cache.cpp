#include "pg/dictionary/cache.h"

#include <cstdint>
#include <optional>
#include <span>

#include "pg/dictionary/dictionary.h"
#include "pg/dictionary/image/image_manager.h"
#include "pg/dictionary/image/image_storage.h"
#include "pg/dictionary/policies/visible_rows.h"
#include "pg/dictionary/table/dictionary_table.h"
#include "pg/server/resources.h"

extern "C" {
#include <access/xact.h>
#include <utils/inval.h>
}

namespace wordfilter::pg::dict {
namespace {

void schedule_statement_cleanup();

// One open dictionary, with the checks that keep it valid for each call's snapshot and role.
class CacheEntry {
 public:
  explicit CacheEntry(Oid relid) : relid_(relid) {}

  Oid relid() const { return relid_; }
  // Whether a call is in progress and is running the policy query.
  bool is_busy() const { return visible_rows_ && visible_rows_->is_busy(); }

  // `owner` is that of a trigger's table, or InvalidOid for a direct call.
  Dictionary& open(Snapshot snapshot, Oid owner) {
    if (--uses_before_merge_ == 0 || ValidityKey::capture(snapshot, owner) != checked_) [[unlikely]]
      revalidate(snapshot, owner);
    return *dictionary_;
  }

  void invalidate(Oid relid) noexcept;

  // Precondition for these: no call is in progress.
  void end_transaction() noexcept;
  void end_statement() noexcept;
  void release_buffers() noexcept;
  void discard_images() noexcept;

  // The bytes of private images, which would have to be rebuilt if they were discarded.
  std::size_t private_size() const;

 private:
  // Everything that the visible rows depend on. Within a transaction, the set of running transactions before
  // a given xmax only shrinks, so its size distinguishes snapshots.
  struct ValidityKey {
    uint64_t generation = 0;
    TimestampTz statement = 0;
    Oid user = InvalidOid;
    Oid owner = InvalidOid;
    TransactionId xmax = 0;
    uint32_t running = 0;
    int32_t running_subtransactions = 0;
    CommandId command = 0;

    static ValidityKey capture(Snapshot snapshot, Oid owner) {
      return {dict::generation,  GetCurrentStatementStartTimestamp(),
              GetUserId(),       owner,
              snapshot->xmax,    snapshot->xcnt,
              snapshot->subxcnt, snapshot->curcid};
    }

    friend bool operator==(const ValidityKey&, const ValidityKey&) = default;
  };

  void revalidate(Snapshot snapshot, Oid owner);
  void lock_source();
  Oid check_privileges(Oid owner) const;
  void update_images(Snapshot snapshot, TimestampTz statement);

  Oid relid_;
  ValidityKey checked_;
  uint64_t uses_before_merge_ = UINT64_MAX;
  std::optional<DictionaryTable> source_;
  bool source_is_stale_ = false;
  std::optional<ImageManager> images_;
  std::optional<TimestampTz> pinned_in_;  // start time of the last statement that pinned the images
  std::optional<VisibleRows> visible_rows_;
  std::optional<Dictionary> dictionary_;
};

void CacheEntry::revalidate(Snapshot snapshot, Oid owner) {
  const ScopedMemoryContext scratch;
  checked_ = {};
  schedule_statement_cleanup();
  lock_source();
  const ValidityKey now = ValidityKey::capture(snapshot, owner);
  const Oid viewer = check_privileges(owner);
  const bool has_policies = are_policies_applied(relid_, viewer);
  update_images(snapshot, now.statement);
  const bool sees_all_rows = viewer == now.user && !has_policies;
  report_unconvertible_rows(sees_all_rows ? WARNING : LOG_SERVER_ONLY, relid_, source_->columns().keys(),
                            images_->overlay().take_unconvertible_rows());
  if (has_policies) {
    if (!visible_rows_) visible_rows_.emplace(*source_);
    visible_rows_->start(viewer);
  }
  dictionary_->restrict_to(has_policies ? &*visible_rows_ : nullptr);
  if (!source_is_stale_) checked_ = now;
}

void CacheEntry::lock_source() {
  if (source_) source_->lock();
  // Acquiring a lock that is already held does not process invalidations.
  call_postgres([] { AcceptInvalidationMessages(); });
  if (source_ && !source_is_stale_) return;

  dictionary_.reset();
  visible_rows_.reset();
  source_.reset();
  source_is_stale_ = false;
  if (images_) images_->invalidate();
  source_.emplace(relid_);
}

// Returns the role whose policies apply.
Oid CacheEntry::check_privileges(Oid owner) const {
  const std::span<const AttrNumber> columns = source_->columns().numbers();
  const Oid user = GetUserId();
  const Oid checked_role = OidIsValid(owner) ? owner : user;
  require_read_privilege(relid_, columns, checked_role);
  return user == checked_role || can_read_dictionary(relid_, columns, user) ? user : owner;
}

void CacheEntry::update_images(Snapshot snapshot, TimestampTz statement) {
  if (images_ && !(images_->is_consistent() && (pinned_in_ == statement || images_->pin()))) discard_images();
  pinned_in_ = statement;
  if (!images_) images_.emplace();
  if (images_->advance(*source_, snapshot)) {
    dictionary_.reset();
  } else if (uses_before_merge_ == 0) {
    dictionary_.reset();
    images_->merge(*source_, snapshot);
  }
  if (dictionary_) return;
  dictionary_.emplace(*source_, *images_);
  uses_before_merge_ = images_->get_merge_threshold().value_or(UINT64_MAX);
}

void CacheEntry::invalidate(Oid relid) noexcept {
  if (source_ && OidIsValid(relid) && !source_->depends_on(relid)) return;
  source_is_stale_ = true;
  checked_ = {};
}

void CacheEntry::end_transaction() noexcept {
  if (!images_) return;
  // The table may have been dropped.
  if (source_is_stale_ || !source_ || !images_->is_consistent()) return discard_images();
  if (std::exchange(pinned_in_, std::nullopt)) images_->unpin();
}

void CacheEntry::end_statement() noexcept {
  if (visible_rows_) visible_rows_->release_memory();
}

void CacheEntry::release_buffers() noexcept {
  checked_ = {};
  dictionary_.reset();
}

void CacheEntry::discard_images() noexcept {
  release_buffers();
  images_.reset();
  pinned_in_.reset();
}

std::size_t CacheEntry::private_size() const {
  return images_ && images_->is_consistent() ? images_->overlay().base().private_size() : 0;
}

// Each holds one or two mappings and file descriptors.
constexpr std::size_t kMaxOpenDictionaries = 64;

// The memory that the library may retain between statements, excluding private images.
constexpr std::size_t kMaxRetainedBytes = 12 << 20;

// The most recently used first. Never destroyed, since the server may exit from anywhere.
CacheEntry* cache_entries[kMaxOpenDictionaries];

std::span<CacheEntry*> get_open_entries() {
  return {cache_entries, std::find(std::begin(cache_entries), std::end(cache_entries), nullptr)};
}

// A busy entry is skipped, so a dictionary whose policy matches against it gets a second entry.
[[gnu::noinline]] CacheEntry& move_to_front(Oid relid) {
  CacheEntry** position = nullptr;
  for (CacheEntry*& entry : cache_entries) {
    if (entry != nullptr && entry->is_busy()) continue;
    position = &entry;
    if (entry == nullptr || entry->relid() == relid) break;
  }
  if (position == nullptr) {
    WORDFILTER_ERROR(
        errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
        errmsg("infinite recursion detected in the policies of a dictionary"),
        errhint("A policy that matches against its own table must do so as a role that bypasses it."));
  }
  if (*position == nullptr || (*position)->relid() != relid)
    delete std::exchange(*position, new CacheEntry(relid));
  std::rotate(std::begin(cache_entries), position, position + 1);
  return *cache_entries[0];
}

Dictionary& open(Oid relid, Oid owner) {
  const ActiveSnapshot snapshot;
  CacheEntry* latest = cache_entries[0];
  CacheEntry& entry =
      latest != nullptr && latest->relid() == relid && !latest->is_busy() ? *latest : move_to_front(relid);
  return entry.open(snapshot.get(), owner);
}

// The memory context that all of the library's containers use.
MemoryContext get_library_context() {
  static MemoryContext context = GetMemoryChunkContext(host.memory->allocate(1));
  return context;
}

std::size_t get_retained_bytes() noexcept {
  std::size_t size = MemoryContextMemAllocated(get_library_context(), true);
  for (const CacheEntry* entry : get_open_entries()) size -= std::min(size, entry->private_size());
  return size;
}

// Frees the matchers' buffers, and then the overlays of the least recently used dictionaries.
void limit_memory() noexcept {
  // The memory that remained after the last cleanup. This cache cannot free it, so it triggers no new
  // cleanup.
  static std::size_t residual_bytes = 0;
  constexpr std::size_t kGrowth = 2 << 20;
  const std::size_t retained = get_retained_bytes();
  residual_bytes = std::min(residual_bytes, retained);
  if (retained <= std::max(kMaxRetainedBytes, residual_bytes + kGrowth)) return;

  const std::span<CacheEntry*> open = get_open_entries();
  for (CacheEntry* entry : open) entry->release_buffers();
  for (std::size_t i = open.size(); i-- > 1 && get_retained_bytes() > kMaxRetainedBytes;) {
    if (open[i]->private_size() == 0) open[i]->discard_images();
  }
  residual_bytes = get_retained_bytes();
  trim_heap();
}

bool is_cleanup_scheduled = false;

void clean_up(void* /*argument*/) {
  if (!std::exchange(is_cleanup_scheduled, false)) return;
  for (CacheEntry* entry : get_open_entries()) entry->end_statement();
  limit_memory();
}

// Frees memory before the backend becomes idle: the server resets MessageContext before it reads from the
// client. Background workers have no MessageContext.
void schedule_statement_cleanup() {
  static MemoryContextCallback callback = {clean_up, nullptr, nullptr};
  get_library_context();  // may throw, which the callback must not
  if (!std::exchange(is_cleanup_scheduled, true) && MessageContext != nullptr)
    MemoryContextRegisterResetCallback(MessageContext, &callback);
}

}  // namespace

void invalidate_open_dictionaries(Oid relid) noexcept {
  for (CacheEntry* entry : get_open_entries()) entry->invalidate(relid);
}

void release_open_dictionaries() noexcept {
  for (CacheEntry* entry : get_open_entries()) entry->end_transaction();
  if (MessageContext == nullptr) clean_up(nullptr);
}

}  // namespace wordfilter::pg::dict

namespace wordfilter::pg {

Dictionary& open_dictionary(Oid relid) { return dict::open(relid, InvalidOid); }

Dictionary& open_dictionary_for_writer(Oid relid, Oid owner) { return dict::open(relid, owner); }

void scan_dictionary(Oid relid, const std::function<void(const match::Entry&)>& visit) {
  const ScopedMemoryContext scratch;
  const dict::DictionaryTable source(relid);
  dict::require_read_privilege(relid, source.columns().numbers());
  const dict::UnconvertibleRows unconvertible = dict::are_policies_applied(relid, GetUserId())
                                                    ? dict::PolicyQuery(source).read_all(GetUserId(), visit)
                                                    : dict::read_entries(source, GetActiveSnapshot(), visit);
  dict::report_unconvertible_rows(WARNING, relid, source.columns().keys(), unconvertible);
}

}  // namespace wordfilter::pg
