// Limits on the time and the response size of one gateway request.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>

#include "cli/common/errors.h"

namespace wordfilter::cli {

struct RequestContext {
  using Clock = std::chrono::steady_clock;

  // Code that blocks must call check_interrupts at this interval.
  static constexpr std::chrono::milliseconds kPollInterval{100};

  Clock::time_point deadline = Clock::time_point::max();
  std::function<bool()> is_cancelled = [] { return false; };

  // Throws RequestError if the client has cancelled, or if the deadline has passed.
  void check_interrupts(RequestStatus timeout_status, const char* timeout_message) const {
    if (is_cancelled())
      throw RequestError(RequestStatus::client_closed, "the client has closed the connection");
    if (Clock::now() >= deadline) throw RequestError(timeout_status, timeout_message);
  }
};

[[noreturn]] inline void throw_response_size_error(std::size_t max_size) {
  throw RequestError(RequestStatus::too_large,
                     "the response is over the limit of " + std::to_string(max_size) +
                         " bytes\nHINT: Send a shorter text or a longer prefix, or raise --max-response.");
}

}  // namespace wordfilter::cli
