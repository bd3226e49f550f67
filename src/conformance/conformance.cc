#include <conformance/conformance.h>

#include <numeric>

#include <conformance/check.h>

namespace sc {
namespace conformance {
namespace {

void check_barrier(MessageGrp& grp, int late) {
  const Check check(grp, "sync holds every rank back");
  check.run([&] {
    if (grp.me() == late) {
      for (int i = 1; i < grp.n(); ++i) grp.raw_recv(MessageGrp::AnySender, nullptr, 0);
      return grp.sync();
    }
    const MessageHandle barrier = grp.async().sync();
    for (int attempt = 0; attempt < 20; ++attempt) {
      if (barrier.test()) check.fail("it ended before rank " + std::to_string(late) + " began");
    }
    grp.raw_send(late, nullptr, 0);
    barrier.wait();
  });
}

}  // namespace

void check_calls(MessageGrp& grp) {
  const auto check_all = [&](Count n, const std::vector<int>& roots, Manner manner) {
    check_collectives(grp, n, roots, manner);
    check_uneven_parts(grp, n, roots, manner);
  };
  std::vector<int> ranks(grp.n());
  std::iota(ranks.begin(), ranks.end(), 0);
  for (const bool non_blocking : {false, true}) {
    check_all(0, {0}, {false, non_blocking});
    check_all(3, ranks, {false, non_blocking});
    check_all(601, {grp.n() / 2}, {!non_blocking, non_blocking});
    // A whole buffer is longer than one step of a schedule.
    check_all(40001 / grp.n(), {grp.n() - 1}, {non_blocking, non_blocking});
    check_operations(grp, non_blocking ? 2 : 9001 / grp.n(), {false, non_blocking});
  }
  check_collectives(grp, 40001, {0});
  check_messages(grp);
  for (const int late : {0, grp.n() - 1}) check_barrier(grp, late);
  check_derived_groups(grp);
}

}  // namespace conformance

void check_conformance(MessageGrp& grp, double patience) {
  conformance::check_transport(grp, patience);
  conformance::check_calls(grp);
}

}  // namespace sc
