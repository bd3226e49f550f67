#include <gpu/gpuipc.h>

#include <string>

#include <gpu/host/kernel.h>
#include <gpu/host/module.h>
#include <util/group/direct.h>
#include <util/group/exchanges.h>
#include <util/group/message.h>
#include <util/group/walks.h>

namespace sc {
namespace {

std::vector<Keyword> gpu_keywords() {
  std::vector<Keyword> keywords = {
      {"devices", "all", "The devices that a node's ranks take in turn, or \"current\"."},
      {"heap", "512MiB", "The size of each rank's symmetric heap."},
      {"teams", "6", "How many teams a rank can be in at once, beside the world."},
      {"work_space", "24MiB", "Device memory for staging, for each team."},
      {"blocks", "64", "The most blocks of a collective's kernel."},
      {"threads", "512", "The threads of each block."}};
  for (const Keyword& common : GPUComponent::common_keywords(GPUComponent::default_priority)) {
    keywords.push_back(common);
  }
  return keywords;
}

ClassDesc GPUComponent_cd(typeid(GPUComponent), "GPUComponent", 1, "public CollectiveComponent",
                          ClassDoc{"Runs the topology's schedules on the GPU.", gpu_keywords()},
                          create<GPUComponent>, create<GPUComponent>);
ClassDesc GPUIPCTopology_cd(typeid(GPUIPCTopology), "GPUIPCTopology", 1, "public AutoTopology",
                            ClassDoc{"The GPUs of a node, each of which maps the others' memory.",
                                     gpu_keywords()},
                            create<GPUIPCTopology>, create<GPUIPCTopology>);

/// While a rank reads no more than this, one round of flags costs more than the extra reading.
constexpr std::size_t most_bytes_in_one_shot = 128 << 10;
/// Two ranks send no more in one shot than in two. They only stage it, even from the heap.
constexpr std::size_t most_bytes_in_one_shot_for_two = 2 << 20;

std::size_t read_bytes(KeyVal& keyval, const char* key, std::size_t fallback) {
  const std::size_t nbyte = keyval.get_size(key, fallback);
  if (nbyte > std::size_t{1} << largest_size_class) keyval.reject(key, "must be at most 1 TiB");
  return nbyte;
}

}  // namespace

GPUOptions::GPUOptions(const Ref<KeyVal>& keyval) {
  constexpr int most_devices = 1024;
  const std::vector<std::string> listed = keyval->children("devices");
  for (const std::string& index : listed) {
    devices.push_back(keyval->get_bounded("devices:" + index, 0, 0, most_devices));
  }
  const std::string word = listed.empty() ? keyval->get<std::string>("devices", "all") : "all";
  current_device = word == "current";
  if (word != "all" && !current_device)
    devices.push_back(keyval->get_bounded("devices", 0, 0, most_devices));
  heap = read_bytes(*keyval, "heap", heap);
  work_space = read_bytes(*keyval, "work_space", work_space);
  teams =
      keyval->get_bounded("teams", teams, 0, gpu::detail::most_slots - gpu::detail::nreserved_slot);
  blocks = keyval->get_bounded("blocks", blocks, 1, 1024);
  threads = keyval->get_bounded("threads", threads, 1, gpu::detail::most_block_threads);
}

Forecast GPUComponent::forecast(const Call& call, const GroupOutline&) const {
  if (call.count == 0 && call.uneven == nullptr) return {Forecast::passes, "no data"};
  return {Forecast::runs_schedules, "on the device or the host, by where the buffers are"};
}

std::unique_ptr<CollectiveModule> GPUComponent::open(MessageGrp& grp, ComponentHost& host) {
  return std::make_unique<gpu::detail::Module>(grp, host, options_);
}

std::unique_ptr<CollectiveModule> GPUComponent::open_derived(MessageGrp& grp, ComponentHost& host,
                                                             const MessageGrp&,
                                                             CollectiveModule* module) {
  const auto* const parents = dynamic_cast<const gpu::detail::Module*>(module);
  if (parents == nullptr) return open(grp, host);
  GPUOptions options = options_;
  // Its siblings' kernels must fit on the device beside its own.
  options.blocks = parents->nchannel().value_or(options.blocks);
  options.current_device = true;
  const gpu::detail::UsingDevice same(parents->device());
  return std::make_unique<gpu::detail::Module>(grp, host, options);
}

GPUIPCTopology::GPUIPCTopology(const GPUOptions& options) : component_(new GPUComponent(options)) {}
GPUIPCTopology::GPUIPCTopology(const Ref<KeyVal>& keyval) : component_(new GPUComponent(keyval)) {}

Pattern GPUIPCTopology::pattern(const Ref<MessageGrp>& grp, const PatternRequest& request) {
  const int nproc = grp->n();
  if (request.collective != Collective::allreduce || grp->nnode() > 1 ||
      nproc > gpu::detail::most_members) {
    return AutoTopology::pattern(grp, request);
  }
  return request.nbyte * (nproc - 1) <=
                 (nproc == 2 ? most_bytes_in_one_shot_for_two : most_bytes_in_one_shot)
             ? one_shot_allreduce(nproc, grp->me())
             : allreduce_along(AllPairsGMI(nproc, grp->me()));
}

}  // namespace sc
