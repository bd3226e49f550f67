// The collective set-up of a GroupCore, and of the memory that its ranks share.
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <utility>

#include <util/group/hcube.h>
#include <util/group/proof.h>
#include <util/group/runtime/arguments.h>
#include <util/group/runtime/backoff.h>
#include <util/group/runtime/group_core.h>

namespace sc::detail {
namespace {

constexpr int collective_tag = 0;
constexpr int message_tag = 2;

struct Introduction {
  /// A rank that names no node has the key {0, its rank}.
  std::int64_t named_node;
  std::int64_t node;
  std::uint64_t settings;
};

/// All that the ranks must agree on before they can talk, in words.
std::string describe_settings(const GroupOptions& options, const MachineTopology& topology) {
  std::string text = std::string("topology<") + topology.class_name() +
                     ">, shared_memory = " + (options.shared_memory ? "yes" : "no") +
                     ", gop_max = " + std::to_string(options.gop_max);
  for (const auto& component : options.components) {
    text += std::string(", component<") + component->class_name() + "> at priority " +
            std::to_string(component->priority());
  }
  return text;
}

std::shared_ptr<void> private_zeroed_memory(std::size_t nbyte) {
  // Unlike an aligned allocation, calloc gets long stretches zeroed by the system, page by page.
  const std::shared_ptr<void> block(std::calloc(nbyte + line_bytes, 1), std::free);
  if (block == nullptr) return nullptr;
  void* aligned = block.get();
  std::size_t space = nbyte + line_bytes;
  return {block, std::align(line_bytes, nbyte, aligned, space)};
}

}  // namespace

GroupCore::GroupCore(Transport& transport, int me, int nproc, std::optional<std::int64_t> node,
                     const GroupOptions& options, const Ref<MachineTopology>& topology,
                     std::function<void()> on_failure)
    : transport_(transport),
      me_(me),
      nproc_(nproc),
      supervisor_(me, nproc, options.timeout, std::move(on_failure)),
      collective_lane_(transport, nproc, collective_tag, collective_lane, options.timeout > 0),
      message_lane_(transport, nproc, message_tag, point_to_point_lane, options.timeout > 0),
      executor_(collective_lane_, me),
      messages_(message_lane_, me),
      control_topology_(new HypercubeTopology),
      control_(executor_,
               {control_topology_, me, std::make_shared<Placement>(Placement::one_node(nproc))}) {
  meet_ranks(node, options, *topology);
  if (placement_->nnode < nproc) {
    choose_spin();
    if (options.shared_memory) share_lanes();
  } else {
    nspin_ = Backoff::spins_with_own_core;
  }
  if (topology->needs_proof()) compare_topologies(*topology);
  if (options.gop_max > 0) executor_.limit_step(options.gop_max);
  auto schedules = std::make_unique<ScheduleModule>(
      executor_, ScheduleCache(topology, me, placement_), &control_);
  schedules_ = schedules.get();
  modules_.push_back({CollectiveComponent::schedule_priority, std::move(schedules)});
}

void GroupCore::meet_ranks(std::optional<std::int64_t> node, const GroupOptions& options,
                           const MachineTopology& topology) {
  const std::string settings = describe_settings(options, topology);
  const std::vector<Introduction> all = exchange(
      Introduction{node.has_value(), node.value_or(me_), std::hash<std::string>()(settings)});
  std::vector<std::string> keys;
  for (int rank = 0; rank < nproc_; ++rank) {
    if (all[rank].settings != all[0].settings) {
      throw InputError("ranks 0 and " + std::to_string(rank) +
                       " set up this message group differently; rank " + std::to_string(me_) +
                       " has " + settings);
    }
    keys.push_back((all[rank].named_node ? "n" : "r") + std::to_string(all[rank].node));
  }
  placement_ = std::make_shared<Placement>(Placement::from_keys(keys));
  local_ranks_ = placement_->ranks_beside(me_);
  local_me_ = static_cast<int>(std::ranges::find(local_ranks_, me_) - local_ranks_.begin());
}

/// A user's topology may depend on keywords or on its host, which its class name does not show.
void GroupCore::compare_topologies(MachineTopology& topology) {
  const std::vector<std::uint64_t> all = exchange(sample_fingerprint(topology, placement_->nodes));
  const auto other =
      std::ranges::find_if(all, [&](std::uint64_t print) { return print != all[0]; });
  if (other == all.end()) return;
  throw InputError(std::string("ranks 0 and ") + std::to_string(other - all.begin()) +
                   " get different patterns from their " + topology.class_name());
}

/// Spinning pays only if the node's ranks, between them, may run on a core each.
void GroupCore::choose_spin() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    std::memset(&allowed, 0xff, sizeof allowed);  // More processors than a cpu_set_t holds.
  }
  const std::vector<cpu_set_t> all = exchange(allowed);
  for (const int rank : local_ranks_) CPU_OR(&allowed, &allowed, &all[rank]);
  const bool crowded = std::cmp_less(CPU_COUNT(&allowed), local_ranks_.size());
  nspin_ = crowded ? 0 : Backoff::spins_with_own_core;
}

GroupCore::NodeMemory GroupCore::map_node_memory(const std::vector<std::size_t>& nbyte_by_rank) {
  NodeMemory memory{nullptr, {page_bytes()}};
  for (const int rank : local_ranks_) {
    const std::size_t end = memory.offsets.back() + round_up(nbyte_by_rank[rank], page_bytes());
    memory.offsets.push_back(std::min(end, most_buffer_bytes));
  }
  const bool shares = local_ranks_.size() > 1;
  const bool leads = local_me_ == 0;
  MemoryFile file;
  const MemoryFile::Ticket ticket = exchange(
      shares && leads ? file.create(memory.offsets.back()) : MemoryFile::Ticket{})[local_ranks_[0]];
  if (!leads) file.open(ticket);
  const std::size_t begin = leads ? 0 : memory.offsets[local_me_];
  const std::size_t end = memory.offsets[local_me_ + 1];
  if (begin == end || file.commit(begin, end - begin)) {
    memory.segment = file.map(memory.offsets.back());
  }
  if (memory.segment) memory.segment->populate(begin, end - begin);
  const std::vector<std::uint8_t> mapped = exchange<std::uint8_t>(memory.segment != nullptr);
  if (!std::ranges::all_of(local_ranks_, [&](int rank) { return mapped[rank]; })) {
    memory.segment = nullptr;
  }
  return memory;
}

/// If the node cannot have its memory, its ranks go on using the transport.
void GroupCore::share_lanes() {
  const int nlocal = std::max(static_cast<int>(local_ranks_.size()), 2);
  const std::size_t status_bytes = round_up(sizeof(RankStatus), page_bytes());
  const std::size_t collective_bytes = round_up(collective_lane_.area_bytes(nlocal), page_bytes());
  const std::size_t part_bytes = status_bytes + collective_bytes + message_lane_.area_bytes(nlocal);
  const NodeMemory memory = map_node_memory(std::vector(nproc_, part_bytes));
  node_memory_ = memory.segment;
  if (!node_memory_) return;

  std::vector<std::pair<int, RankStatus*>> statuses;
  std::vector<std::byte*> collective_areas;
  std::vector<std::byte*> message_areas;
  for (std::size_t i = 0; i < local_ranks_.size(); ++i) {
    std::byte* const part = node_memory_->data() + memory.offsets[i];
    statuses.emplace_back(local_ranks_[i], reinterpret_cast<RankStatus*>(part));
    collective_areas.push_back(part + status_bytes);
    message_areas.push_back(part + status_bytes + collective_bytes);
  }
  supervisor_.watch(std::move(statuses));
  collective_lane_.share(collective_areas, local_ranks_, local_me_, heap_);
  message_lane_.share(message_areas, local_ranks_, local_me_, heap_);
}

void GroupCore::open_components(MessageGrp& grp,
                                const std::vector<Ref<CollectiveComponent>>& components) {
  for (const Ref<CollectiveComponent>& component : components) {
    Served served{component->priority(), nullptr};
    try {
      served.module = component->open(grp, *this);
    } catch (...) {
      fail_and_rethrow();
    }
    if (std::ranges::count(exchange<std::uint8_t>(served.module != nullptr), 0) > 0) continue;
    const auto after_equals =
        std::ranges::upper_bound(modules_, served.priority, std::greater(), &Served::priority);
    modules_.insert(after_equals, std::move(served));
  }
}

std::vector<CollectiveModule*> GroupCore::modules() const {
  std::vector<CollectiveModule*> all(modules_.size());
  std::ranges::transform(modules_, all.begin(),
                         [](const Served& served) { return served.module.get(); });
  return all;
}

Allocation GroupCore::allocate(Count n, std::size_t element_size) {
  supervisor_.require_usable();
  if (const auto fault = fault_in_count(n, element_size)) refuse_collective("allocate", *fault);
  const std::size_t nbyte = static_cast<std::size_t>(n) * element_size;
  const std::vector<std::size_t> wanted = exchange(nbyte);
  heap_.reclaim();
  // Every rank of the group takes part, but a node whose lanes are not shared asks for nothing.
  const NodeMemory memory =
      map_node_memory(node_memory_ ? wanted : std::vector<std::size_t>(nproc_));
  Allocation owner;
  if (node_memory_ && memory.segment) {
    const std::size_t begin = memory.offsets[local_me_];
    owner = heap_.add(memory.segment, static_cast<int>(local_ranks_.size()), begin,
                      memory.offsets[local_me_ + 1] - begin);
  } else {
    owner.memory = private_zeroed_memory(nbyte);
  }
  const std::vector<std::uint8_t> got = exchange<std::uint8_t>(owner.memory != nullptr);
  if (const auto lacking = std::ranges::find(got, 0); lacking != got.end()) {
    const auto rank = lacking - got.begin();
    throw MemAllocFailed("allocate: rank " + std::to_string(rank) + " cannot have its " +
                         std::to_string(wanted[rank]) + " bytes");
  }
  return owner;
}

}  // namespace sc::detail
