// How a GroupCore begins and ends, and gets the memory that its ranks share.
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <random>
#include <string>
#include <utility>

#include <boost/container_hash/hash.hpp>

#include <util/group/component/ranking.h>
#include <util/group/hcube.h>
#include <util/group/proof.h>
#include <util/group/runtime/arguments.h>
#include <util/group/runtime/backoff.h>
#include <util/group/runtime/group_core.h>
#include <util/group/walks.h>

namespace sc::detail {
namespace {

constexpr int collective_tag = 0;

struct Introduction {
  /// A rank that names no node has the key {0, its rank}.
  std::int64_t named_node;
  std::int64_t node;
  std::uint64_t settings;
  /// Rank 0's tells this group's ProcessGroups from those of any other.
  std::uint64_t identity;
};

/// All that the ranks must agree on before they can talk, in words.
std::string describe_settings(const GroupOptions& options, const MachineTopology& topology) {
  std::string text = "topology<" + topology.description() +
                     ">, shared_memory = " + (options.shared_memory ? "yes" : "no") +
                     ", gop_max = " + std::to_string(options.gop_max);
  for (const auto& component : components_of(options.components, topology)) {
    text += ", component " + describe(*component);
  }
  return text;
}

/// A rank's part of its node's memory: its status, and then an area for each lane.
struct PartLayout {
  explicit PartLayout(int nlocal)
      : for_collectives(collective_lane, std::max(nlocal - 1, 1)),
        for_messages(point_to_point_lane, std::max(nlocal - 1, 1)),
        collectives(round_up(sizeof(RankStatus), page_bytes())),
        messages(collectives + round_up(for_collectives.nbyte, page_bytes())),
        nbyte(messages + for_messages.nbyte) {}

  MailboxLayout for_collectives;
  MailboxLayout for_messages;
  std::size_t collectives;
  std::size_t messages;
  std::size_t nbyte;
};

std::shared_ptr<void> private_zeroed_memory(std::size_t nbyte) {
  // Unlike an aligned allocation, calloc gets long stretches zeroed by the system, page by page.
  const std::shared_ptr<void> block(std::calloc(nbyte + line_bytes, 1), std::free);
  if (block == nullptr) return nullptr;
  void* aligned = block.get();
  std::size_t space = nbyte + line_bytes;
  return {block, std::align(line_bytes, nbyte, aligned, space)};
}

}  // namespace

GroupCore::GroupCore(std::shared_ptr<Family> family, TransportView transport, int me, int nproc,
                     const GroupOptions& options)
    : me_(me),
      nproc_(nproc),
      logs_calls_(options.debug),
      family_(std::move(family)),
      transport_(std::move(transport)),
      supervisor_(me, nproc, options.timeout),
      lane_(transport_, nproc, collective_tag, collective_lane),
      executor_(lane_, me),
      messages_(transport_, me, nproc),
      control_(me, [me, nproc](const PatternRequest&) {
        return allgather_along(HypercubeAllgatherGMI(nproc, me));
      }) {}

GroupCore::GroupCore(Transport& transport, int me, int nproc, std::optional<std::int64_t> node,
                     const GroupOptions& options, const Ref<MachineTopology>& topology,
                     std::function<void()> on_failure)
    : GroupCore(std::make_shared<Family>(std::move(on_failure)),
                {std::make_shared<Endpoint>(transport), ProcessGroup::world(nproc, me), {}}, me,
                nproc, options) {
  is_root_ = true;
  meet_ranks(node, options, *topology);
  nspin_ = Backoff::spins_with_own_core;
  if (placement_->nnode < nproc) choose_spin();
  if (placement_->nnode < nproc && options.shared_memory) {
    // If the node cannot have its memory, its ranks go on using the transport.
    const std::vector nbyte(local_ranks_.size(), part_bytes(static_cast<int>(local_ranks_.size())));
    share_lanes(map_node_memory(*this, me_, local_ranks_, nbyte));
  }
  if (!node_memory_ || placement_->nnode > 1)
    nspin_ = std::min(nspin_, Backoff::spins_on_transport);
  if (topology->needs_proof()) compare_topologies(*topology);
  if (options.gop_max > 0) executor_.limit_step(options.gop_max);
  modules_ = std::make_unique<ModuleStack>(supervisor_, executor_, topology, me_, placement_);
  family_->adopt();
}

GroupCore::GroupCore(Birthright birthright, const GroupOptions& options,
                     const Ref<MachineTopology>& topology)
    : GroupCore(birthright.family,
                {birthright.endpoint, birthright.members, std::move(birthright.addresses)},
                birthright.members.me(), birthright.members.size(), options) {
  members_ = birthright.members;
  placement_ = birthright.placement;
  local_ranks_ = placement_->ranks_beside(me_);
  nspin_ = birthright.nspin;
  // So a call that an earlier group left at one of these addresses is not taken for this one's.
  std::size_t seed = 0;
  for (int rank = 0; rank < nproc_; ++rank) boost::hash_combine(seed, transport_.address(rank).use);
  supervisor_.seed(seed);
  share_lanes(birthright.memory);
  if (options.gop_max > 0) executor_.limit_step(options.gop_max);
  modules_ = std::make_unique<ModuleStack>(supervisor_, executor_, topology, me_, placement_);
}

void GroupCore::meet_ranks(std::optional<std::int64_t> node, const GroupOptions& options,
                           const MachineTopology& topology) {
  const std::string settings = describe_settings(options, topology);
  std::random_device random;
  const std::vector<Introduction> all = exchange(
      Introduction{node.has_value(), node.value_or(me_), std::hash<std::string>()(settings),
                   std::uniform_int_distribution<std::uint64_t>()(random)});
  members_ = ProcessGroup::world(nproc_, me_, all[0].identity);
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

std::size_t GroupCore::part_bytes(int nlocal) { return PartLayout(nlocal).nbyte; }

void GroupCore::reset_part(std::byte* part, int nlocal) {
  const PartLayout layout(nlocal);
  std::memset(part, 0, sizeof(RankStatus));
  std::memset(part + layout.collectives, 0, layout.for_collectives.flags_end);
  std::memset(part + layout.messages, 0, layout.for_messages.flags_end);
}

void GroupCore::share_lanes(const NodeMemory& memory) {
  node_memory_ = memory.segment;
  if (!node_memory_) return;
  const PartLayout layout(static_cast<int>(local_ranks_.size()));
  std::vector<std::pair<int, RankStatus*>> statuses;
  std::vector<std::byte*> collective_areas;
  std::vector<std::byte*> message_areas;
  for (std::size_t i = 0; i < local_ranks_.size(); ++i) {
    std::byte* const part = node_memory_->data() + memory.offsets[i];
    statuses.emplace_back(local_ranks_[i], reinterpret_cast<RankStatus*>(part));
    collective_areas.push_back(part + layout.collectives);
    message_areas.push_back(part + layout.messages);
  }
  supervisor_.watch(std::move(statuses));
  lane_.share(collective_areas, local_ranks_, local_me(), heap_);
  messages_.share(std::make_unique<SharedChannel>(point_to_point_lane, message_areas, local_ranks_,
                                                  local_me(), heap_));
}

int GroupCore::local_me() const {
  return static_cast<int>(std::ranges::find(local_ranks_, me_) - local_ranks_.begin());
}

void GroupCore::open_components(MessageGrp& grp,
                                const std::vector<Ref<CollectiveComponent>>& components,
                                const MessageGrp* parent, const GroupCore* parents_core) {
  owner_ = &grp;
  std::optional<ModuleStack::Parent> above;
  if (parent != nullptr) above.emplace(ModuleStack::Parent{*parent, *parents_core->modules_});
  modules_->open(components, grp, above ? &*above : nullptr, *this);
  family_->add(*this);
}

void GroupCore::end(std::optional<std::string> cause) noexcept {
  if (supervisor_.has_ended()) return;
  if (!cause && (!queue_.empty() || messages_.is_engaged())) {
    cause = "the group ended while a non-blocking call was under way";
  }
  if (cause) family_->note_failure();
  bool was_at_rest = !cause;
  queue_.clear();
  serving_ = nullptr;
  if (!was_at_rest) lane_.abandon();
  if (!was_at_rest && modules_) modules_->abandon();
  was_at_rest &= messages_.close(cause.has_value());
  publish_business();
  supervisor_.leave(cause);
  if (was_at_rest) transport_.endpoint()->give_back(transport_.address(me_));
  if (is_root_ && logs_calls_ && me_ == 0) {
    std::cerr << "scmsg: calls of rank 0 of " + std::to_string(nproc_) +
                     ", with those in derived groups\n" + family_->log().table();
  }
}

void GroupCore::end_with_root(const std::optional<std::string>& cause) noexcept {
  if (is_root_ || !occupancy_.try_to_help()) return;
  end(cause);
  occupancy_.exit();
}

void GroupCore::leave(const std::optional<std::string>& cause) noexcept {
  if (is_root_) family_->end_derived(cause);
  if (!occupancy_.enter()) return;
  end(cause);
  occupancy_.exit();
  if (is_root_) transport_.endpoint()->detach();
}

void GroupCore::close() noexcept {
  family_->remove(*this);
  if (is_root_) transport_.endpoint()->detach();
  // The modules end what they have under way before any peer is told that this rank has gone.
  if (modules_ && !queue_.empty()) modules_->abandon();
  modules_.reset();
  leave(std::nullopt);
}

Allocation GroupCore::allocate(Count n, std::size_t element_size) {
  const Visit visit(*this);
  modules_->before_collective();
  supervisor_.require_usable();
  if (const auto fault = fault_in_count(n, element_size)) refuse_collective("allocate", *fault);
  const std::size_t nbyte = static_cast<std::size_t>(n) * element_size;
  const std::vector<std::size_t> wanted = exchange(nbyte);
  heap_.reclaim();
  // Every rank of the group takes part, but a node whose lanes are not shared asks for nothing.
  const std::span<const int> sharers(local_ranks_.data(), node_memory_ ? local_ranks_.size() : 0);
  std::vector<std::size_t> parts;
  for (const int rank : sharers) parts.push_back(wanted[rank]);
  const NodeMemory memory = map_node_memory(*this, me_, sharers, parts);
  Allocation owner;
  if (memory.segment) {
    const std::size_t begin = memory.offsets[local_me()];
    owner = heap_.add(memory.segment, static_cast<int>(sharers.size()), begin,
                      memory.offsets[local_me() + 1] - begin);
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
