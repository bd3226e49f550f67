// MessageGrp: a group of ranks that exchange messages and run collectives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include <util/class/class.h>
#include <util/group/buffer.h>
#include <util/group/call.h>
#include <util/group/collectives.h>
#include <util/group/component.h>
#include <util/group/errors.h>
#include <util/group/handle.h>
#include <util/group/processgroup.h>
#include <util/group/run.h>
#include <util/group/topology.h>
#include <util/group/transport.h>
#include <util/keyval/keyval.h>

namespace sc {

namespace detail {
class DerivedGrp;
struct Placement;
struct Wish;

/// As a single message, the SC Toolkit widens anything narrower to an int or a double.
template <class T>
concept WideNumber = Number<T> && std::is_same_v<T, decltype(+T())> && !std::is_same_v<T, float>;

/// One end of a message, as the caller gives it.
struct Message {
  bool is_send;
  int peer;
  /// Nothing for a plain message.
  std::optional<int> type;
  const void* data;
  Count count;
  std::size_t element_size;
};
}  // namespace detail

/// What the keywords of every MessageGrp set. All ranks must give the same, except for `timeout`
/// and `debug`.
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
  /// As the group ends, rank 0 prints its calls, bytes and time by collective on standard error.
  bool debug = false;
};

/// A group's collectives, each of which starts its call and returns a handle for it.
class AsyncCollectives : public detail::Collectives<AsyncCollectives, MessageHandle> {
 public:
  /// The byte-level core of them. `kept` is held until the call has ended.
  MessageHandle submit(const Call& call, std::shared_ptr<void> kept = nullptr);

 private:
  friend class MessageGrp;
  friend Collectives;
  explicit AsyncCollectives(detail::GroupCore& core) : core_(core) {}
  MessageHandle submit(const Call& call, const detail::Division& division,
                       std::shared_ptr<void> kept = nullptr);
  int n() const;

  detail::GroupCore& core_;
};

/// All ranks make the same collective calls in the same order, and one thread at a time uses a
/// group. Every rank gets the same bits from a reduction. A bad argument throws ProgrammingError
/// before any data moves; see <util/group/errors.h> for the rest.
///
/// The collectives are in <util/group/collectives.h>.
///
/// A subclass supplies the members of Transport, ends its constructor with `initialize`, and begins
/// its destructor with `leave`.
class MessageGrp : public DescribedClass,
                   public detail::Collectives<MessageGrp, void>,
                   protected Transport {
 public:
  using MessageHandle = sc::MessageHandle;
  using MessageInfo = sc::MessageInfo;
  enum : int { AnySender = -1, AnyType = -1 };  // NOLINT(performance-enum-size)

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

  /// The ranks of this group, as ranks of the group from which it was first derived.
  ProcessGroup process_group() const;

  // These four are collective. A derived group shares this one's transport and options, and no
  // message or call of one is ever taken for another's. Different threads may use them at once.
  Ref<MessageGrp> clone() { return split(); }
  /// Ranks with the same `grpkey` form a group, in the order of `rankkey` and then of their ranks
  /// here. A negative `grpkey` gives null.
  Ref<MessageGrp> split(int grpkey = 0, int rankkey = 0);
  Ref<MessageGrp> split_by_node() { return split(node(me_)); }
  /// Null for a rank that is not among those that it names. A member must name the same as the
  /// other members; the rest may name others.
  Ref<MessageGrp> subset(const std::set<int>& ranks);
  Ref<MessageGrp> subset(const ProcessGroup& members);

  // Plain messages, and those with a `type` of 0 or more, are separate streams. A receive takes the
  // earliest message that it matches, and may name AnySender or AnyType. A rank may send to itself.
  /// Returns once `data` may be reused, which for a long message is once it is being received.
  template <detail::Plain T>
  void send(int target, const T* data, Count n) {
    move_message({true, target, {}, data, n, sizeof(T)});
  }
  /// Accepts a shorter message. A longer one throws ProgrammingError and stays to be received.
  template <detail::Plain T>
  void recv(int sender, T* data, Count n, MessageInfo* info = nullptr) {
    move_message({false, sender, {}, data, n, sizeof(T)}, info);
  }
  /// That the receiver is ready makes no difference.
  template <detail::Plain T>
  void sendt(int target, int type, const T* data, Count n, [[maybe_unused]] bool rcvrdy = false) {
    move_message({true, target, type, data, n, sizeof(T)});
  }
  template <detail::Plain T>
  void recvt(int sender, int type, T* data, Count n, MessageInfo* info = nullptr) {
    move_message({false, sender, type, data, n, sizeof(T)}, info);
  }
  template <detail::Plain T>
  void nb_sendt(int target, int type, const T* data, Count n, MessageHandle& handle,
                [[maybe_unused]] bool rcvrdy = false) {
    handle = start_message({true, target, type, data, n, sizeof(T)});
  }
  template <detail::Plain T>
  void nb_recvt(int sender, int type, T* data, Count n, MessageHandle& handle) {
    handle = start_message({false, sender, type, data, n, sizeof(T)});
  }
  /// Whether a typed message is there to be received. It does not wait.
  int probet(int sender, int type, MessageInfo* info = nullptr);

  /// `async().sum(x, n)` and so on. Calls run in the order issued, while the rank is in the
  /// library.
  AsyncCollectives async();
  void wait(const MessageHandle& handle, MessageInfo* info = nullptr) {
    handle.wait(info);
  }  // NOLINT(*-static)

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
  // Bytes.
  void raw_send(int target, const void* data, Count nbyte) { send(target, as_raw(data), nbyte); }
  void raw_recv(int sender, void* data, Count nbyte, MessageInfo* info = nullptr) { recv(sender, as_raw(data), nbyte, info); }
  void raw_sendt(int target, int type, const void* data, Count nbyte, bool = false) { sendt(target, type, as_raw(data), nbyte); }
  void raw_recvt(int sender, int type, void* data, Count nbyte, MessageInfo* info = nullptr) { recvt(sender, type, as_raw(data), nbyte, info); }
  void raw_nb_sendt(int target, int type, const void* data, Count nbyte, MessageHandle& handle, bool = false) { nb_sendt(target, type, as_raw(data), nbyte, handle); }
  void raw_nb_recvt(int sender, int type, void* data, Count nbyte, MessageHandle& handle) { nb_recvt(sender, type, as_raw(data), nbyte, handle); }

  // One value. A receive refuses a message of another size.
  void send(int target, int value) { send(target, &value, 1); }
  void send(int target, double value) { send(target, &value, 1); }
  void sendt(int target, int type, int value, bool = false) { sendt(target, type, &value, 1); }
  void sendt(int target, int type, double value, bool = false) { sendt(target, type, &value, 1); }
  void nb_sendt(int target, int type, int value, MessageHandle& handle, bool = false) { nb_sendt<int>(target, type, value, handle); }
  void nb_sendt(int target, int type, double value, MessageHandle& handle, bool = false) { nb_sendt<double>(target, type, value, handle); }
  template <detail::WideNumber T> void send(int target, T value) { send(target, &value, 1); }
  template <detail::WideNumber T> void sendt(int target, int type, T value, bool = false) { sendt(target, type, &value, 1); }
  template <detail::WideNumber T> void recv(int sender, T& value, MessageInfo* info = nullptr) { recv_value({false, sender, {}, &value, 1, sizeof value}, info); }
  template <detail::WideNumber T> void recvt(int sender, int type, T& value, MessageInfo* info = nullptr) { recv_value({false, sender, type, &value, 1, sizeof value}, info); }
  template <detail::WideNumber T> void nb_sendt(int target, int type, T value, MessageHandle& handle, bool = false) { const auto kept = std::make_shared<T>(value); handle = start_message({true, target, type, kept.get(), 1, sizeof value}, kept); }
  template <detail::WideNumber T> void nb_recvt(int sender, int type, T& value, MessageHandle& handle) { nb_recvt(sender, type, &value, 1, handle); }

  // A whole contiguous range, such as a std::vector, a std::span or a SharedBuffer.
  void send(int target, const detail::Values auto& r) { send(target, r.data(), detail::count_of(r)); }
  void recv(int sender, detail::Values auto&& r, MessageInfo* info = nullptr) { recv(sender, r.data(), detail::count_of(r), info); }
  void sendt(int target, int type, const detail::Values auto& r) { sendt(target, type, r.data(), detail::count_of(r)); }
  void recvt(int sender, int type, detail::Values auto&& r, MessageInfo* info = nullptr) { recvt(sender, type, r.data(), detail::count_of(r), info); }
  // clang-format on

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
  /// Whether this group or one derived from it has.
  bool has_failed() const;
  /// Before `initialize`: `notify` is to be called if this rank fails, before any peer is told.
  void on_failure(std::function<void()> notify) { on_failure_ = std::move(notify); }
  /// Ends this rank's part in the group and in those derived from it: cancels what it has started
  /// on the transport, and tells the node's other ranks not to wait for it. A `cause` marks a
  /// failure.
  void leave(const std::optional<std::string>& cause = std::nullopt) noexcept;

  /// A subclass may replace it until the first collective.
  Ref<MachineTopology> topology_;

 private:
  friend void detail::run_as_rank(const Ref<MessageGrp>&, const detail::RankFunction&);

  friend Collectives;
  friend class detail::DerivedGrp;

  static std::byte* as_raw(const void* data) {
    return static_cast<std::byte*>(const_cast<void*>(data));
  }
  void submit(const Call& call) { collective(call); }
  void submit(Call&& call, const detail::Division& division);

  detail::GroupCore& core() const;
  void move_message(const detail::Message& message, MessageInfo* info = nullptr);
  void recv_value(const detail::Message& message, MessageInfo* info);
  MessageHandle start_message(const detail::Message& message, std::shared_ptr<void> kept = nullptr);
  Ref<MessageGrp> derive(const detail::Wish& wish);
  void open_components(const MessageGrp* parent);
  detail::Allocation allocate_bytes(Count n, std::size_t element_size);

  int me_ = 0;
  int n_ = 1;
  std::function<void()> on_failure_;
  /// The owner of the transport, if that is another group and Refs own it.
  Ref<MessageGrp> root_;
  std::shared_ptr<detail::GroupCore> core_;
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
