// Builds a dictionary's base image or suggest index in a background worker, which continues when its callers
// are cancelled. A dictionary has at most one worker at a time.
#pragma once

#include <cstdint>

#include "pg/server/boundary.h"

namespace wordfilter::pg::dict {

enum class LaunchResult : uint8_t { started, already_running, impossible };

// The worker does nothing unless it sees the same `source_version`.
LaunchResult launch_build_worker(Oid dictionary, uint64_t source_version);

// The worker builds the suggest index of the shared image that has `image_version`.
LaunchResult launch_suggest_worker(Oid dictionary, uint64_t image_version);

// Returns when the worker that is now running has ended, with or without success.
void wait_for_build_worker(Oid dictionary);

}  // namespace wordfilter::pg::dict
