// What an input names to put a group's collectives on the GPU.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <util/group/autotopology.h>
#include <util/group/component.h>

namespace sc {

/// What the keywords of GPUComponent and GPUIPCTopology set. All ranks must give the same, except
/// for the devices.
struct GPUOptions {
  GPUOptions() = default;
  explicit GPUOptions(const Ref<KeyVal>& keyval);

  /// Dealt to a node's ranks in turn. Empty for all that are visible.
  std::vector<int> devices;
  /// Instead, each rank keeps the device that is current in its thread.
  bool current_device = false;
  std::size_t heap = 512 << 20;
  /// How many teams a rank can be in at once, beside the world.
  int teams = 6;
  /// For each team.
  std::size_t work_space = 24 << 20;
  /// The most blocks of a collective's kernel, and the threads of each.
  int blocks = 64;
  int threads = 512;
};

/// Serves calls on device memory with the group's own topology, and owns the devices, the
/// symmetric heap and the teams. Opening it makes each rank's device the current one of its thread.
class GPUComponent : public CollectiveComponent {
 public:
  static constexpr int default_priority = 50;

  explicit GPUComponent(GPUOptions options = {})
      : CollectiveComponent(default_priority), options_(std::move(options)) {}
  explicit GPUComponent(const Ref<KeyVal>& keyval)
      : CollectiveComponent(keyval, default_priority), options_(keyval) {}

  Reach reach() const override { return Reach::host_and_device; }
  Forecast forecast(const Call& call, const GroupOutline& group) const override;
  std::unique_ptr<CollectiveModule> open(MessageGrp& grp, ComponentHost& host) override;
  /// Each rank keeps its device. The heap and the teams are the new group's own.
  std::unique_ptr<CollectiveModule> open_derived(MessageGrp& grp, ComponentHost& host,
                                                 const MessageGrp& parent,
                                                 CollectiveModule* module) override;

 private:
  GPUOptions options_;
};

/// Every rank reaches every other directly: an allreduce is one-shot if short and two-shot if long.
/// It brings a GPUComponent. Across nodes it is an AutoTopology.
class GPUIPCTopology : public AutoTopology {
 public:
  explicit GPUIPCTopology(const GPUOptions& options = {});
  explicit GPUIPCTopology(const Ref<KeyVal>& keyval);

  Pattern pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) override;
  std::vector<Ref<CollectiveComponent>> components() const override { return {component_}; }

 private:
  Ref<CollectiveComponent> component_;
};

}  // namespace sc
