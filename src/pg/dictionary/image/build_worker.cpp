#include "pg/dictionary/image/build_worker.h"

#include <fcntl.h>
#include <unistd.h>
#include <csignal>
#include <ctime>

#include "pg/dictionary/image/cache_directory.h"
#include "pg/dictionary/image/image_manager.h"
#include "pg/server/boundary.h"
#include "pg/server/tables.h"

extern "C" {
#include <access/xact.h>
#include <postmaster/bgworker.h>
#include <storage/ipc.h>
#include <storage/lmgr.h>
#include <tcop/tcopprot.h>
#include <utils/backend_status.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
#include <utils/snapmgr.h>
}

namespace wordfilter::pg::dict {
namespace {

struct Task {
  Oid database;
  Oid dictionary;
  uint64_t version;  // of the source, or of the image whose suggest index is to be built
  bool builds_suggest_index;
};

// Without preloading there is no shared memory, so an empty file, the lease, marks a running worker. The
// launcher creates it. The worker keeps it locked, and removes it on exit.
String make_lease_path(Oid database, Oid dictionary) {
  return make_cache_path(database, dictionary, "worker");
}

// A lease expires if the postmaster fails to start its worker. An expired lease is left locked.
bool has_expired(const FileDescriptor& lease) {
  constexpr time_t kStartTimeoutSeconds = 3;
  return std::abs(time(nullptr) - lease.get_status().st_mtime) > kStartTimeoutSeconds &&
         lease.try_lock_exclusive();
}

bool register_worker(const Task& task) {
  BackgroundWorker worker = {};
  worker.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION;
  worker.bgw_start_time = BgWorkerStart_ConsistentState;  // on a standby too
  worker.bgw_restart_time = BGW_NEVER_RESTART;
  strlcpy(worker.bgw_library_name, "wordfilter", sizeof worker.bgw_library_name);
  strlcpy(worker.bgw_function_name, "wordfilter_build_worker", sizeof worker.bgw_function_name);
  strlcpy(worker.bgw_type, "wordfilter builder", sizeof worker.bgw_type);
  snprintf(worker.bgw_name, sizeof worker.bgw_name, "wordfilter builder for dictionary %u", task.dictionary);
  store(worker.bgw_extra, task);
  return call_postgres([&] { return RegisterDynamicBackgroundWorker(&worker, nullptr); });
}

void hold_lease_until_exit(const Task& task) {
  static const String& path = *new String(make_lease_path(task.database, task.dictionary));
  static const FileDescriptor& lease = *new FileDescriptor(path, O_RDWR);
  if (!lease.is_open()) return;
  lease.try_lock_shared();
  call_postgres([] {
    on_proc_exit(
        [](int /*status*/, Datum /*argument*/) {
          if (!lease.is_deleted()) unlink(path.c_str());
        },
        0);
  });
}

// BackgroundWorkerInitializeConnectionByOid may ereport, which ends the worker. No C++ frame may be active.
void connect_to_database(Oid database) {
  BackgroundWorkerInitializeConnectionByOid(database, InvalidOid, BGWORKER_BYPASS_ALLOWCONN);
  const auto set = [](const char* name, const char* value) {
    if (GetConfigOption(name, true, false) != nullptr)
      SetConfigOption(name, value, PGC_SUSET, PGC_S_OVERRIDE);
  };
  set("default_transaction_isolation", "read committed");
  set("transaction_timeout", "0");
  // A caller may hold the lock that the worker waits for, and the deadlock detector cannot see the caller's
  // wait.
  set("lock_timeout", "500ms");
}

void run_build_task(const Task& task) {
  if (task.builds_suggest_index) {
    if (const auto base = BaseImage::find(task.dictionary, task.version)) base->build_suggest_index();
    return;
  }
  const bool is_locked = call_postgres([&] {
    return ConditionalLockRelationOid(task.dictionary, AccessShareLock) &&
           get_rel_name(task.dictionary) != nullptr;
  });
  if (!is_locked) return;
  try {
    // Like autovacuum, the worker connects as a superuser, and reads a table as its owner.
    SetUserIdAndSecContext(get_table_owner(task.dictionary), SECURITY_RESTRICTED_OPERATION);
    const DictionaryTable source(task.dictionary);
    if (source.version(nullptr) != task.version) return;
    call_postgres([] { PushActiveSnapshot(GetTransactionSnapshot()); });
    ImageManager(ImageManager::Builder::self).advance(source, GetActiveSnapshot());
    call_postgres([] { PopActiveSnapshot(); });
  } catch (const ValidationError&) {  // NOLINT(bugprone-empty-catch): callers report it
  }
}

LaunchResult launch_worker(const Task& task) {
  const String path = make_lease_path(task.database, task.dictionary);
  if (const FileDescriptor lease(path, O_RDWR); lease.is_open()) {
    if (!has_expired(lease) || !lease.try_claim(path)) return LaunchResult::already_running;
    unlink(path.c_str());
  }
  if (const FileDescriptor lease(path, O_RDWR | O_CREAT | O_EXCL); !lease.is_open()) {
    return errno == EEXIST && access(path.c_str(), R_OK | W_OK) == 0 ? LaunchResult::already_running
                                                                     : LaunchResult::impossible;
  }
  if (register_worker(task)) return LaunchResult::started;
  unlink(path.c_str());
  return LaunchResult::impossible;
}

}  // namespace

LaunchResult launch_build_worker(Oid dictionary, uint64_t source_version) {
  return launch_worker({MyDatabaseId, dictionary, source_version, false});
}

LaunchResult launch_suggest_worker(Oid dictionary, uint64_t image_version) {
  return launch_worker({MyDatabaseId, dictionary, image_version, true});
}

void wait_for_build_worker(Oid dictionary) {
  const FileDescriptor lease(make_lease_path(MyDatabaseId, dictionary), O_RDWR);
  while (lease.is_open() && !lease.is_deleted() && !has_expired(lease)) sleep_before_retry();
}

#pragma GCC visibility push(default)
extern "C" void wordfilter_build_worker(Datum /*argument*/) {
  const auto task = load<Task>(MyBgworkerEntry->bgw_extra);
  run_guarded([&] { hold_lease_until_exit(task); });
  pqsignal(SIGTERM, die);
  BackgroundWorkerUnblockSignals();
  connect_to_database(task.database);
  SetCurrentStatementStartTimestamp();
  StartTransactionCommand();
  pgstat_report_activity(STATE_RUNNING, MyBgworkerEntry->bgw_name);
  run_guarded([&] { run_build_task(task); });
  CommitTransactionCommand();
}
#pragma GCC visibility pop

}  // namespace wordfilter::pg::dict
