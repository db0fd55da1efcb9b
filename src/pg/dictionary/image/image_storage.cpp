#include "pg/dictionary/image/image_storage.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <ctime>
#include <optional>
#include <utility>

#include "pg/dictionary/image/cache_directory.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

extern "C" {
#include <common/pg_prng.h>
#include <utils/syscache.h>
}

namespace wordfilter::pg::dict {
namespace {

// Only the process that has claimed a temporary file may write, rename or remove it.
constexpr std::string_view kTempSuffix = ".tmp";

// The last bytes of every file. The builder sets the file's mtime back to `modified`, so any later write is
// detectable without a checksum of the whole file.
struct FileTrailer {
  uint64_t version;
  uint64_t build_id;
  int64_t size;
  int64_t modified;

  bool matches(const struct stat& file) const { return file.st_size == size && file.st_mtime == modified; }
};

class PrivateStorage final : public ImageStorage {
 public:
  explicit PrivateStorage(Vector<char> bytes) : bytes_(std::move(bytes)) {}
  std::string_view bytes() const override { return {bytes_.data(), bytes_.size()}; }

 private:
  Vector<char> bytes_;
};

// A pin is a shared lock on the file.
class MappedStorage final : public ImageStorage {
 public:
  MappedStorage(FileDescriptor locked_file, const FileTrailer& trailer, const String& path)
      : file_(std::move(locked_file)),
        trailer_(trailer),
        address_(mmap(nullptr, trailer.size, PROT_READ, MAP_SHARED, file_.get(), 0)) {
    if (address_ != MAP_FAILED) return;
    WORDFILTER_ERROR(errcode_for_file_access(), errmsg("could not map file \"%s\": %m", path.c_str()));
  }
  ~MappedStorage() override {
    unpin();
    munmap(address_, trailer_.size);
  }

  std::string_view bytes() const override {
    return {static_cast<char*>(address_), trailer_.size - sizeof(FileTrailer)};
  }
  uint64_t build_id() const override { return trailer_.build_id; }

  bool pin() override {
    is_pinned_ = is_pinned_ || file_.try_lock_shared();
    return is_pinned_ && trailer_.matches(file_.get_status());
  }

  void unpin() noexcept override {
    if (!std::exchange(is_pinned_, false)) return;
    file_.unlock();
    file_.reclaim_if_deleted();
  }

 private:
  FileDescriptor file_;
  FileTrailer trailer_;
  void* address_;
  bool is_pinned_ = true;
};

String make_image_path(const ImageFileName& name) {
  char version[sizeof "0123456789abcdef."];
  snprintf(version, sizeof version, "%016llx.", static_cast<unsigned long long>(name.version));
  return make_cache_path(MyDatabaseId, name.dictionary, String(version) + name.kind);
}

// An empty file, which records that the last build of the current version produced no file.
String make_failure_marker_path(Oid dictionary, const char* kind) {
  return make_cache_path(MyDatabaseId, dictionary, String(kind) + ".failed");
}

// Uses write(2), because a store through a mapping raises SIGBUS when the disk is full.
bool write_all(const FileDescriptor& file, std::string_view bytes) {
  constexpr std::size_t kWriteSize = 1 << 20;
  while (!bytes.empty()) {
    poll_interrupts();
    const ssize_t written = write(file.get(), bytes.data(), std::min(bytes.size(), kWriteSize));
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

// A write that cannot fit would briefly use up the disk space that the WAL needs.
bool has_disk_space(const FileDescriptor& file, std::size_t size) {
  struct statvfs disk;
  if (fstatvfs(file.get(), &disk) != 0 || disk.f_blocks == 0 || disk.f_bavail * disk.f_frsize >= size)
    return true;
  errno = ENOSPC;
  return false;
}

// On failure, returns false and sets errno.
bool write_with_trailer(const FileDescriptor& file, std::string_view bytes, uint64_t version) {
  const FileTrailer trailer{.version = version,
                            .build_id = pg_prng_uint64(&pg_global_prng_state) | 1,
                            .size = static_cast<int64_t>(bytes.size() + sizeof(FileTrailer)),
                            .modified = time(nullptr) - 2};
  const timespec times[] = {{trailer.modified, 0}, {trailer.modified, 0}};
  return ftruncate(file.get(), 0) == 0 && has_disk_space(file, trailer.size) && write_all(file, bytes) &&
         write_all(file, {reinterpret_cast<const char*>(&trailer), sizeof trailer}) &&
         futimens(file.get(), times) == 0;
}

void log_write_failure(const String& path) {
  call_postgres([&] {
    ereport(LOG, errcode_for_file_access(), errmsg("could not write file \"%s\": %m", path.c_str()),
            errdetail("The dictionary is kept in memory."));
  });
}

// Returns null if the file has been modified since it was built.
std::unique_ptr<ImageStorage> map_file(FileDescriptor locked_file, const ImageFileName& name) {
  const struct stat status = locked_file.get_status();
  FileTrailer trailer{};
  constexpr off_t kTrailerSize = sizeof trailer;
  if (status.st_size < kTrailerSize ||
      pread(locked_file.get(), &trailer, kTrailerSize, status.st_size - kTrailerSize) != kTrailerSize ||
      !trailer.matches(status) || trailer.version != name.version) {
    return nullptr;
  }
  return std::make_unique<MappedStorage>(std::move(locked_file), trailer, make_image_path(name));
}

// Skips a temporary file whose builder is still running.
void remove_file(const String& path) {
  const FileDescriptor file(path, O_RDWR);
  if (path.ends_with(kTempSuffix) && !(file.is_open() && file.try_claim(path))) return;
  unlink(path.c_str());
  if (file.is_open()) file.reclaim_if_deleted();
}

bool belongs_to(const ListedFile& file, Oid dictionary) {
  return file.database == MyDatabaseId && file.dictionary == dictionary;
}

// No callback reports a dropped database, or a table whose creation was rolled back.
bool is_orphan(const ListedFile& file) {
  return !call_postgres([&] {
    return file.database == MyDatabaseId
               ? SearchSysCacheExists1(RELOID, ObjectIdGetDatum(file.dictionary))
               : SearchSysCacheExists1(DATABASEOID, ObjectIdGetDatum(file.database));
  });
}

Vector<uint64_t> list_versions(const Vector<ListedFile>& files, Oid dictionary, std::string_view kind) {
  Vector<std::tuple<time_t, long, uint64_t>> by_age;
  for (const ListedFile& file : files) {
    struct stat status;
    if (belongs_to(file, dictionary) && file.name.ends_with(kind) &&
        stat(file.path().c_str(), &status) == 0) {
      by_age.emplace_back(status.st_ctim.tv_sec, status.st_ctim.tv_nsec, file.version());
    }
  }
  std::sort(by_age.rbegin(), by_age.rend());
  Vector<uint64_t> versions;
  for (const auto& [seconds, nanoseconds, version] : by_age) versions.push_back(version);
  return versions;
}

// Frees disk space for a new file. The latest file of its kind is kept: it serves until the new one is ready,
// and older snapshots after that.
void remove_superseded_files(const ImageFileName& name, uint64_t current_version) {
  const Vector<ListedFile> files = list_cache_files();
  for (const ListedFile& file : files) {
    if (belongs_to(file, name.dictionary) ? file.name.ends_with(kTempSuffix) : is_orphan(file))
      remove_file(file.path());
  }
  const Vector<uint64_t> versions = list_versions(files, name.dictionary, name.kind);
  for (std::size_t i = 1; i < versions.size(); i++) {
    if (versions[i] != current_version) remove_shared_file({name.dictionary, versions[i], name.kind});
  }
}

std::unique_ptr<ImageStorage> publish(const ImageFileName& name, const Build& build, BuildPolicy& policy,
                                      FileDescriptor temp_file, const String& temp_path,
                                      uint64_t current_version) {
  const String failure_marker_path = make_failure_marker_path(name.dictionary, name.kind);
  const bool is_current = name.version == current_version;
  if (is_current && has_failed_build(name.dictionary, name.kind)) policy.holdoff.emplace();

  const auto mark_failed = [&] {
    if (is_current) FileDescriptor(failure_marker_path, O_RDWR | O_CREAT);
    unlink(temp_path.c_str());
  };
  Vector<char> bytes;
  bool is_stored = false;
  try {
    remove_shared_file(name);
    remove_superseded_files(name, current_version);
    bytes = build();
    is_stored = write_with_trailer(temp_file, {bytes.data(), bytes.size()}, name.version) &&
                rename(temp_path.c_str(), make_image_path(name).c_str()) == 0;
    if (!is_stored) log_write_failure(make_image_path(name));
  } catch (...) {
    mark_failed();
    throw;
  }
  if (!is_stored) {
    mark_failed();
    return make_private_storage(std::move(bytes));
  }
  if (is_current) unlink(failure_marker_path.c_str());
  std::unique_ptr<ImageStorage> storage =
      temp_file.try_lock_shared() ? map_file(std::move(temp_file), name) : nullptr;
  return storage != nullptr ? std::move(storage) : make_private_storage(std::move(bytes));
}

}  // namespace

std::unique_ptr<ImageStorage> make_private_storage(Vector<char> bytes) {
  return std::make_unique<PrivateStorage>(std::move(bytes));
}

std::unique_ptr<ImageStorage> find_shared_storage(const ImageFileName& name) {
  FileDescriptor file(make_image_path(name), O_RDWR);
  if (!file.is_open()) return nullptr;
  while (!file.try_lock_shared()) sleep_before_retry();
  return map_file(std::move(file), name);
}

Vector<uint64_t> list_shared_versions(Oid dictionary, const char* kind) {
  return list_versions(list_cache_files(), dictionary, kind);
}

std::unique_ptr<ImageStorage> find_or_build_shared_storage(const ImageFileName& name, const Build& build,
                                                           BuildPolicy& policy) {
  if (auto storage = find_shared_storage(name)) return storage;
  const uint64_t current_version = policy.current_version();
  const String temp_path = make_image_path(name) + String(kTempSuffix);
  for (;;) {
    if (FileDescriptor temp_file(temp_path, O_RDWR | O_CREAT); !temp_file.is_open()) {
      log_write_failure(temp_path);
      // No failure marker can be written either, so assume that the previous build was cancelled.
      if (name.version == current_version) policy.holdoff.emplace();
      return make_private_storage(build());
    } else if (temp_file.try_claim(temp_path)) {
      // Another builder may have finished in the meantime.
      std::unique_ptr<ImageStorage> storage = find_shared_storage(name);
      if (storage == nullptr)
        return publish(name, build, policy, std::move(temp_file), temp_path, current_version);
      unlink(temp_path.c_str());
      return storage;
    }
    sleep_before_retry();
    if (auto storage = find_shared_storage(name)) return storage;
  }
}

bool has_failed_build(Oid dictionary, const char* kind) {
  return access(make_failure_marker_path(dictionary, kind).c_str(), F_OK) == 0;
}

void remove_shared_file(const ImageFileName& name) { remove_file(make_image_path(name)); }

void remove_shared_files(Oid dictionary) {
  for (const ListedFile& file : list_cache_files()) {
    if (belongs_to(file, OidIsValid(dictionary) ? dictionary : file.dictionary)) remove_file(file.path());
  }
}

void trim_heap() noexcept {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

}  // namespace wordfilter::pg::dict
