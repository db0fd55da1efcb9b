// Limits the CPU time of a scan, through the interrupt polls that every long loop of the core makes.
#pragma once

#include <cstdint>
#include <ctime>
#include <utility>

#include "base/host.h"

namespace wordfilter::pg::dict {

// While an object exists, poll_interrupts throws Exceeded once the limit has passed. No SQL may run
// meanwhile.
class ScanTimeLimit {
 public:
  struct Exceeded {};

  explicit ScanTimeLimit(double seconds) : seconds_(seconds), next_poll_(std::exchange(host.poll, poll)) {
    current_ = this;
  }
  ScanTimeLimit(const ScanTimeLimit&) = delete;
  ~ScanTimeLimit() { host.poll = next_poll_; }

 private:
  // Reading the clock is a system call, which short scans never make.
  static constexpr uint64_t kPollsPerCheck = 32;

  static void poll() {
    ScanTimeLimit& limit = *current_;
    limit.next_poll_();
    if (++limit.poll_count_ % kPollsPerCheck != 0) return;
    const double now = static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
    if (limit.poll_count_ == kPollsPerCheck) limit.deadline_ = now + limit.seconds_;
    if (now > limit.deadline_) throw Exceeded();
  }

  static inline ScanTimeLimit* current_ = nullptr;

  double seconds_;
  void (*next_poll_)();
  uint64_t poll_count_ = 0;
  double deadline_ = 0;
};

}  // namespace wordfilter::pg::dict
