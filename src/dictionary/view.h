// The entries that a statement sees: a base image, minus the keys that changed since it was built, plus a
// small overlay image with the current rows of those keys. The settings may add the built-in lists.
#pragma once

#include <string_view>

#include "dictionary/image.h"
#include "dictionary/options.h"

namespace wordfilter::match {

class KeySet {
 public:
  virtual bool contains(std::string_view key) const = 0;

 protected:
  ~KeySet() = default;
};

// The three objects must outlive every user of the view.
struct DictionaryView {
  const Image* base;
  const Image* overlay = nullptr;
  const KeySet* hidden = nullptr;  // the keys whose entries in `base` are obsolete

  // Whether `entry`, which is in `image` (`base` or `overlay`), is obsolete or rejected by `invisible`.
  bool hides(EntryRef entry, const Image* image, const EntryFilter* invisible) const {
    if (hidden != nullptr && image == base) {
      if (const auto key = entry.key(); key && hidden->contains(*key)) return true;
    }
    return invisible != nullptr && invisible->hides(entry);
  }
};

}  // namespace wordfilter::match
