// What a verbose component says.
#pragma once

#include <memory>
#include <string>

#include <util/group/component.h>

namespace sc::detail {

/// Writes lines to standard error that name a component and a rank.
class Voice {
 public:
  Voice(const CollectiveComponent& component, const MessageGrp& grp);
  void say(const std::string& news) const;

 private:
  std::string heading_;
};

/// Stands in front of `module`. It says that the module is open, that it is chosen (once for each
/// collective, operation and size class), and at its own end that it is closed.
std::unique_ptr<CollectiveModule> narrated(CollectiveModule& module, Voice voice);

}  // namespace sc::detail
