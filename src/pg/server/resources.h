// RAII wrappers of server resources, and a memory resource that allocates from a memory context.
#pragma once

#include <exception>
#include <memory_resource>
#include <new>

#include "pg/server/boundary.h"

extern "C" {
#include <access/relation.h>
#include <utils/memutils.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>
#include <utils/timeout.h>
}

namespace wordfilter::pg {

// Wraps relation_open. The lock is kept until the transaction ends, as a query's is.
class OpenRelation {
 public:
  OpenRelation(Oid relid, LOCKMODE lock)
      : relation_(call_postgres([&] { return relation_open(relid, lock); })) {}
  OpenRelation(const OpenRelation&) = delete;
  OpenRelation& operator=(const OpenRelation&) = delete;
  ~OpenRelation() { relation_close(relation_, NoLock); }

  Relation get() const { return relation_; }
  Relation operator->() const { return relation_; }

 private:
  Relation relation_;
};

// Creates a memory context, and makes it current until the end of the scope.
class ScopedMemoryContext {
 public:
  ScopedMemoryContext()
      : context_(call_postgres([] {
          return AllocSetContextCreate(CurTransactionContext, "wordfilter scratch", ALLOCSET_DEFAULT_SIZES);
        })),
        outer_(MemoryContextSwitchTo(context_)) {}
  ScopedMemoryContext(const ScopedMemoryContext&) = delete;
  ScopedMemoryContext& operator=(const ScopedMemoryContext&) = delete;

  ~ScopedMemoryContext() {
    MemoryContextSwitchTo(outer_);
    // After an error, scans that are still open live here until the abort has released them.
    if (std::uncaught_exceptions() == 0) MemoryContextDelete(context_);
  }

  void reset() { MemoryContextReset(context_); }
  MemoryContext outer() const { return outer_; }

 private:
  MemoryContext context_;
  MemoryContext outer_;
};

// Defers statement_timeout to the end of the scope. Cancel requests are still answered.
class StatementTimeoutHoldoff {
 public:
  StatementTimeoutHoldoff() {
    if (!get_timeout_active(STATEMENT_TIMEOUT)) return;
    finish_time_ = get_timeout_finish_time(STATEMENT_TIMEOUT);
    disable_timeout(STATEMENT_TIMEOUT, /*keep_indicator=*/true);
  }
  StatementTimeoutHoldoff(const StatementTimeoutHoldoff&) = delete;
  StatementTimeoutHoldoff& operator=(const StatementTimeoutHoldoff&) = delete;
  ~StatementTimeoutHoldoff() {
    if (finish_time_ != 0) enable_timeout_at(STATEMENT_TIMEOUT, finish_time_);
  }

 private:
  TimestampTz finish_time_ = 0;
};

// Pushes the transaction snapshot if no snapshot is active, as in a background worker or a commit callback.
class ActiveSnapshot {
 public:
  ActiveSnapshot() : has_pushed_(!ActiveSnapshotSet()) {
    if (has_pushed_) call_postgres([] { PushActiveSnapshot(GetTransactionSnapshot()); });
  }
  ActiveSnapshot(const ActiveSnapshot&) = delete;
  ActiveSnapshot& operator=(const ActiveSnapshot&) = delete;
  // After an error, the abort pops it.
  ~ActiveSnapshot() {
    if (has_pushed_ && std::uncaught_exceptions() == 0) PopActiveSnapshot();
  }

  Snapshot get() const { return GetActiveSnapshot(); }

 private:
  bool has_pushed_;
};

// Allocates with MCXT_ALLOC_NO_OOM, so that a failure throws std::bad_alloc and does not longjmp.
class ContextResource final : public std::pmr::memory_resource {
 public:
  explicit ContextResource(MemoryContext context) : context_(context) {}

 private:
  void* do_allocate(std::size_t size, std::size_t /*alignment*/) override {
    if (!AllocHugeSizeIsValid(size)) throw std::bad_alloc();
    void* block = MemoryContextAllocExtended(context_, size, MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);
    if (block == nullptr) throw std::bad_alloc();
    return block;
  }

  void do_deallocate(void* block, std::size_t /*size*/, std::size_t /*alignment*/) override {
    if (block != nullptr) pfree(block);
  }

  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  MemoryContext context_;
};

}  // namespace wordfilter::pg
