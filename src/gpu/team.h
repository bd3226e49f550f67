// Teams: sets of ranks whose devices run collectives together, on streams or inside kernels.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <gpu/error.h>
#include <gpu/team_view.h>
#include <util/group/message.h>

namespace sc::gpu {

namespace detail {
class Context;
struct TeamRecord;
}  // namespace detail

/// Ranks `start`, `start + stride`, ..., `size` of them.
struct Span {
  int start;
  int stride;
  int size;
  friend bool operator==(const Span&, const Span&) = default;
};

/// A handle; copies are the same team. Dropping the last copy destroys this rank's part of the team
/// without waiting, so its work on the device must have finished. The slot is used again once all
/// members have dropped it.
///
/// All members make the same calls in the same order. A team's calls must not run at the same time:
/// keep them on one stream, or order the streams. Different teams are independent.
class Team {
 public:
  /// No team.
  Team() = default;
  explicit Team(std::shared_ptr<detail::TeamRecord> record) : record_(std::move(record)) {}
  explicit operator bool() const { return record_ != nullptr; }

  int me() const;
  int n() const;
  /// This rank's.
  int device() const;
  /// No team for the world, or once the parent has been destroyed.
  Team parent() const;
  /// Nothing if the members are not evenly spaced there.
  std::optional<Span> span_in_parent() const;
  std::optional<Span> span_in_world() const;
  /// The number in `other` of this team's `rank`, or -1 if it is no member of that.
  int translate(int rank, const Team& other) const;

  /// Collective over this team, with the same argument on all. The new team has `ranks` in the
  /// order given, and the others get no team. If its members have no free slot in common, all throw
  /// LimitExceeded<int>.
  Team split(const std::vector<int>& ranks) const;
  Team split_strided(int start, int stride, int size) const;

  // Each of these puts one kernel on `stream` and returns, so it can be captured in a graph. The
  // buffers are memory of this rank's device, and mean what they do in MessageGrp.
  void barrier(hipStream_t stream) const { enqueue(Call{}, stream); }
  template <class T>
  void broadcast(T* data, Count n, int root, hipStream_t stream) const {
    enqueue(make_call(Collective::broadcast, Operation::none, data, n, data, root), stream);
  }
  template <class T>
  void reduce(const T* in, Count n, T* out, Operation op, int root, hipStream_t stream) const {
    enqueue(make_call(Collective::reduce, op, in, n, out, root), stream);
  }
  template <class T>
  void allreduce(const T* in, Count n, T* out, Operation op, hipStream_t stream) const {
    enqueue(make_call(Collective::allreduce, op, in, n, out), stream);
  }
  template <class T>
  void sum(T* data, Count n, hipStream_t stream) const {
    allreduce(data, n, data, Operation::sum, stream);
  }
  template <class T>
  void allgather(const T* part, Count n, T* whole, hipStream_t stream) const {
    enqueue(make_call(Collective::allgather, Operation::none, part, n, whole), stream);
  }
  template <class T>
  void reduce_scatter(const T* in, Count n, T* out, Operation op, hipStream_t stream) const {
    enqueue(make_call(Collective::reduce_scatter, op, in, n, out), stream);
  }
  template <class T>
  void alltoall(const T* in, Count n, T* out, hipStream_t stream) const {
    enqueue(make_call(Collective::alltoall, Operation::none, in, n, out), stream);
  }
  /// The byte-level core of those.
  void enqueue(const Call& call, hipStream_t stream) const;

  TeamView view() const;

  /// Throws the team's sticky error, if a kernel has met one: a CommunicationError, a Timeout, or a
  /// ProgrammingError. After it, the team's kernels return at once.
  void check() const;
  /// Waits for `stream`, and then checks.
  void synchronize(hipStream_t stream) const;
  /// Ends this rank's waits in the team, now and from now on. Any thread may call it.
  void cancel() const;

 private:
  friend class Allocator;
  detail::TeamRecord& record() const;

  std::shared_ptr<detail::TeamRecord> record_;
};

/// The device that the group's GPUComponent gave this rank.
int device_of(const MessageGrp& grp);

/// The team of all of `grp`'s ranks. Throws ProgrammingError, saying why, if the group has no
/// GPUComponent or its devices cannot reach each other.
Team world(const MessageGrp& grp);

}  // namespace sc::gpu
