// Groups from clone, split and subset.
#include <algorithm>
#include <deque>

#include <conformance/letters.h>

namespace sc::conformance {
namespace {

constexpr int any_sender = MessageGrp::AnySender;
constexpr int any_type = MessageGrp::AnyType;

template <class Predicate>
std::vector<int> ranks_where(const MessageGrp& grp, Predicate is_member) {
  std::vector<int> ranks;
  for (int rank = 0; rank < grp.n(); ++rank) {
    if (is_member(rank)) ranks.push_back(rank);
  }
  return ranks;
}

void pass_on(const Check& check, MessageGrp& grp, Count nbyte, int number) {
  const Outgoing sent(grp, rank_after(grp), 0, nbyte, number);
  receive(check, grp, any_sender, any_type, {rank_before(grp), 0, nbyte, number});
  sent.handle.wait();
}

/// `derived` must have these `ranks` of `parent`, in this order, and work.
void verify(const Check& check, const MessageGrp& parent, const Ref<MessageGrp>& derived,
            const std::vector<int>& ranks) {
  const auto own = std::ranges::find(ranks, parent.me());
  check.equal("the number of groups that it got", derived.null() ? 0 : 1, own != ranks.end());
  if (derived.null()) return;
  check.equal("the new group's size", derived->n(), static_cast<int>(ranks.size()));
  check.equal("its rank there", derived->me(), static_cast<int>(own - ranks.begin()));
  const int me = parent.me();
  std::vector<int> found(ranks.size());
  derived->allgather(&me, 1, found.data());
  for (int rank = 0; rank < derived->n(); ++rank) {
    const std::string of = " of the new rank " + std::to_string(rank);
    check.equal("the old rank" + of, found[rank], ranks[rank]);
    check.equal("the process" + of, derived->process_group().process(rank),
                parent.process_group().process(ranks[rank]));
    check.equal("the sharing of a node" + of, derived->node(rank) == derived->node(derived->me()),
                parent.node(ranks[rank]) == parent.node(me));
  }
  check_collectives(*derived, 601, {derived->n() - 1});
  pass_on(check, *derived, 70001, 0);
}

void nested_splits(const Check& check, MessageGrp& grp) {
  if (grp.n() == 1) return verify(check, grp, grp.clone(), {0});
  std::vector<int> ranks = ranks_where(grp, [&](int rank) { return rank % 2 == grp.me() % 2; });
  std::ranges::reverse(ranks);
  const Ref<MessageGrp> half = grp.split(grp.me() % 2, -grp.me());
  verify(check, grp, half, ranks);
  nested_splits(check, *half);
}

void choices_of_ranks(const Check& check, MessageGrp& grp) {
  const auto is_beside = [&](int rank) { return grp.node(rank) == grp.node(grp.me()); };
  verify(check, grp, grp.split_by_node(), ranks_where(grp, is_beside));
  verify(check, grp, grp.split(grp.me() == 0 ? -1 : 5),
         ranks_where(grp, [](int rank) { return rank > 0; }));
  std::vector<int> ranks = ranks_where(grp, [](int rank) { return rank % 3 != 1; });
  verify(check, grp, grp.subset(std::set(ranks.begin(), ranks.end())), ranks);
  std::ranges::reverse(ranks);
  verify(check, grp, grp.subset(grp.process_group().include(ranks)), ranks);
}

void isolation(const Check& check, MessageGrp& grp) {
  const Ref<MessageGrp> child = grp.clone();
  const Ref<MessageGrp> grandchild = child->clone();
  MessageGrp* const groups[] = {&grp, child.pointer(), grandchild.pointer()};
  std::deque<Outgoing> sent;
  int sums[3];
  MessageHandle handles[3];
  // Each rank starts with another group.
  for (int turn = 0; turn < 3; ++turn) {
    const int i = (turn + grp.me()) % 3;
    sent.emplace_back(*groups[i], rank_after(grp), 0, 24, i);
    sums[i] = i + 1;
    handles[i] = groups[i]->async().sum(sums[i]);
  }
  for (int i = 2; i >= 0; --i) {
    receive(check, *groups[i], any_sender, any_type, {rank_before(grp), 0, 24, i});
    handles[i].wait();
    check.equal("the sum in group " + std::to_string(i), sums[i], (i + 1) * grp.n());
  }
  for (const Outgoing& one : sent) one.handle.wait();
}

/// Sends a message that nobody receives, if its send can end without that.
void leave_message_behind(const Check& check, MessageGrp& parent, MessageGrp& grp) {
  const Outgoing sent(grp, rank_after(grp), 0, 16, -1);
  const int has_ended = sent.handle.test();
  std::vector<int> all(parent.n());
  parent.allgather(&has_ended, 1, all.data());
  if (!all[rank_before(grp)]) receive(check, grp, any_sender, 0, {rank_before(grp), 0, 16, -1});
  sent.handle.wait();
}

/// A new group may get the tags and the memory of an old one, but never its messages or receives.
void succession(const Check& check, MessageGrp& grp) {
  for (int round = 0; round < 6; ++round) {
    const Ref<MessageGrp> clone = grp.clone();
    check.require(!clone->probet(any_sender, any_type), "a new group has a message already");
    clone->sync();
    pass_on(check, *clone, round % 3 == 2 ? 70001 : 16, round);
    clone->sync();
    if (round % 2 == 1) {
      leave_message_behind(check, grp, *clone);
    } else {
      check.require(!clone->probet(any_sender, any_type), "a message has come twice");
    }
    pass_on(check, grp, 16, round);
  }
}

}  // namespace

void check_derived_groups(MessageGrp& grp) {
  const auto run = [&](const char* name, void (*body)(const Check&, MessageGrp&)) {
    const Check check(grp, name);
    check.run([&] {
      body(check, grp);
      grp.sync();
    });
  };
  run("nested splits", nested_splits);
  run("subsets, and the split by node", choices_of_ranks);
  run("groups stay apart", isolation);
  run("groups dropped and made again", succession);
}

}  // namespace sc::conformance
