#include <util/group/runtime/family.h>

#include <algorithm>
#include <utility>

namespace sc::detail {
namespace {

/// The families that a thread has adopted. A static group may be used after the thread's objects
/// have been destroyed, so `is_gone` has no destructor.
struct Adopted {
  ~Adopted() { is_gone = true; }
  std::vector<std::pair<Family*, std::weak_ptr<Family>>> families;
  static thread_local bool is_gone;
};
thread_local bool Adopted::is_gone = false;
thread_local Adopted adopted;

}  // namespace

void Family::add(Member& member) {
  const std::scoped_lock lock(mutex_);
  members_.push_back(&member);
}

void Family::remove(Member& member) noexcept {
  const std::scoped_lock lock(mutex_);
  std::erase(members_, &member);
}

void Family::end_derived(const std::optional<std::string>& cause) noexcept {
  const std::scoped_lock lock(mutex_);
  for (Member* member : members_) member->end_with_root(cause);
}

void Family::adopt() {
  if (Adopted::is_gone) return;
  auto& families = adopted.families;
  const auto is_this = [&](const auto& one) { return one.first == this && !one.second.expired(); };
  if (std::ranges::any_of(families, is_this)) return;
  std::erase_if(families, [](const auto& one) { return one.second.expired(); });
  families.emplace_back(this, weak_from_this());
}

bool Family::help(bool stalled) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return false;
  bool advanced = false;
  for (Member* member : members_) {
    if (stalled || member->needs_help.load(std::memory_order_relaxed))
      advanced |= member->help(stalled);
  }
  return advanced;
}

bool Family::help_strangers() {
  if (Adopted::is_gone) return false;
  bool advanced = false;
  for (const auto& [address, owner] : adopted.families) {
    const std::shared_ptr<Family> family = address != this ? owner.lock() : nullptr;
    if (family) advanced |= family->help(/*stalled=*/true);
  }
  return advanced;
}

void Family::note_failure() {
  if (!has_failed_.exchange(true) && on_failure_) on_failure_();
}

}  // namespace sc::detail
