// Ordered sets of processes, with the meaning of MPI's groups. Nothing here communicates.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <vector>

#include <util/group/process_group/sequence.h>

namespace sc {

/// An ordered set of processes. A *process* is a rank of the world from which the group was
/// derived; a *rank* is a position in this group.
///
/// A group whose processes are evenly spaced is *strided*, however it was made, and holds no
/// memory. Any other shares an immutable table with its copies. So a copy takes constant time, and
/// threads may read one group at once.
///
/// Bad arguments throw ProgrammingError, as does a call on groups of different worlds.
class ProcessGroup {
 public:
  /// The rank of a process that is no member.
  static constexpr int Undefined = -1;

  /// The ranks `first`, `first + stride`, ..., as far as `last` and no further. The stride must
  /// not be 0, nor lead away from `last`.
  struct Range {
    int first;
    int last;
    int stride = 1;
  };

  /// The same processes in the same order; the same in another order; or not the same.
  enum Comparison { Identical, Similar, Unequal };

  /// The empty group, which belongs to every world.
  ProcessGroup() = default;
  /// The processes 0 to `size - 1`, of which `me` is the caller. Two worlds are the same if their
  /// sizes and identities are.
  static ProcessGroup world(int size, int me = Undefined, std::uint64_t identity = 0);

  int size() const { return members_.size(); }
  bool empty() const { return size() == 0; }
  bool is_strided() const { return members_.is_strided(); }
  /// The caller's rank, or Undefined. A derived group has the caller of the group whose member
  /// function made it; only a union with an empty left side has the right side's.
  int me() const { return rank_of(world_.caller); }
  int process(int rank) const;
  /// Undefined for any number that is no member. Constant time.
  int rank_of(int process) const { return members_.find(process); }
  /// All processes, by rank.
  std::vector<int> processes() const;

  /// The members with the given ranks, in the order given. No rank may be named twice.
  ProcessGroup include(std::span<const int> ranks) const;
  ProcessGroup include_ranges(std::span<const Range> ranges) const;
  /// The other members, in their present order. No rank may be named twice.
  ProcessGroup exclude(std::span<const int> ranks) const;
  ProcessGroup exclude_ranges(std::span<const Range> ranges) const;

  /// This group, and then the members that only `other` has, in its order.
  ProcessGroup union_with(const ProcessGroup& other) const;
  /// The members that `other` has too, in this group's order.
  ProcessGroup intersection(const ProcessGroup& other) const;
  /// The members that `other` lacks, in this group's order.
  ProcessGroup difference(const ProcessGroup& other) const;

  /// The rank in `to` of the process that has `rank` here, or Undefined.
  int translate(int rank, const ProcessGroup& to) const;
  std::vector<int> translate(std::span<const int> ranks, const ProcessGroup& to) const;

  Comparison compare(const ProcessGroup& other) const;
  /// Whether `other` has all of these members, in any order.
  bool is_subset_of(const ProcessGroup& other) const;
  /// Whether the two may be combined and compared.
  bool shares_world_with(const ProcessGroup& other) const;
  /// Whether the two are Identical; false for different worlds. The callers do not count.
  bool operator==(const ProcessGroup& other) const;

  // The same calls for lists in braces.
  ProcessGroup include(std::initializer_list<int> ranks) const { return include(std::span(ranks)); }
  ProcessGroup exclude(std::initializer_list<int> ranks) const { return exclude(std::span(ranks)); }
  ProcessGroup include_ranges(std::initializer_list<Range> ranges) const {
    return include_ranges(std::span(ranges));
  }
  ProcessGroup exclude_ranges(std::initializer_list<Range> ranges) const {
    return exclude_ranges(std::span(ranges));
  }
  std::vector<int> translate(std::initializer_list<int> ranks, const ProcessGroup& to) const {
    return translate(std::span(ranks), to);
  }

 private:
  struct World {
    std::uint64_t identity = 0;
    int size = 0;
    int caller = Undefined;
  };

  ProcessGroup(const World& world, const detail::Sequence& members)
      : world_(world), members_(members) {}
  void require_same_world(const char* call, const ProcessGroup& other) const;

  World world_;
  detail::Sequence members_;
};

}  // namespace sc
