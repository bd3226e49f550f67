// The GPU memory of `scmsg run`. The build picks device_buffer.cc or device_buffer_none.cc.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <util/group/message.h>

namespace sc::command {

/// Doubles on the rank's device, and as many in pinned host memory.
class DeviceBuffer {
 public:
  virtual ~DeviceBuffer() = default;
  virtual double* device() = 0;
  virtual double* host() = 0;
  virtual void to_device(std::size_t first, std::size_t count) = 0;
  virtual void to_host(std::size_t first, std::size_t count) = 0;
};

/// Collective.
std::unique_ptr<DeviceBuffer> make_device_buffer(MessageGrp& grp, std::size_t ndouble,
                                                 bool in_heap);

/// Throws if the group has no GPU.
std::string device_name(const MessageGrp& grp);

}  // namespace sc::command
