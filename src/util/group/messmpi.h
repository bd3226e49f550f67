// A message group on MPI, and the component that gives it MPI's own collectives.
#pragma once

#include <mpi.h>

#include <util/group/message.h>

namespace sc {

/// Works on a duplicate of the communicator, so the host's messages are never touched. A call on
/// the group counts as an MPI call under the host's thread level.
///
/// If MPI is not running, the constructor starts it, with MPI_THREAD_MULTIPLE. It is then finalized
/// when the program exits with status 0 and no group has failed: otherwise MPI_Finalize could wait
/// for ever, and the launcher is left to end the job. The group may outlive MPI_Finalize.
class MPIMessageGrp : public MessageGrp {
 public:
  explicit MPIMessageGrp(const GroupOptions& options = {});
  explicit MPIMessageGrp(MPI_Comm comm, const GroupOptions& options = {});
  MPIMessageGrp(int* argc, char*** argv);
  explicit MPIMessageGrp(const Ref<KeyVal>& keyval);
  MPIMessageGrp(MPI_Comm comm, const Ref<KeyVal>& keyval);
  ~MPIMessageGrp() override;

 protected:
  Request start_send(int target, int tag, const void* data, std::size_t nbyte) override;
  Request start_recv(int sender, int tag, void* data, std::size_t nbyte) override;
  bool test(Request request) override;
  void cancel(Request request) noexcept override;
  void progress() override;

 private:
  friend class MPIComponent;

  void join(MPI_Comm comm);
  void release() noexcept;

  MPI_Comm comm_ = MPI_COMM_NULL;
  /// The key of an attribute of MPI_COMM_SELF, whose deletion says that MPI is being finalized.
  int finalize_key_ = MPI_KEYVAL_INVALID;
};

/// Leaves calls to the MPI library's non-blocking collectives, for networks that offload them. It
/// serves an MPIMessageGrp and the groups derived from one, each on a communicator of its own.
///
/// MPI then decides the bits of a floating-point result, calls that disagree may go unnoticed, and
/// MPI may go on using the buffers of a call that has failed.
class MPIComponent : public CollectiveComponent {
 public:
  MPIComponent() = default;
  explicit MPIComponent(const Ref<KeyVal>& keyval) : CollectiveComponent(keyval) {}

  Reach reach() const override { return Reach::host; }
  std::string group_obstacle(const GroupOutline& group) const override;
  std::unique_ptr<CollectiveModule> open(MessageGrp& grp, ComponentHost& host) override;
  std::unique_ptr<CollectiveModule> open_derived(MessageGrp& grp, ComponentHost& host,
                                                 const MessageGrp& parent,
                                                 CollectiveModule* module) override;
  Forecast forecast(const Call& call, const GroupOutline& group) const override;
};

}  // namespace sc
