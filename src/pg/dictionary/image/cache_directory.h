// File access in the cache directory, base/pgsql_tmp/pgsql_tmp.wordfilter, which backups skip and a restart
// empties. A file's name starts with the OIDs of its database and dictionary.
#pragma once

#include <sys/stat.h>
#include <string_view>
#include <utility>

#include "pg/server/boundary.h"

namespace wordfilter::pg::dict {

// An open file, counted against the server's descriptor limit. Its locks are flock(2) locks, which are
// released however the process exits.
class FileDescriptor {
 public:
  // On failure, is_open() is false and errno is set. O_CREAT also creates the directory.
  FileDescriptor(const String& path, int flags);
  FileDescriptor(FileDescriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&&) = delete;
  ~FileDescriptor();

  bool is_open() const { return fd_ >= 0; }
  int get() const { return fd_; }
  struct stat get_status() const;  // all zero if that fails
  bool is_deleted() const { return get_status().st_nlink == 0; }

  // False if another process's lock conflicts.
  bool try_lock_shared() const;
  bool try_lock_exclusive() const;
  void unlock() const;

  // Takes the exclusive lock, and checks that the file is still the one at `path`.
  bool try_claim(const String& path) const;

  // Truncates a deleted file that idle backends still have open, to free its disk space, unless it is locked.
  void reclaim_if_deleted() const;

 private:
  int fd_;
};

String make_cache_path(Oid database, Oid dictionary, std::string_view name);

struct ListedFile {
  Oid database;
  Oid dictionary;
  String name;  // after the two OIDs

  uint64_t version() const { return strtoull(name.c_str(), nullptr, 16); }
  String path() const { return make_cache_path(database, dictionary, name); }
};

Vector<ListedFile> list_cache_files();

// Sleeps 2 ms between two polls of another process's file, and checks for interrupts.
void sleep_before_retry();

}  // namespace wordfilter::pg::dict
