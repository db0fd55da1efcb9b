// The value of an index key: a singly linked list of entry offsets. A list of one entry needs no link.
#pragma once

#include <cstdint>

#include "base/containers.h"

namespace wordfilter::match {

// The offset of one entry or, with kLinkFlag, the index of an EntryLink.
using EntryList = uint32_t;
inline constexpr EntryList kLinkFlag = 1U << 31;

struct EntryLink {
  uint32_t entry;
  EntryList rest;
};

class EntryListBuilder {
 public:
  EntryList prepend(uint32_t entry, EntryList rest) {
    links_.push_back({entry, rest});
    return kLinkFlag | (links_.size() - 1);
  }

 protected:
  Vector<EntryLink> links_;
};

}  // namespace wordfilter::match
