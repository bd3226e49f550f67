#include <gpu/gpu_checks.h>

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace sc::test {
namespace {

/// Ends the program as skipped where there is no GPU. It asks in a child process, because the
/// library must be first to start the runtime in this one.
[[maybe_unused]] const bool has_device = [] {
  if (const pid_t child = fork(); child != 0) {
    int status = 0;
    if (waitpid(child, &status, 0) == child && status == 0) return true;
    std::cout << "skipped: there is no GPU\n";
    std::exit(77);
  }
  int ndevice = 0;
  _exit(hipGetDeviceCount(&ndevice) == hipSuccess && ndevice > 0 ? 0 : 1);
}();

}  // namespace

std::string on_gpu(const std::string& topology, const std::string& more) {
  if (topology == "GPUIPCTopology")
    return "topology<GPUIPCTopology>: (" + more + gpu_keywords + ") ";
  return "topology<" + topology + ">: () components: [ <GPUComponent>: (" + more + gpu_keywords +
         ") ] ";
}

void on_ranks(const std::vector<int>& counts, const std::string& keywords,
              const std::function<void(MessageGrp&)>& fn) {
  if (std::getenv("SCMSG_TEST_PROCESSES") != nullptr)
    return run(group_from("<MPIMessageGrp>: (" + keywords + ")"), fn);
  for (const int n : counts) on_threads(n, keywords, fn);
}

}  // namespace sc::test
