// The ordered sets behind ProcessGroup. They check no argument.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <util/group/process_group/progression.h>

namespace sc::detail {

class IndexedList;

/// An ordered set of numbers from 0 to INT_MAX: a progression whenever it can be one, and otherwise
/// a shared list. An operation on progressions walks their members only if its result is a list.
class Sequence {
 public:
  Sequence() = default;
  Sequence(const Progression& progression) : progression_(progression) {}
  /// If `values` may have repeats, ask `repeated` before any other use.
  explicit Sequence(std::vector<int> values);
  // A move copies, which leaves its source whole.
  Sequence(const Sequence&) = default;
  Sequence& operator=(const Sequence&) = default;

  int size() const { return progression_.size(); }
  bool is_strided() const { return !list_; }
  int operator[](int i) const;
  /// The position of `value`, or -1.
  int find(int value) const;
  std::vector<int> values() const;
  /// A value that the constructor was given more than once.
  std::optional<int> repeated() const;

  /// The members at `positions`, in that order; and the others, in their own.
  Sequence at(const Sequence& positions) const;
  Sequence except_at(const Sequence& positions) const;

  Sequence union_with(const Sequence& other) const;
  Sequence intersection(const Sequence& other) const;
  Sequence difference(const Sequence& other) const;
  bool is_subset_of(const Sequence& other) const;
  bool operator==(const Sequence& other) const;

 private:
  bool both_strided(const Sequence& other) const { return is_strided() && other.is_strided(); }
  /// The difference, if this, `other` and the result are all progressions.
  std::optional<Progression> strided_difference(const Sequence& other) const;

  Progression progression_;  ///< the members; with a list, their positions
  std::shared_ptr<const IndexedList> list_;
};

}  // namespace sc::detail
