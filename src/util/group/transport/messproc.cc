#include <util/group/message.h>

namespace sc {
namespace {

ClassDesc ProcMessageGrp_cd(typeid(ProcMessageGrp), "ProcMessageGrp", 1, "public MessageGrp",
                            ClassDoc{"One rank, with no launcher and no MPI.", {}},
                            create<ProcMessageGrp>, create<ProcMessageGrp>);

[[noreturn]] void no_peer() { throw ProgrammingError("this group has no peer to reach"); }

}  // namespace

namespace detail {
Transport::Request TransportlessGrp::start_send(int, int, const void*, std::size_t) { no_peer(); }
Transport::Request TransportlessGrp::start_recv(int, int, void*, std::size_t) { no_peer(); }
bool TransportlessGrp::test(Request) { no_peer(); }
}  // namespace detail

ProcMessageGrp::ProcMessageGrp(const GroupOptions& options) : TransportlessGrp(options) {
  initialize(0, 1);
}

ProcMessageGrp::ProcMessageGrp(const Ref<KeyVal>& keyval) : ProcMessageGrp(GroupOptions(keyval)) {}

}  // namespace sc
