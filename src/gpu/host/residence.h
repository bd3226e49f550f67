// Where a call's buffers live.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <gpu/portability.h>
#include <util/group/call.h>

namespace sc::gpu::detail {

struct Buffer {
  std::byte* data;
  /// 0 if this rank has no such buffer.
  std::size_t nbyte;
};

/// The input, then the output.
inline std::array<Buffer, 2> buffers_of(const Call& call, int me, int nproc) {
  const CollectiveTraits& shape = traits(call.collective);
  const auto buffer = [&](const void* data, int side, Holds holds) {
    return Buffer{static_cast<std::byte*>(const_cast<void*>(data)),
                  call.uneven ? call.uneven->ends[side] : bytes_held(call, holds, me, nproc)};
  };
  return {buffer(call.input, 0, shape.input), buffer(call.output, 1, shape.output)};
}

/// Managed memory counts as the rank's own device's.
enum class Residence : std::uint8_t { host, own_device, other_device };

inline Residence residence_of(const Buffer& buffer, int own_device) {
  const vendor::Whereabouts found = vendor::locate(buffer.data);
  if (found.managed || found.device == own_device) return Residence::own_device;
  return found.device < 0 ? Residence::host : Residence::other_device;
}

}  // namespace sc::gpu::detail
