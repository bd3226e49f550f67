// What the group tests share: assertions, sample topologies, and ways to run ranks.
#pragma once

#include <cppunit/extensions/HelperMacros.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

#include <conformance/conformance.h>
#include <support/checks.h>
#include <util/group/message.h>

namespace sc::test {

using checks::fails;

/// The built-in topologies, and two written the SC Toolkit's way.
inline const std::vector<std::string> topology_names = {
    "AutoTopology", "HypercubeTopology", "RingTopology", "TernaryTopology", "RelayTopology"};

/// Trees and allgathers drawn from the seed, for up to 8 ranks.
Ref<MachineTopology> random_topology(unsigned seed);

/// The group that the text of an unnamed object describes.
Ref<MessageGrp> group_from(const std::string& text);

/// Runs `fn` on `n` thread ranks whose group has the given keywords.
void on_threads(int n, const std::string& keywords, const std::function<void(MessageGrp&)>& fn);

/// Runs `fn` on a user's MessageGrp subclass that buffers nothing, with rank `r` on `nodes[r]`.
void on_unbuffered_transport(const std::vector<int>& nodes, const GroupOptions& options,
                             const std::function<void(MessageGrp&)>& fn);

inline void check_collectives(MessageGrp& grp, Count n, const std::vector<int>& roots,
                              bool allocated) {
  conformance::check_collectives(grp, n, roots, {.allocated = allocated});
}

/// 0 to `grp.n() - 1`.
std::vector<int> all_ranks(const MessageGrp& grp);

}  // namespace sc::test
