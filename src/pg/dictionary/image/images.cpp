#include "pg/dictionary/image/images.h"

#include "api/suggest.h"
#include "base/error.h"
#include "base/maps.h"
#include "pg/dictionary/image/build_worker.h"
#include "pg/dictionary/image/image_storage.h"
#include "pg/dictionary/table/dictionary_table.h"

#include "search/image_builder.h"

namespace wordfilter::pg::dict {
namespace {

constexpr const char* kImageKind = "image";

// The image's metadata is the source version, the packed changes as a counted string, and the unconvertible
// rows.
Vector<char> build_image(const SnapshotState& state) {
  call_postgres([&] { elog(DEBUG1, "building the image of dictionary %u", state.source.relid()); });
  match::ImageBuilder builder(state.source.registration().settings);
  const UnconvertibleRows unconvertible =
      read_entries(state.source, state.snapshot, [&](const match::Entry& entry) { builder.add(entry); });
  String changes;
  for (const Change& change : state.changes) pack_change(changes, change);
  String metadata(reinterpret_cast<const char*>(&state.source_version), sizeof state.source_version);
  append_counted(metadata, changes);
  pack_unconvertible_rows(metadata, unconvertible);
  return builder.finish(metadata);
}

// The header check detects an image from another version of the library. Only a small image is checksummed: a
// large one is trusted by its size and mtime, since reading it would delay each new connection.
bool is_readable(const ImageStorage& storage) {
  constexpr std::size_t kMaxChecksummedBytes = 4 << 20;
  try {
    const match::Image image(storage.bytes());
    return image.size() > kMaxChecksummedBytes || image.is_intact();
  } catch (const Error&) {
    return false;
  }
}

std::unique_ptr<ImageStorage> trim_heap_after_build(std::unique_ptr<ImageStorage> storage) {
  constexpr std::size_t kLargeBuildBytes = 1 << 20;
  if (storage->bytes().size() > kLargeBuildBytes) trim_heap();
  return storage;
}

constexpr std::size_t kMaxEntries = 16 * kMaxBacklog;

}  // namespace

Vector<uint64_t> BaseImage::list_shared_versions(Oid dictionary) {
  return dict::list_shared_versions(dictionary, kImageKind);
}

bool BaseImage::has_failed_build(Oid dictionary) { return dict::has_failed_build(dictionary, kImageKind); }

std::unique_ptr<BaseImage> BaseImage::find(Oid dictionary, uint64_t version) {
  const ImageFileName name{dictionary, version, kImageKind};
  std::unique_ptr<ImageStorage> storage = find_shared_storage(name);
  if (storage == nullptr) return nullptr;
  if (is_readable(*storage)) return std::make_unique<BaseImage>(name, std::move(storage));
  remove_shared_file(name);
  return nullptr;
}

std::unique_ptr<BaseImage> BaseImage::share(const SnapshotState& state, uint64_t version,
                                            BuildPolicy& policy) {
  if (auto found = find(state.source.relid(), version)) return found;
  lock_toast_tables(state.source);
  const ImageFileName name{state.source.relid(), version, kImageKind};
  return std::make_unique<BaseImage>(name, trim_heap_after_build(find_or_build_shared_storage(
                                               name, [&] { return build_image(state); }, policy)));
}

std::unique_ptr<BaseImage> BaseImage::build_privately(const SnapshotState& state, uint64_t version) {
  return std::make_unique<BaseImage>(ImageFileName{state.source.relid(), version, kImageKind},
                                     trim_heap_after_build(make_private_storage(build_image(state))));
}

BaseImage::BaseImage(const ImageFileName& name, std::unique_ptr<ImageStorage> storage)
    : name_(name),
      storage_(std::move(storage)),
      image_(storage_->bytes()),
      source_version_(load<uint64_t>(image_.metadata().data())) {
  const char* in = image_.metadata().data() + sizeof source_version_;
  changes_ = unpack_changes(read_counted(in));
  unconvertible_ = unpack_unconvertible_rows({in, image_.metadata().end()});
}

std::size_t BaseImage::private_size() const {
  const auto get_size = [](const ImageStorage* storage) {
    return storage != nullptr && storage->build_id() == 0 ? storage->bytes().size() : 0;
  };
  return get_size(storage_.get()) + get_size(suggestions_.get());
}

bool BaseImage::pin() {
  if (suggestions_ != nullptr && !suggestions_->pin()) suggestions_.reset();
  return storage_->pin();
}

void BaseImage::unpin() noexcept {
  if (suggestions_ != nullptr) suggestions_->unpin();
  storage_->unpin();
}

std::string_view BaseImage::get_suggest_index() {
  // Fewer terms are sorted in about the time that a worker takes to start.
  constexpr uint64_t kMinTermsForWorker = 10'000;
  if (suggestions_ == nullptr && is_shared() && image_.term_count() >= kMinTermsForWorker)
    wait_for_suggest_index();
  if (suggestions_ == nullptr) build_suggest_index();
  return suggestions_->bytes();
}

// Leaves `suggestions_` null if no worker can be started, or if the worker fails.
void BaseImage::wait_for_suggest_index() {
  const ImageFileName name = get_suggest_index_name();
  // A worker that is already running may have another task.
  for (LaunchResult launch = LaunchResult::already_running;; wait_for_build_worker(name.dictionary)) {
    suggestions_ = find_shared_storage(name);
    if (suggestions_ != nullptr || launch == LaunchResult::started ||
        dict::has_failed_build(name.dictionary, name.kind))
      return;
    launch = launch_suggest_worker(name.dictionary, version());
    if (launch == LaunchResult::impossible) return;
  }
}

void BaseImage::build_suggest_index() {
  const auto build = [&] { return api::build_suggest_index(image_); };
  const ImageFileName name = get_suggest_index_name();
  BuildPolicy policy{[&] { return name.version; }};
  suggestions_ = trim_heap_after_build(is_shared() ? find_or_build_shared_storage(name, build, policy)
                                                   : make_private_storage(build()));
}

bool Overlay::update(const SnapshotState& state) {
  const bool is_first = !epochs_;
  if (state.source_version != base_->source_version() || !undo_compactions(state)) return false;
  find_differences(state.changes);
  if (!read_keys(state)) return false;
  build_image();
  for (const UnconvertibleRow& row : base_->unconvertible_rows()) {
    if (is_first && !(row.key && contains(*row.key))) record_unconvertible_row(unconvertible_, row);
  }
  return true;
}

// Returns whether the snapshot has the base image's epochs once the later compactions are undone.
bool Overlay::undo_compactions(const SnapshotState& state) {
  const uint64_t epochs = sum_nonces(state.changes, Granularity::epoch);
  if (std::exchange(epochs_, epochs) == epochs) return true;
  const uint64_t base_epochs = sum_nonces(base_->changes(), Granularity::epoch);
  is_before_compaction_ = epochs != base_epochs;
  compacted_.clear();
  if (!is_before_compaction_) return true;
  auto compacted = read_compacted_changes(state.source.relid(), state.source.columns().keys().type(),
                                          state.snapshot, state.changes, base_epochs);
  if (compacted) compacted_ = std::move(*compacted);
  return compacted.has_value();
}

void Overlay::find_differences(const Changes& changes) {
  for (auto& [key, rows] : keys_) rows.difference = 0;
  const HashMap<String, uint64_t> previous_stale_scopes = std::exchange(stale_scopes_, {});
  const auto add = [&](const Changes& some, int64_t sign) {
    for (const Change& change : some) {
      if (change.granularity == Granularity::key) keys_[change.payload].difference += sign * change.nonce;
      if (change.granularity == Granularity::scope) stale_scopes_[change.payload] += sign * change.nonce;
    }
  };
  add(changes, 1);
  add(compacted_, 1);
  add(base_->changes(), -1);
  std::erase_if(keys_, [](const auto& item) { return item.second.difference == 0; });
  std::erase_if(stale_scopes_, [](const auto& item) { return item.second == 0; });

  // A key's rows in a stale scope may have changed since they were read, with no record of the key.
  if (std::ranges::any_of(previous_stale_scopes,
                          [&](const auto& item) { return !stale_scopes_.contains(item.first); })) {
    for (auto& [key, rows] : keys_) rows.difference_when_read = 0;
  }
}

bool Overlay::read_keys(const SnapshotState& state) {
  if (keys_.empty()) return true;
  const KeyLookup lookup(state.source);
  if (!lookup.is_possible() || keys_.size() > kMaxEntries) return false;
  std::size_t entry_count = 0;
  for (auto& item : keys_) {
    KeyRows& rows = item.second;
    if (rows.difference != rows.difference_when_read) {
      rows.entries.clear();
      rows.entry_count = 0;
      const bool is_complete =
          lookup.read_entries(item.first, state.snapshot, [&](const match::Entry& entry) {
            if (entry_count + ++rows.entry_count <= kMaxEntries) match::EntryRef::append(rows.entries, entry);
          });
      if (!is_complete) record_unconvertible_row(unconvertible_, {item.first});
      rows.difference_when_read = rows.difference;
    }
    entry_count += rows.entry_count;
    if (entry_count > kMaxEntries) return false;
  }
  return true;
}

void Overlay::build_image() {
  suggestions_.reset();
  image_.reset();
  if (std::ranges::all_of(keys_, [](const auto& item) { return item.second.entry_count == 0; })) return;
  match::ImageBuilder builder(base_->image().settings());
  for (const auto& [key, rows] : keys_) {
    const char* const end = rows.entries.data() + rows.entries.size();
    for (match::EntryRef entry(rows.entries.data()); entry.begin() != end;
         entry = match::EntryRef(entry.end())) {
      builder.add(entry.unpack());
    }
  }
  bytes_ = builder.finish();
  image_.emplace(std::string_view(bytes_.data(), bytes_.size()));
}

bool Overlay::is_valid_for(const RequiredScopes& scopes) const {
  return stale_scopes_.empty() || !(scopes.all || (scopes.one && stale_scopes_.contains(*scopes.one)));
}

match::DictionaryView Overlay::layers() const {
  return {&base_->image(), image_ ? &*image_ : nullptr, keys_.empty() ? nullptr : this};
}

std::string_view Overlay::get_suggest_index() {
  if (!image_) return {};
  if (!suggestions_) suggestions_ = api::build_suggest_index(*image_);
  return {suggestions_->data(), suggestions_->size()};
}

}  // namespace wordfilter::pg::dict
