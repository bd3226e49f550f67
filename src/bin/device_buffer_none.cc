#include <bin/device_buffer.h>

namespace sc::command {
namespace {

[[noreturn]] void refuse() { throw InputError("this scmsg was built without a GPU platform"); }

}  // namespace

std::unique_ptr<DeviceBuffer> make_device_buffer(MessageGrp&, std::size_t, bool) { refuse(); }
std::string device_name(const MessageGrp&) { refuse(); }

}  // namespace sc::command
