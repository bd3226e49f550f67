// Which calls the device can do.
#pragma once

#include <gpu/device/team_memory.h>

namespace sc::gpu::detail {

/// Moving data is always possible. Integers have all seven operations, `float` and `double` four,
/// and their complex numbers sum and product.
constexpr bool device_combines(Element element, Operation operation) {
  if (operation == Operation::none || operation == Operation::user) return false;
  if (element >= Element::int8 && element <= Element::uint64) return true;
  if (element == Element::float32 || element == Element::float64)
    return operation <= Operation::max;
  return (element == Element::complex_float32 || element == Element::complex_float64) &&
         operation <= Operation::product;
}

constexpr bool device_serves(const Call& call, const CollectiveTraits& shape) {
  const bool moves_only = !shape.combines || call.collective == Collective::barrier;
  return (moves_only || device_combines(call.element, call.operation)) &&
         static_cast<std::uint64_t>(call.count) <=
             (std::uint64_t{1} << largest_size_class) / call.element_size;
}

/// Whether a call whose blocks have `nbyte` bytes travels as packets. An operand must fit in one.
constexpr bool fits_packets(const Call& call, const DeviceSchedule& schedule, std::size_t nbyte) {
  return schedule.packet_bytes > 0 && nbyte <= schedule.packet_bytes &&
         (call.element_size <= packet_payload || call.operation != Operation::product);
}

}  // namespace sc::gpu::detail
