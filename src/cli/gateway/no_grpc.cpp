// Replaces grpc.cpp in a build without gRPC.

#include "cli/gateway/gateway.h"

namespace wordfilter::cli {

std::unique_ptr<Listener> start_grpc_listener(Gateway& /*gateway*/, Address& /*address*/) {
  throw std::runtime_error(
      "this program was built without gRPC\nHINT: Install grpc++ and run make cli again.");
}

}  // namespace wordfilter::cli
