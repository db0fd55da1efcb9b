// Stores images in files that one backend builds and all backends map, or in private memory if no file can be
// written. The builder locks a temporary file, writes it and renames it. Every file can be rebuilt, so
// deleting one is always safe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "pg/server/resources.h"

namespace wordfilter::pg::dict {

struct ImageFileName {
  Oid dictionary;
  uint64_t version;
  const char* kind;
};

// The bytes may be read only while the storage is pinned, as it is initially. A deleted file that no backend
// has pinned is truncated, so that idle backends hold no disk space.
class ImageStorage {
 public:
  virtual ~ImageStorage() = default;
  // Aligned to 8.
  virtual std::string_view bytes() const = 0;
  // Distinguishes two builds of one file; 0 for private storage.
  virtual uint64_t build_id() const { return 0; }
  // Returns false if the file has been truncated or modified. May be called again to repeat that check.
  virtual bool pin() { return true; }
  virtual void unpin() noexcept {}
};

std::unique_ptr<ImageStorage> make_private_storage(Vector<char> bytes);

// Returns null if the file is missing or has been modified since it was built.
std::unique_ptr<ImageStorage> find_shared_storage(const ImageFileName& name);

// The versions of `kind` that have files, latest first.
Vector<uint64_t> list_shared_versions(Oid dictionary, const char* kind);

using Build = std::function<Vector<char>()>;

// Keep it alive until the result is cached, because a deferred timeout would discard a private image.
struct BuildPolicy {
  // The version that new snapshots need. Its file is never removed as superseded.
  std::function<uint64_t()> current_version;
  // Set if the previous build of the current version failed. statement_timeout is then deferred, because
  // under a short timeout no build would ever finish.
  std::optional<StatementTimeoutHoldoff> holdoff = {};
};

// If the file is missing, one backend builds it and the others wait. The deadlock detector cannot see that
// wait, so take the locks that `build` needs beforehand. If the file cannot be written, the result is
// private.
std::unique_ptr<ImageStorage> find_or_build_shared_storage(const ImageFileName& name, const Build& build,
                                                           BuildPolicy& policy);

// Whether the last build of the current version failed, was cancelled or could not be written.
bool has_failed_build(Oid dictionary, const char* kind);

void remove_shared_file(const ImageFileName& name);

// Removes the files of `dictionary`, or those of the whole database for InvalidOid.
void remove_shared_files(Oid dictionary);

// Returns freed memory to the system. glibc would otherwise keep much of it until the backend exits.
void trim_heap() noexcept;

}  // namespace wordfilter::pg::dict
