// One rank's end of a group: it takes each call to a component and sees it through.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <util/group/channel/lane.h>
#include <util/group/channel/shared_heap.h>
#include <util/group/component/schedule_module.h>
#include <util/group/message.h>
#include <util/group/runtime/placement.h>
#include <util/group/runtime/point_to_point.h>
#include <util/group/runtime/supervisor.h>

namespace sc::detail {

class GroupCore final : private ComponentHost {
 public:
  /// Collective: the ranks learn where the others run, and those of a node map their memory.
  GroupCore(Transport& transport, int me, int nproc, std::optional<std::int64_t> node,
            const GroupOptions& options, const Ref<MachineTopology>& topology,
            std::function<void()> on_failure);
  ~GroupCore() {
    // The modules end what they have under way before any peer is told that this rank has gone.
    modules_.clear();
    supervisor_.leave(std::nullopt);
  }
  /// Collective.
  void open_components(MessageGrp& grp, const std::vector<Ref<CollectiveComponent>>& components);

  const std::shared_ptr<const Placement>& placement() const { return placement_; }
  bool has_node_memory() const { return node_memory_ != nullptr; }
  std::vector<CollectiveModule*> modules() const;
  Supervisor& supervisor() { return supervisor_; }

  void collective(const Call& call);
  void send(int target, const void* data, Count n, std::size_t element_size);
  /// Returns the message's length in bytes.
  std::size_t recv(int sender, void* data, Count n, std::size_t element_size);
  Allocation allocate(Count n, std::size_t element_size);

 private:
  struct Served {
    int priority;
    std::unique_ptr<CollectiveModule> module;
  };
  /// A segment with a part for each rank of the node, after a page of its own. Null if any rank of
  /// the node could not have it.
  struct NodeMemory {
    std::shared_ptr<SharedSegment> segment;
    /// Where each local rank's part starts, and then the end.
    std::vector<std::size_t> offsets;
  };

  CollectiveModule& schedules() override { return *schedules_; }
  bool has_departed(int rank) const override { return supervisor_.has_departed(rank); }
  double timeout() const override { return supervisor_.timeout(); }

  /// The library's own allgather. It goes through no component and no user's topology.
  template <class T>
  std::vector<T> exchange(const T& mine) {
    std::vector<T> all(nproc_);
    exchange_bytes(&mine, sizeof mine, all.data());
    return all;
  }
  void exchange_bytes(const void* mine, std::size_t nbyte, void* all);

  // In group_setup.cc.
  void meet_ranks(std::optional<std::int64_t> node, const GroupOptions& options,
                  const MachineTopology& topology);
  void compare_topologies(MachineTopology& topology);
  void choose_spin();
  void share_lanes();
  NodeMemory map_node_memory(const std::vector<std::size_t>& nbyte_by_rank);

  [[noreturn]] void refuse_collective(const std::string& name, const std::string& fault);
  void check_transfer(const char* name, const char* role, int peer, const void* data, Count n,
                      std::size_t element_size) const;
  void finish(CollectiveModule& module);
  template <class Attempt, class Awaited>
  void wait(const char* activity, Attempt attempt, Awaited awaited);
  /// In a catch block: fails the group, and throws what the user should see.
  [[noreturn]] void fail_and_rethrow();

  Transport& transport_;
  int me_;
  int nproc_;
  int nspin_ = 0;
  std::shared_ptr<const Placement> placement_;
  std::vector<int> local_ranks_;
  int local_me_ = 0;
  std::shared_ptr<SharedSegment> node_memory_;
  SharedHeap heap_;
  Supervisor supervisor_;
  Lane collective_lane_;
  Lane message_lane_;
  Executor executor_;
  PointToPoint messages_;
  Ref<MachineTopology> control_topology_;
  ScheduleModule control_;
  ScheduleModule* schedules_ = nullptr;
  /// Highest priority first.
  std::vector<Served> modules_;
};

}  // namespace sc::detail
