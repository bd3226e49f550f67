// MPIComponent: its communicators, and the way of a call through it.
#include <chrono>
#include <mutex>
#include <utility>

#include <util/group/component/mpi_call.h>
#include <util/group/component/mpi_rules.h>
#include <util/group/messmpi.h>
#include <util/group/transport/mpi_library.h>

namespace sc {
namespace {

using detail::check_mpi;
using detail::MpiCall;

ClassDesc MPIComponent_cd(typeid(MPIComponent), "MPIComponent", 1, "public CollectiveComponent",
                          ClassDoc{
                              "The MPI library's own collectives, for networks that offload them.",
                              {}},
                          create<MPIComponent>, create<MPIComponent>);

/// MPI lets nobody cancel or free a collective's request, so what it refers to must stay.
void keep_for_ever(std::unique_ptr<MpiCall> call) {
  static std::mutex mutex;
  static auto* const kept = new std::vector<std::unique_ptr<MpiCall>>;
  const std::scoped_lock lock(mutex);
  kept->push_back(std::move(call));
}

/// A rank may be alone in knowing that uneven parts are past MPI's counts. So the ranks vote first,
/// and give such a call to the schedules.
class MpiModule final : public CollectiveModule {
 public:
  /// Takes `comm` over.
  MpiModule(MPI_Comm comm, const MessageGrp& grp, ComponentHost& host)
      : comm_(comm),
        host_(host),
        nproc_(grp.n()),
        by_mpi_(std::make_unique<MpiCall>(grp.me(), grp.n())) {
    check_mpi(MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
  }
  MpiModule(const MpiModule&) = delete;
  MpiModule& operator=(const MpiModule&) = delete;
  ~MpiModule() override {
    if (by_mpi_->is_under_way()) {
      keep_for_ever(std::move(by_mpi_));
    } else if (!has_failed_ && !detail::mpi_is_finalized()) {
      MPI_Comm_free(&comm_);
    }
  }

  MPI_Comm comm() const { return comm_; }

  bool start(const Call& call, std::uint64_t stamp) override {
    if (detail::why_not_by_mpi(call, nproc_) != nullptr) return false;
    if (call.uneven == nullptr) return start_mpi(call), true;
    call_ = call;
    stamp_ = stamp;
    all_fit_ = detail::fits_mpi_counts(*call.uneven, nproc_);
    host_.schedules().start(
        make_call(Collective::allreduce, Operation::min, &all_fit_, 1, &all_fit_), stamp);
    phase_ = Phase::voting;
    return true;
  }
  bool understands_all_calls() const override { return true; }

  Progress advance() override {
    if (phase_ == Phase::with_mpi) return by_mpi_->test() ? Progress::done : Progress::blocked;
    const Progress progress = host_.schedules().advance();
    if (progress != Progress::done || phase_ == Phase::with_schedules) return progress;
    if (all_fit_) {
      start_mpi(call_);
    } else {
      host_.schedules().start(call_, stamp_);
      phase_ = Phase::with_schedules;
    }
    return Progress::advanced;
  }

  /// MPI does not say whom it waits for, so a rank that has failed is taken to be the one.
  int awaited() const override {
    if (phase_ != Phase::with_mpi) return host_.schedules().awaited();
    const auto now = std::chrono::steady_clock::now();
    if (now - looked_at_ < std::chrono::milliseconds(50)) return failed_rank_;
    looked_at_ = now;
    for (int rank = 0; rank < nproc_ && failed_rank_ < 0; ++rank) {
      if (host_.has_failed(rank)) failed_rank_ = rank;
    }
    return failed_rank_;
  }

  /// Messages may still arrive; they must not find a new communicator in the place of this one.
  void abandon() noexcept override { has_failed_ = true; }

 private:
  enum class Phase : std::uint8_t { voting, with_mpi, with_schedules };

  void start_mpi(const Call& call) {
    by_mpi_->start(call, comm_);
    phase_ = Phase::with_mpi;
  }

  MPI_Comm comm_;
  ComponentHost& host_;
  int nproc_;
  std::unique_ptr<MpiCall> by_mpi_;
  bool has_failed_ = false;
  Phase phase_ = Phase::with_mpi;
  Call call_;
  std::uint64_t stamp_ = 0;
  int all_fit_ = 0;
  mutable int failed_rank_ = -1;
  mutable std::chrono::steady_clock::time_point looked_at_;
};

/// Collective over `ranks` of `whole` alone, which keep the order given.
MPI_Comm communicator_of(const std::vector<int>& ranks, MPI_Comm whole) {
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Group members = MPI_GROUP_NULL;
  check_mpi(MPI_Comm_group(whole, &all), "MPI_Comm_group");
  int code = MPI_Group_incl(all, static_cast<int>(ranks.size()), ranks.data(), &members);
  MPI_Group_free(&all);
  check_mpi(code, "MPI_Group_incl");
  MPI_Comm comm = MPI_COMM_NULL;
  // One tag is enough, since one thread at a time derives groups from a group.
  code = MPI_Comm_create_group(whole, members, 0, &comm);
  MPI_Group_free(&members);
  check_mpi(code, "MPI_Comm_create_group");
  return comm;
}

}  // namespace

std::string MPIComponent::group_obstacle(const GroupOutline& group) const {
  const bool is_mpi =
      group.kind != nullptr && group.kind->derives_from(sc::class_desc<MPIMessageGrp>());
  return is_mpi ? "" : "the group is no MPIMessageGrp";
}

std::unique_ptr<CollectiveModule> MPIComponent::open(MessageGrp& grp, ComponentHost& host) {
  MPI_Comm comm = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(dynamic_cast<MPIMessageGrp&>(grp).comm_, &comm), "MPI_Comm_dup");
  return std::make_unique<MpiModule>(comm, grp, host);
}

std::unique_ptr<CollectiveModule> MPIComponent::open_derived(MessageGrp& grp, ComponentHost& host,
                                                             const MessageGrp& parent,
                                                             CollectiveModule* module) {
  if (module == nullptr) return nullptr;
  const ProcessGroup above = parent.process_group();
  std::vector<int> ranks = grp.process_group().processes();
  for (int& rank : ranks) rank = above.rank_of(rank);
  return std::make_unique<MpiModule>(
      communicator_of(ranks, dynamic_cast<MpiModule&>(*module).comm()), grp, host);
}

Forecast MPIComponent::forecast(const Call& call, const GroupOutline& group) const {
  if (const char* why = detail::why_not_by_mpi(call, group.nproc)) return {Forecast::passes, why};
  return {Forecast::runs_otherwise, call.uneven != nullptr
                                        ? "MPI's own collective, if no buffer reaches 2 GiB"
                                        : "MPI's own collective"};
}

}  // namespace sc
