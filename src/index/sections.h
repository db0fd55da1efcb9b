// An index is a sequence of sections. A section is a 64-bit element count, an array, and padding to 8 bytes.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/bytes.h"
#include "base/containers.h"

namespace wordfilter::match {

template <class T>
constexpr std::size_t get_section_size(std::size_t count) {
  return sizeof(uint64_t) + (count * sizeof(T) + 7) / 8 * 8;
}

// Appends a zero-filled section. The result is valid until `image` grows again.
template <class T>
std::span<T> append_section(Vector<char>& image, std::size_t count) {
  const std::size_t start = image.size();
  image.resize(start + get_section_size<T>(count));
  store<uint64_t>(&image[start], count);
  return {reinterpret_cast<T*>(image.data() + start + sizeof(uint64_t)), count};
}

template <class T>
void append_section(Vector<char>& image, const Vector<T>& items) {
  const uint64_t count = items.size();
  const std::size_t end = image.size() + get_section_size<T>(count);
  image.insert(image.end(), reinterpret_cast<const char*>(&count), reinterpret_cast<const char*>(&count + 1));
  image.insert(image.end(), reinterpret_cast<const char*>(items.data()),
               reinterpret_cast<const char*>(items.data() + count));
  image.resize(end);
}

// Returns the first section, and removes it from `sections`, which must be aligned to 8.
template <class T>
std::span<const T> read_section(std::string_view& sections) {
  assert(reinterpret_cast<uintptr_t>(sections.data()) % 8 == 0 && sections.size() >= sizeof(uint64_t));
  const std::span items(reinterpret_cast<const T*>(sections.data() + sizeof(uint64_t)),
                        load<uint64_t>(sections.data()));
  assert(get_section_size<T>(items.size()) <= sections.size());
  sections.remove_prefix(get_section_size<T>(items.size()));
  return items;
}

}  // namespace wordfilter::match
