#include "pg/dictionary/image/cache_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

extern "C" {
#include <common/file_utils.h>
#include <storage/fd.h>
#include <storage/latch.h>
#include <utils/wait_event.h>
}

namespace wordfilter::pg::dict {
namespace {

constexpr const char* kTempDirectory = "base/" PG_TEMP_FILES_DIR;
constexpr const char* kCacheDirectory = "base/" PG_TEMP_FILES_DIR "/" PG_TEMP_FILE_PREFIX ".wordfilter";

// Wraps BasicOpenFile, which may ereport when it closes other files: call inside call_postgres.
int open_file(const char* path, int flags) {
  const int fd = BasicOpenFile(path, flags | O_CLOEXEC);
  if (fd >= 0 || errno != ENOENT || (flags & O_CREAT) == 0) return fd;
  for (const char* directory : {kTempDirectory, kCacheDirectory}) {
    if (MakePGDirectory(directory) != 0 && errno != EEXIST) return -1;
  }
  return BasicOpenFile(path, flags | O_CLOEXEC);
}

bool try_lock(int fd, int mode) {
  if (flock(fd, mode | LOCK_NB) == 0) return true;
  if (errno == EWOULDBLOCK || errno == EINTR) return false;
  WORDFILTER_ERROR(errcode_for_file_access(), errmsg("could not lock a file in \"%s\": %m", kCacheDirectory));
}

}  // namespace

FileDescriptor::FileDescriptor(const String& path, int flags)
    : fd_(call_postgres([&] { return open_file(path.c_str(), flags); })) {
  if (is_open()) ReserveExternalFD();
}

FileDescriptor::~FileDescriptor() {
  if (!is_open()) return;
  close(fd_);
  ReleaseExternalFD();
}

struct stat FileDescriptor::get_status() const {
  struct stat status;
  if (fstat(fd_, &status) != 0) status = {};
  return status;
}

bool FileDescriptor::try_lock_shared() const { return try_lock(fd_, LOCK_SH); }
bool FileDescriptor::try_lock_exclusive() const { return try_lock(fd_, LOCK_EX); }
void FileDescriptor::unlock() const { flock(fd_, LOCK_UN); }

bool FileDescriptor::try_claim(const String& path) const {
  struct stat named;
  return try_lock_exclusive() && stat(path.c_str(), &named) == 0 && named.st_ino == get_status().st_ino;
}

void FileDescriptor::reclaim_if_deleted() const {
  struct stat status;
  if (fstat(fd_, &status) != 0 || status.st_nlink > 0 || flock(fd_, LOCK_EX | LOCK_NB) != 0) return;
  [[maybe_unused]] const int result = ftruncate(fd_, 0);
  unlock();
}

String make_cache_path(Oid database, Oid dictionary, std::string_view name) {
  char start[MAXPGPATH];
  snprintf(start, sizeof start, "%s/%u.%u.", kCacheDirectory, database, dictionary);
  return String(start).append(name);
}

Vector<ListedFile> list_cache_files() {
  Vector<ListedFile> files;
  DIR* directory = call_postgres([] { return AllocateDir(kCacheDirectory); });
  if (directory == nullptr) return files;
  while (const dirent* entry = call_postgres([&] { return ReadDir(directory, kCacheDirectory); })) {
    ListedFile file{};
    int name_start = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): this module wrote the names
    if (sscanf(entry->d_name, "%u.%u.%n", &file.database, &file.dictionary, &name_start) != 2) continue;
    file.name = entry->d_name + name_start;
    files.push_back(std::move(file));
  }
  call_postgres([&] { FreeDir(directory); });
  return files;
}

void sleep_before_retry() {
  constexpr long kMilliseconds = 2;
  call_postgres([] {
    WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, kMilliseconds, PG_WAIT_EXTENSION);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
  });
}

}  // namespace wordfilter::pg::dict
