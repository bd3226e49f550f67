// A message group whose ranks are threads of one process.
#pragma once

#include <memory>

#include <util/group/message.h>

namespace sc {

namespace detail {
class ThreadHub;
}

/// Needs no launcher and no MPI. The group that a program makes only describes the ranks:
/// `sc::run` starts them, and gives each a ThreadMessageGrp of its own to communicate through.
class ThreadMessageGrp : public MessageGrp {
 public:
  static constexpr int most_ranks = 1024;

  explicit ThreadMessageGrp(int n, const GroupOptions& options = {});
  explicit ThreadMessageGrp(const Ref<KeyVal>& keyval);
  ~ThreadMessageGrp() override { leave(); }

 protected:
  Request start_send(int target, int tag, const void* data, std::size_t nbyte) override;
  Request start_recv(int sender, int tag, void* data, std::size_t nbyte) override;
  bool test(Request request) override;
  void cancel(Request request) noexcept override;

 private:
  friend void detail::run_ranks(const Ref<MessageGrp>&, const detail::RankFunction&);

  ThreadMessageGrp(std::shared_ptr<detail::ThreadHub> hub, int me, int n,
                   const GroupOptions& options);
  void start_ranks(const detail::RankFunction& fn);

  /// Null in the group that describes the ranks.
  std::shared_ptr<detail::ThreadHub> hub_;
};

}  // namespace sc
