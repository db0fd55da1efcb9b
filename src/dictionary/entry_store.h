// The packed entries of an index, addressed by offset, and the lists of entries that share a key.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/error.h"
#include "dictionary/entry.h"
#include "index/entry_list.h"
#include "index/sections.h"

namespace wordfilter::match {

class EntryStoreBuilder : public EntryListBuilder {
 public:
  // Returns the entry's offset.
  uint32_t add(const Entry& entry) {
    if (packed_.size() + EntryRef::get_max_packed_size(entry) >= kLinkFlag)
      throw make_dictionary_too_large_error();
    return EntryRef::append(packed_, entry);
  }

  EntryRef at(uint32_t offset) const { return EntryRef(packed_.data() + offset); }

  std::size_t bytes() const {
    return get_section_size<EntryLink>(links_.size()) + get_section_size<char>(packed_.size());
  }

  void write(Vector<char>& image) const {
    append_section(image, links_);
    append_section(image, packed_);
  }

 private:
  Vector<char> packed_;
};

class EntryStore {
 public:
  // Reads two sections from the start of `sections`, and removes them.
  explicit EntryStore(std::string_view& sections)
      : links_(read_section<EntryLink>(sections)), packed_(read_section<char>(sections)) {}

  EntryRef at(uint32_t offset) const { return EntryRef(packed_.data() + offset); }

  void prefetch(EntryList list) const {
    constexpr std::size_t kTypicalEntrySize = 31;
    if ((list & kLinkFlag) != 0) return wordfilter::prefetch(&links_[list & ~kLinkFlag]);
    wordfilter::prefetch(packed_.data() + list);
    wordfilter::prefetch(packed_.data() + std::min(list + kTypicalEntrySize, packed_.size()));
  }

  // Visits the entries of `list`.
  template <class Visit>
  void for_each(EntryList list, Visit visit) const {
    for (std::size_t step = 0;; ++step) {
      const bool is_last = (list & kLinkFlag) == 0;
      const EntryLink link = is_last ? EntryLink{list, 0} : links_[list & ~kLinkFlag];
      visit(at(link.entry));
      if (is_last) [[likely]]
        return;
      poll_interrupts(step);
      list = link.rest;
    }
  }

  // Visits every entry, in the order of insertion.
  void for_each(const std::function<void(EntryRef)>& visit) const {
    const char* const end = packed_.data() + packed_.size();
    for (const char* packed = packed_.data(); packed != end; packed = EntryRef(packed).end()) {
      visit(EntryRef(packed));
    }
  }

 private:
  std::span<const EntryLink> links_;
  std::span<const char> packed_;
};

}  // namespace wordfilter::match
