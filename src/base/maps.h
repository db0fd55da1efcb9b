// Maps and sets that allocate from `host.memory`. They are separate from containers.h to save compile time.
#pragma once

#include <boost/container/flat_map.hpp>
#include <boost/container/flat_set.hpp>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/containers.h"

namespace wordfilter {

template <class Key, class Value>
using FlatMap = boost::container::flat_map<Key, Value, std::less<>, HostAllocator<std::pair<Key, Value>>>;

template <class Key>
using FlatSet = boost::container::flat_set<Key, std::less<>, HostAllocator<Key>>;

template <class Key>
struct KeyHash : std::hash<Key> {};
template <>
struct KeyHash<String> : std::hash<std::string_view> {
  using is_transparent = void;
};

// References to values stay valid across insertions. String keys can be looked up by string_view.
template <class Key, class Value>
using HashMap =
    std::unordered_map<Key, Value, KeyHash<Key>, std::equal_to<>, HostAllocator<std::pair<const Key, Value>>>;

}  // namespace wordfilter
