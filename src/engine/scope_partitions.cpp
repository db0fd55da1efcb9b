#include "engine/scope_partitions.h"

#include <algorithm>
#include <utility>

#include "base/interruptible.h"
#include "base/maps.h"
#include "dictionary/posting_lists.h"
#include "text/utf8.h"

namespace wordfilter::match {
namespace {

class PartitionedIndexBuilder final : public IndexBuilder {
 public:
  PartitionedIndexBuilder(const Settings& settings, PartitionBuilderFactory factory)
      : settings_(settings), factory_(factory), common_builder_(factory(settings)) {}

  bool add(const Entry& entry) override {
    // Scope hash 0 is a shared row, which every call must find.
    if (entry.scope_hashes.empty() || entry.scope_hashes.front() == 0) return common_builder_->add(entry);
    const std::optional<uint32_t> start_hash = common_builder_->hash_term_start(entry.term);
    if (!start_hash) return false;
    if (text::count_chars(entry.term) <= kMaxCommonTermLength &&
        charge_quota(entry.scope_hashes, *start_hash))
      return common_builder_->add(entry);

    const uint32_t offset = partitioned_entries_.add(entry);
    for (const uint32_t scope_hash : entry.scope_hashes) append(members_, {scope_hash, offset});
    return true;
  }

  void write(Vector<char>& image) override {
    used_quotas_ = {};
    sort_interruptible(members_);
    Vector<PartitionedIndex::Partition> partitions;
    Vector<char> partition_bytes;
    for (auto member = members_.begin(); member != members_.end();) {
      const uint32_t scope_hash = member->scope_hash;
      const std::unique_ptr<PartitionBuilder> builder = factory_(settings_);
      for (; member != members_.end() && member->scope_hash == scope_hash; ++member) {
        poll_interrupts();
        builder->add(partitioned_entries_.at(member->entry).unpack());
      }
      Vector<char> index;
      builder->write(index);
      partitions.push_back({scope_hash, partition_bytes.size(), index.size()});
      partition_bytes.insert(partition_bytes.end(), index.begin(), index.end());
    }
    append_section(image, partitions);
    append_section(image, partition_bytes);
    partitioned_entries_.write(image);
    common_builder_->write(image);
  }

 private:
  struct Member {
    uint32_t scope_hash;
    uint32_t entry;  // offset in `partitioned_entries_`

    friend auto operator<=>(const Member&, const Member&) = default;
  };

  // Charges a term to the first of its scopes that has quota left. Returns false if none has.
  bool charge_quota(std::span<const uint32_t> scope_hashes, uint32_t start_hash) {
    for (const uint32_t scope_hash : scope_hashes) {
      uint8_t& term_count = used_quotas_[uint64_t{scope_hash} << 32 | start_hash];
      if (term_count == kMaxCommonTermsPerStart) continue;
      ++term_count;
      return true;
    }
    return false;
  }

  Settings settings_;
  PartitionBuilderFactory factory_;
  std::unique_ptr<PartitionBuilder> common_builder_;
  HashMap<uint64_t, uint8_t> used_quotas_;  // by scope hash and start hash
  EntryStoreBuilder partitioned_entries_;
  Vector<Member> members_;
};

}  // namespace

std::unique_ptr<IndexBuilder> create_partitioned_builder(const Settings& settings,
                                                         PartitionBuilderFactory factory) {
  return std::make_unique<PartitionedIndexBuilder>(settings, factory);
}

IndexSelector::IndexSelector(std::span<const Index> layers) {
  for (const Index sections : layers) {
    const PartitionedIndex& layer = layers_.emplace_back(sections);
    indexes_.push_back({layer.common_index, static_cast<uint8_t>(indexes_.size())});
    has_partitions_ |= !layer.partitions.empty();
  }
}

bool IndexSelector::select_partitions(std::optional<std::string_view> scope) {
  const auto previous = indexes_;
  indexes_.resize(layers_.size());
  const uint64_t scope_hash = PostingLists::hash_scope(scope);
  for (std::size_t layer = 0; layer < layers_.size(); ++layer) {
    const PartitionedIndex& index = layers_[layer];
    const auto partition =
        std::ranges::lower_bound(index.partitions, scope_hash, {}, &PartitionedIndex::Partition::scope_hash);
    if (partition == index.partitions.end() || partition->scope_hash != scope_hash) continue;
    indexes_.push_back(
        {{&index.partition_bytes[partition->offset], partition->size}, static_cast<uint8_t>(layer)});
  }
  const auto get_address = [](const LayerIndex& selected) { return selected.index.data(); };
  return !std::ranges::equal(as_span(previous), indexes(), {}, get_address, get_address);
}

}  // namespace wordfilter::match
