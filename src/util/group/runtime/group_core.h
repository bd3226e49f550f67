// One rank's end of a group: it takes each call to a component or to a peer, and sees it through.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <util/group/channel/endpoint.h>
#include <util/group/channel/lane.h>
#include <util/group/channel/shared_heap.h>
#include <util/group/component/module_stack.h>
#include <util/group/message.h>
#include <util/group/messaging/point_to_point.h>
#include <util/group/runtime/family.h>
#include <util/group/runtime/node_memory.h>
#include <util/group/runtime/occupancy.h>
#include <util/group/runtime/request.h>

namespace sc::detail {

/// Only then may the library hold a Ref to a group. It would delete one that no Ref owns, and could
/// outlive one that is not managed.
inline bool is_owned_by_refs(const RefCount& grp) { return grp.managed() && grp.nreference() > 0; }

/// Which derived group a rank wants to be in.
struct Wish {
  /// Negative for none.
  std::int64_t colour;
  int order;
  /// How many members it must have; 0 for any number.
  int size = 0;
  /// What is wrong with this rank's arguments.
  std::optional<std::string> fault = {};
};

/// All that the members of a derived group have agreed on.
struct Birthright {
  std::shared_ptr<Family> family;
  std::shared_ptr<Endpoint> endpoint;
  ProcessGroup members;
  std::vector<Endpoint::Address> addresses;
  std::shared_ptr<const Placement> placement;
  NodeMemory memory;
  int nspin;
};

class GroupCore final : public std::enable_shared_from_this<GroupCore>,
                        private Family::Member,
                        private RollCall {
 public:
  // In group_setup.cc.
  /// Collective: the ranks learn where the others run, and those of a node map their memory.
  GroupCore(Transport& transport, int me, int nproc, std::optional<std::int64_t> node,
            const GroupOptions& options, const Ref<MachineTopology>& topology,
            std::function<void()> on_failure);
  GroupCore(Birthright birthright, const GroupOptions& options,
            const Ref<MachineTopology>& topology);
  GroupCore(const GroupCore&) = delete;
  GroupCore& operator=(const GroupCore&) = delete;
  ~GroupCore() { close(); }
  /// Collective, and the last step of the set-up.
  void open_components(MessageGrp& grp, const std::vector<Ref<CollectiveComponent>>& components,
                       const MessageGrp* parent, const GroupCore* parents_core);
  Allocation allocate(Count n, std::size_t element_size);
  /// As MessageGrp::leave.
  void leave(const std::optional<std::string>& cause) noexcept;
  /// Its MessageGrp is going, and a transport that it owns has gone. Handles may outlive that.
  void close() noexcept;

  // In group_split.cc.
  /// Collective. Nothing for a rank that joins no group.
  std::optional<Birthright> split(const Wish& wish);

  int nproc() const override { return nproc_; }
  bool is_root() const { return is_root_; }
  const ProcessGroup& members() const { return members_; }
  const std::shared_ptr<const Placement>& placement() const { return placement_; }
  bool has_node_memory() const { return node_memory_ != nullptr; }
  bool has_failed() const { return family_->has_failed(); }
  std::vector<CollectiveModule*> modules() const { return modules_->modules(); }

  // In group_collectives.cc.
  void collective(const Call& call);
  void collective(Call& call, const Division& division);
  MessageHandle start(const Call& call, const Division* division, std::shared_ptr<void> kept);

  // In group_messages.cc.
  MessageInfo transfer(const Message& message);
  MessageHandle start(const Message& message, std::shared_ptr<void> kept);
  std::optional<MessageInfo> probe(int sender, int type);
  /// Of a receive that is done. Throws if its message was too long.
  static MessageInfo outcome(const Transfer& transfer, int me);

  // In group_core.cc.
  /// Whether the request is done, after waiting for that or else after one attempt.
  bool complete(Request& request, bool waits);
  void drop(Request& request) noexcept;

 private:
  /// A user's stay in the group. Throws if another is there.
  class Visit {
   public:
    explicit Visit(GroupCore& core) : core_(core) {
      if (!core.occupancy_.enter()) [[unlikely]]
        core.refuse_second_thread();
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() { core_.occupancy_.exit(); }

   private:
    GroupCore& core_;
  };

  GroupCore(std::shared_ptr<Family> family, TransportView transport, int me, int nproc,
            const GroupOptions& options);
  void meet_ranks(std::optional<std::int64_t> node, const GroupOptions& options,
                  const MachineTopology& topology);
  void compare_topologies(MachineTopology& topology);
  void choose_spin();
  int local_me() const;
  static std::size_t part_bytes(int nlocal);
  static void reset_part(std::byte* part, int nlocal);
  void share_lanes(const NodeMemory& memory);
  void end_with_root(const std::optional<std::string>& cause) noexcept override;
  /// Forgets all that is under way, takes the callers' buffers back, and tells the node.
  void end(std::optional<std::string> cause) noexcept;

  void exchange_bytes(const void* mine, std::size_t nbyte, void* all) override;
  [[noreturn]] void refuse_collective(const std::string& name, const std::string& fault);
  void check_call(const Call& call);
  void describe_parts(Call& call, const Division& division, UnevenLayout& layout);
  CollectiveModule& begin(const Call& call, bool blocks);
  void run(const Call& call);
  void log(const Call& call);
  bool advance_queue();
  void finish_queue();
  int awaited_in_queue() const { return serving_ != nullptr ? serving_->awaited() : -1; }

  Heading heading_of(const Message& message, const char* name) const;
  void begin(Transfer& transfer, bool is_send);
  void finish(Transfer& transfer, bool is_send);

  MessageHandle issue(std::shared_ptr<Request> request);
  bool help(bool stalled) noexcept override;
  bool advance_own();
  bool advance_all() { return family_->nbusy() > 0 && advance_all_busy(); }
  bool advance_all_busy();
  /// Whether the family counts it as busy.
  bool is_busy() const { return needs_help.load(std::memory_order_relaxed); }
  void publish_business();
  /// In a stall: relieves stuck senders and helps other groups. Returns whether any call got on.
  bool attend_to_others();
  /// Does for a caller that polls what a stalled wait does. `attempt` says whether it has got on.
  void note_idle_poll(const char* activity, int awaited, const std::function<bool()>& attempt);
  /// Whether `rank` is known to be gone. For -1: whether a wait for any rank is hopeless, and then
  /// it becomes a rank that shows why.
  bool has_departed(int& rank) const;
  // In group_wait.h.
  template <class Attempt, class Awaited>
  void wait(const char* activity, Attempt attempt, Awaited awaited);
  /// In a catch block: fails the group, and throws what the user should see.
  [[noreturn]] void fail_and_rethrow();
  [[noreturn]] void refuse_second_thread() const;

  Occupancy occupancy_;
  int me_;
  int nproc_;
  int nspin_ = 0;
  bool logs_calls_;
  bool is_root_ = false;
  unsigned nturn_ = 0;
  /// Its MessageGrp.
  RefCount* owner_ = nullptr;
  std::shared_ptr<Family> family_;
  TransportView transport_;
  ProcessGroup members_;
  std::shared_ptr<const Placement> placement_;
  std::vector<int> local_ranks_;
  std::shared_ptr<SharedSegment> node_memory_;
  NodeMemoryPool pool_;
  SharedHeap heap_;
  Supervisor supervisor_;
  Lane lane_;
  Executor executor_;
  PointToPoint messages_;
  ScheduleCache control_;
  std::unique_ptr<ModuleStack> modules_;
  /// For blocking calls.
  UnevenLayout layout_;
  /// Non-blocking collectives, of which only the first has begun, if `serving_` is not null.
  boost::intrusive::list<QueuedCall, boost::intrusive::constant_time_size<false>> queue_;
  CollectiveModule* serving_ = nullptr;
  CallLog::Clock::time_point began_;
  /// When a poll last did what it does only now and then.
  CallLog::Clock::time_point helped_at_;
  CallLog::Clock::time_point checked_at_;
};

}  // namespace sc::detail
