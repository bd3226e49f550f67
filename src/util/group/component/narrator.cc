#include <util/group/component/narrator.h>

#include <iostream>
#include <set>
#include <utility>

#include <util/group/component/ranking.h>
#include <util/group/message.h>
#include <util/group/runtime/call_record.h>

namespace sc::detail {
namespace {

class Narrator final : public CollectiveModule {
 public:
  Narrator(CollectiveModule& module, Voice voice) : module_(module), voice_(std::move(voice)) {
    voice_.say("opened");
  }
  Narrator(const Narrator&) = delete;
  Narrator& operator=(const Narrator&) = delete;
  ~Narrator() override { voice_.say("closed; calls served: " + std::to_string(nserved_)); }

  bool start(const Call& call, std::uint64_t stamp) override {
    if (!module_.start(call, stamp)) return false;
    ++nserved_;
    const std::string name = call_name(call.collective, call.operation, call.uneven != nullptr);
    if (said_.emplace(name, call.size_class()).second) {
      voice_.say("chosen for " + name +
                 (call.uneven != nullptr ? "" : " of " + std::to_string(call.nbyte()) + " bytes"));
    }
    return true;
  }
  bool understands_all_calls() const override { return module_.understands_all_calls(); }
  Progress advance() override { return module_.advance(); }
  int awaited() const override { return module_.awaited(); }

 private:
  CollectiveModule& module_;
  Voice voice_;
  std::uint64_t nserved_ = 0;
  std::set<std::pair<std::string, int>> said_;
};

}  // namespace

Voice::Voice(const CollectiveComponent& component, const MessageGrp& grp)
    : heading_("scmsg: rank " + std::to_string(grp.me()) + " of " + std::to_string(grp.n()) + ": " +
               describe(component) + " ") {}

void Voice::say(const std::string& news) const { std::cerr << heading_ + news + "\n"; }

std::unique_ptr<CollectiveModule> narrated(CollectiveModule& module, Voice voice) {
  return std::make_unique<Narrator>(module, std::move(voice));
}

}  // namespace sc::detail
