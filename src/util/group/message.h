// MessageGrp: a group of ranks that exchange messages and run collectives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <util/class/class.h>
#include <util/group/buffer.h>
#include <util/group/call.h>
#include <util/group/component.h>
#include <util/group/errors.h>
#include <util/group/reduce.h>
#include <util/group/run.h>
#include <util/group/topology.h>
#include <util/group/transport.h>
#include <util/keyval/keyval.h>

namespace sc {

namespace detail {
class GroupCore;
struct Placement;

template <class T>
concept Ordered = std::is_arithmetic_v<T> && element_of<T>() != Element::opaque;
template <class T>
concept Number = !std::is_const_v<T> && element_of<T>() != Element::opaque;
/// As a single message, the SC Toolkit widens anything narrower to an int or a double.
template <class T>
concept WideNumber = Number<T> && std::is_same_v<T, decltype(+T())> && !std::is_same_v<T, float>;
template <class T>
concept Plain = std::is_trivially_copyable_v<T>;
/// A contiguous range. A built-in array is not one, so that `sum(array, 3)` means three elements.
template <class R>
concept Values = requires(R range) {
  requires Plain<std::remove_pointer_t<decltype(range.data())>>;
  range.size();
};
template <class R>
using ValueOf = std::remove_pointer_t<decltype(std::declval<R&>().data())>;
/// Not deduced, so that callers may pass a literal 0.
template <class T>
using Scratch = std::type_identity_t<T>*;
}  // namespace detail

/// What the keywords of every MessageGrp set. All ranks must give the same, except for `timeout`.
struct GroupOptions {
  GroupOptions();
  explicit GroupOptions(const Ref<KeyVal>& keyval);

  /// An AutoTopology, unless it is set.
  Ref<MachineTopology> topology;
  bool shared_memory = true;
  /// Seconds that a wait may last without progress; 0 for no limit.
  double timeout = 0;
  /// Lowers the bytes that a rank moves in one step of a collective; 0 for the library's choice.
  std::size_t gop_max = 0;
  std::vector<Ref<CollectiveComponent>> components;
};

/// All ranks make the same collective calls in the same order, and one thread at a time uses a
/// group. Every rank gets the same bits from a reduction. A bad argument throws ProgrammingError
/// before any data moves; see <util/group/errors.h> for the rest.
///
/// A subclass supplies the members of Transport, and ends its constructor with `initialize`.
class MessageGrp : public DescribedClass, protected Transport {
 public:
  /// As the `target` of a reduction: every rank gets the result.
  static constexpr int AllRanks = -1;

  MessageGrp(const MessageGrp&) = delete;
  MessageGrp& operator=(const MessageGrp&) = delete;
  ~MessageGrp() override;

  /// The group that the word after `-messagegrp`, or else `$MESSAGEGRP`, describes: KeyVal text, a
  /// class name, or a file with a `message` object. Null if that is empty, and an MPIMessageGrp if
  /// neither is given. Removes the option from the arguments; does not set the default group.
  static MessageGrp* initial_messagegrp(int& argc, char**& argv);
  /// Inside `sc::run`, the calling rank's group. Otherwise the one last set, or on first use the
  /// one that `initial_messagegrp` makes of no arguments.
  static MessageGrp* get_default_messagegrp();
  /// Inside `sc::run`, sets it for the calling rank, until that returns.
  static void set_default_messagegrp(const Ref<MessageGrp>& grp);

  int me() const { return me_; }
  int n() const { return n_; }
  /// Nodes are numbered from 0, in the order of their lowest ranks.
  int node(int rank) const;
  int nnode() const;
  Ref<MachineTopology> topology() const { return topology_; }
  /// Whether this rank reaches `rank` through shared memory.
  bool shares_memory_with(int rank) const;

  /// The components at work for this rank, highest priority first.
  std::vector<CollectiveModule*> modules() const;

  /// Returns once `data` may be reused, which for a long message is once it is being received.
  /// Messages between two ranks keep their order. A rank may send to itself.
  void raw_send(int target, const void* data, Count nbyte) { send_bytes(target, data, nbyte, 1); }
  /// Accepts a shorter message. A longer one throws ProgrammingError and stays to be received.
  void raw_recv(int sender, void* data, Count nbyte) { recv_bytes(sender, data, nbyte, 1); }
  void raw_bcast(void* data, Count nbyte, int from = 0) {
    bcast(static_cast<std::byte*>(data), nbyte, from);
  }

  template <detail::Plain T>
  void send(int target, const T* data, Count n) {
    send_bytes(target, data, n, sizeof(T));
  }
  template <detail::Plain T>
  void recv(int sender, T* data, Count n) {
    recv_bytes(sender, data, n, sizeof(T));
  }

  /// Returns once every rank has called it.
  void sync() { collective(Call{}); }

  template <detail::Plain T>
  void bcast(T* data, Count n, int from = 0) {
    collective(make_call(Collective::broadcast, Operation::none, data, n, data, from));
  }

  // Reductions work in place. With a `target`, only that rank's data changes. They need no scratch.
  template <detail::Number T>
  void sum(T* data, Count n, detail::Scratch<T> = nullptr, int target = AllRanks) {
    collective(reduction(Operation::sum, data, n, target));
  }
  /// NaN wins, and -0 is less than +0.
  template <detail::Ordered T>
  void min(T* data, Count n, detail::Scratch<T> = nullptr, int target = AllRanks) {
    collective(reduction(Operation::min, data, n, target));
  }
  template <detail::Ordered T>
  void max(T* data, Count n, detail::Scratch<T> = nullptr, int target = AllRanks) {
    collective(reduction(Operation::max, data, n, target));
  }
  template <detail::Plain T>
  void reduce(T* data, Count n, GrpReduce<T>& op, detail::Scratch<T> = nullptr,
              int target = AllRanks) {
    collective(with(op, reduction(op.operation(), data, n, target)));
  }
  /// Rank `r` gets the values of ranks 0 to `r`, combined in that order.
  template <detail::Plain T>
  void scan(T* data, Count n, GrpReduce<T>& op) {
    collective(with(op, make_call(Collective::scan, op.operation(), data, n, data, 0)));
  }

  // In these, `n` elements go to or come from each rank. A part may be the caller's own place in
  // the whole, and `in` may be `out` in alltoall; any other overlap is an error.
  template <detail::Plain T>
  void allgather(const T* part, Count n, T* whole) {
    collective(make_call(Collective::allgather, Operation::none, part, n, whole, 0));
  }
  /// Only the root needs a `whole`.
  template <detail::Plain T>
  void gather(const T* part, Count n, std::type_identity_t<T>* whole, int root) {
    collective(make_call(Collective::gather, Operation::none, part, n, whole, root));
  }
  template <detail::Plain T>
  void scatter(const std::type_identity_t<T>* whole, Count n, T* part, int root) {
    collective(make_call(Collective::scatter, Operation::none, whole, n, part, root));
  }
  template <detail::Plain T>
  void alltoall(const T* in, Count n, T* out) {
    collective(make_call(Collective::alltoall, Operation::none, in, n, out, 0));
  }
  /// Rank `r` gets part `r` of the sum of all ranks' `in`.
  template <detail::Number T>
  void sum_scatter(const T* in, Count n, T* out) {
    collective(make_call(Collective::reduce_scatter, Operation::sum, in, n, out, 0));
  }

  /// Collective; `n` may differ between ranks. Calls on the result, or on any stretch of it, skip
  /// the staging copy. Throws MemAllocFailed on every rank if any cannot have its memory.
  template <detail::Plain T>
  SharedBuffer<T> allocate(Count n) {
    static_assert(alignof(T) <= 64);
    return {allocate_bytes(n, sizeof(T)), static_cast<std::size_t>(n)};
  }

  /// Collective. Rank 0 reads the file, and every rank gets its input, or the same InputError.
  Ref<ParsedKeyVal> read_input(const std::string& path);

  /// The byte-level core of all collectives. Here a reduction may also work out of place.
  void collective(const Call& call);

  // clang-format off
  // One value.
  void send(int target, int value) { send(target, &value, 1); }
  void send(int target, double value) { send(target, &value, 1); }
  template <detail::WideNumber T> void send(int target, T value) { send(target, &value, 1); }
  template <detail::WideNumber T> void recv(int sender, T& value) { recv_value(sender, &value, sizeof value); }
  template <detail::Plain T> void reduce(T& value, GrpReduce<T>& op) { reduce(&value, 1, op); }
  template <detail::Number T> void bcast(T& value, int from = 0) { bcast(&value, 1, from); }
  template <detail::Number T> void sum(T& value) { sum(&value, 1); }
  template <detail::Ordered T> void min(T& value) { min(&value, 1); }
  template <detail::Ordered T> void max(T& value) { max(&value, 1); }

  // A whole contiguous range, such as a std::vector, a std::span or a SharedBuffer.
  void send(int target, const detail::Values auto& r) { send(target, r.data(), count(r)); }
  void recv(int sender, detail::Values auto&& r) { recv(sender, r.data(), count(r)); }
  void bcast(detail::Values auto&& r, int from = 0) { bcast(r.data(), count(r), from); }
  void sum(detail::Values auto&& r, int target = AllRanks) { sum(r.data(), count(r), {}, target); }
  void min(detail::Values auto&& r, int target = AllRanks) { min(r.data(), count(r), {}, target); }
  void max(detail::Values auto&& r, int target = AllRanks) { max(r.data(), count(r), {}, target); }
  // clang-format on
  template <detail::Values R>
  void reduce(R&& r, GrpReduce<detail::ValueOf<R>>& op, int target = AllRanks) {
    reduce(r.data(), count(r), op, {}, target);
  }

 protected:
  explicit MessageGrp(const GroupOptions& options = {});
  explicit MessageGrp(const Ref<KeyVal>& keyval);

  /// Collective; it uses the transport. Ranks that give the same `node` run on one machine and may
  /// share memory. A rank that gives none is a node by itself.
  void initialize(int me, int n, std::optional<std::int64_t> node = std::nullopt);
  /// Instead of `initialize`: the group answers questions, and any communication throws `why_not`.
  void initialize_inert(int me, std::shared_ptr<const detail::Placement> placement,
                        const char* why_not);

  const GroupOptions& options() const { return options_; }
  bool has_failed() const;
  /// Before `initialize`: `notify` is to be called if this rank fails, before any peer is told.
  void on_failure(std::function<void()> notify) { on_failure_ = std::move(notify); }
  /// Tells the node's other ranks that this one will make no more calls, so that they do not wait
  /// for it. A `cause` marks it as a failure. Destruction does the same.
  void leave(const std::optional<std::string>& cause = std::nullopt) noexcept;

  /// A subclass may replace it until the first collective.
  Ref<MachineTopology> topology_;

 private:
  friend void detail::run_as_rank(const Ref<MessageGrp>&, const detail::RankFunction&);

  static Count count(const auto& range) { return static_cast<Count>(range.size()); }
  template <class T>
  static Call reduction(Operation operation, T* data, Count n, int target) {
    return target == AllRanks ? make_call(Collective::allreduce, operation, data, n, data, 0)
                              : make_call(Collective::reduce, operation, data, n, data, target);
  }
  template <class T>
  static Call with(GrpReduce<T>& op, Call call) {
    call.combine = detail::combine_by_reduce<T>;
    call.context = &op;
    return call;
  }

  detail::GroupCore& core() const;
  void send_bytes(int target, const void* data, Count n, std::size_t element_size);
  std::size_t recv_bytes(int sender, void* data, Count n, std::size_t element_size);
  void recv_value(int sender, void* value, std::size_t nbyte);
  detail::Allocation allocate_bytes(Count n, std::size_t element_size);

  int me_ = 0;
  int n_ = 1;
  std::function<void()> on_failure_;
  std::unique_ptr<detail::GroupCore> core_;
  std::shared_ptr<const detail::Placement> placement_;
  GroupOptions options_;
  const char* why_inert_ = "the constructor of this MessageGrp subclass has not called initialize";
};

namespace detail {
/// A group that never has a peer to reach.
class TransportlessGrp : public MessageGrp {
 protected:
  explicit TransportlessGrp(const GroupOptions& options = {}) : MessageGrp(options) {}

 private:
  Request start_send(int, int, const void*, std::size_t) final;
  Request start_recv(int, int, void*, std::size_t) final;
  bool test(Request) final;
  void cancel(Request) noexcept final {}
};
}  // namespace detail

/// A group of one rank, which needs no launcher and no MPI.
class ProcMessageGrp : public detail::TransportlessGrp {
 public:
  explicit ProcMessageGrp(const GroupOptions& options = {});
  explicit ProcMessageGrp(const Ref<KeyVal>& keyval);
};

}  // namespace sc
