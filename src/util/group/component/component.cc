#include <util/group/component.h>

#include <mutex>

#include <util/keyval/keyval.h>

namespace sc {
namespace {

ClassDesc CollectiveComponent_cd(
    typeid(CollectiveComponent), "CollectiveComponent", 1, "public DescribedClass",
    ClassDoc{"Serves collective calls, or passes them down.",
             CollectiveComponent::common_keywords(CollectiveComponent::usual_priority)});

}  // namespace

std::vector<Keyword> CollectiveComponent::common_keywords(int default_priority) {
  return {{"priority", std::to_string(default_priority), "The highest is offered a call first."},
          {"verbose", "no", "Whether it says that it was opened, declined, chosen and closed."}};
}

CollectiveComponent::CollectiveComponent(const Ref<KeyVal>& keyval, int default_priority)
    : priority_(keyval->get("priority", default_priority)),
      is_verbose_(keyval->get("verbose", false)) {}

std::string CollectiveComponent::process_obstacle() {
  // Not a member, so that components stay copyable. One may ask another that it wraps.
  static std::recursive_mutex mutex;
  const std::scoped_lock lock(mutex);
  if (!process_obstacle_) process_obstacle_ = find_process_obstacle();
  return *process_obstacle_;
}

}  // namespace sc
