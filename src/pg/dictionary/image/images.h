// The two layers of a dictionary. The base image holds all rows as some snapshot saw them, and is shared
// between backends. The overlay holds the current snapshot's differences from it: the changed keys, with a
// private image of their rows, and the scopes for which the base image is stale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "base/maps.h"
#include "dictionary/image.h"
#include "dictionary/view.h"
#include "pg/dictionary/image/image_storage.h"
#include "pg/dictionary/table/columns.h"
#include "pg/dictionary/table/dictionary_table.h"
#include "pg/dictionary/tracking/change_reader.h"

namespace wordfilter::pg::dict {

class BaseImage {
 public:
  // The versions that have files, latest first.
  static Vector<uint64_t> list_shared_versions(Oid dictionary);
  static bool has_failed_build(Oid dictionary);

  // Null if there is no such file.
  static std::unique_ptr<BaseImage> find(Oid dictionary, uint64_t version);
  // Builds the file if there is none.
  static std::unique_ptr<BaseImage> share(const SnapshotState& state, uint64_t version, BuildPolicy& policy);
  static std::unique_ptr<BaseImage> build_privately(const SnapshotState& state, uint64_t version);

  BaseImage(const ImageFileName& name, std::unique_ptr<ImageStorage> storage);

  uint64_t version() const { return name_.version; }
  const match::Image& image() const { return image_; }
  bool is_shared() const { return storage_->build_id() != 0; }
  std::size_t private_size() const;

  // What the builder's snapshot saw.
  uint64_t source_version() const { return source_version_; }
  const Changes& changes() const { return changes_; }
  const UnconvertibleRows& unconvertible_rows() const { return unconvertible_; }

  // As in ImageStorage.
  bool pin();
  void unpin() noexcept;

  // Built on first use, and shared if the image is. A worker builds a large one, so that the caller can be
  // cancelled without losing the work.
  std::string_view get_suggest_index();
  // Builds it in this process.
  void build_suggest_index();

 private:
  // The index points into one build of the image, and another build may have other rows.
  ImageFileName get_suggest_index_name() const { return {name_.dictionary, storage_->build_id(), "suggest"}; }
  void wait_for_suggest_index();

  ImageFileName name_;
  std::unique_ptr<ImageStorage> storage_;
  match::Image image_;
  uint64_t source_version_;
  Changes changes_;
  UnconvertibleRows unconvertible_;
  std::unique_ptr<ImageStorage> suggestions_;
};

// The scopes whose rows a caller needs, besides the shared rows.
struct RequiredScopes {
  std::optional<std::string_view> one = {};
  bool all = false;
};

// Must be discarded after an exception.
class Overlay final : public match::KeySet {
 public:
  explicit Overlay(std::unique_ptr<BaseImage> base) : base_(std::move(base)) {}

  // Reads only the keys that changed since the last call. Returns false if the log does not identify the
  // changed rows, or if they are too many for a private copy. The overlay must then be discarded.
  bool update(const SnapshotState& state);

  bool is_valid_for(const RequiredScopes& scopes) const;
  // Whether the base image should be rebuilt, because of a compaction or a change to a whole scope.
  bool is_outdated() const { return is_before_compaction_ || !stale_scopes_.empty(); }
  std::size_t key_count() const { return keys_.size(); }

  BaseImage& base() const { return *base_; }
  match::DictionaryView layers() const;
  std::string_view get_suggest_index();

  // Returns the rows found since the last call.
  UnconvertibleRows take_unconvertible_rows() { return std::exchange(unconvertible_, {}); }

  bool contains(std::string_view key) const override { return keys_.contains(key); }

 private:
  struct KeyRows {
    // The sum of the key's nonces in the snapshot, minus that in the base image. Two snapshots that see the
    // same epochs, and the same records of a key and its scope, see the same rows for that key.
    uint64_t difference = 0;
    uint64_t difference_when_read = 0;
    Vector<char> entries;  // packed
    std::size_t entry_count = 0;
  };

  bool undo_compactions(const SnapshotState& state);
  void find_differences(const Changes& changes);
  bool read_keys(const SnapshotState& state);
  void build_image();

  std::unique_ptr<BaseImage> base_;
  std::optional<uint64_t> epochs_;  // the sum of the epoch nonces at the last update
  bool is_before_compaction_ = false;
  Changes compacted_;                       // since the base image was built
  HashMap<String, uint64_t> stale_scopes_;  // the values are as KeyRows::difference
  HashMap<String, KeyRows> keys_;
  UnconvertibleRows unconvertible_;
  Vector<char> bytes_;
  std::optional<match::Image> image_;
  std::optional<Vector<char>> suggestions_;
};

}  // namespace wordfilter::pg::dict
