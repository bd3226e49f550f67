// Runs any Schedule whose messages fit the mailboxes. Each thread takes the same words of every
// block through all the passes by itself, so there is no barrier between them and no fence.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <gpu/device/folding.h>
#include <gpu/device/job.h>

namespace sc::gpu::detail {

/// A schedule with its addresses and lengths filled in, in shared memory.
struct PacketProgram {
  struct alignas(16) End {
    std::byte* data;
    /// From one block to the next.
    std::uint32_t pitch;
    /// -1 for one of this rank's buffers.
    std::int32_t peer;
  };
  struct alignas(16) Step {
    std::uint16_t first_end;
    std::uint16_t nsource;
    std::uint32_t nsink;
    std::uint32_t piece_bytes;
    /// Of all pieces together.
    std::uint32_t nbyte;
  };
  End ends[most_routes];
  Step steps[most_packet_passes];
  std::uint64_t stamp;
};

/// One thread's work on one word of one block.
class WordPass {
 public:
  __device__ WordPass(const Job& job, std::uint64_t stamp, std::uint32_t block,
                      std::uint32_t offset, std::uint32_t nbyte)
      : job_(job),
        stamp_(stamp),
        flags_(stamp ^ stamp >> 32),
        block_(block),
        offset_(offset),
        nbyte_(nbyte) {}

  template <class Arithmetic>
  __device__ bool run(const PacketProgram::End* ends, int nsource, int nsink,
                      Arithmetic arithmetic) const {
    const bool only_reads_buffer = nsource == 1 && ends[0].peer < 0;
    std::uint64_t result = only_reads_buffer ? read_buffer(place_in(ends[0])) : 0;
    SCMSG_ROLLED_LOOP
    for (int first = only_reads_buffer; first < nsource; first += batch) {
      std::uint64_t words[batch];
      if (!read(ends + first, nsource - first, words)) return false;
      if (first == 0) result = words[0];
      if (nsource == 1) break;
      arithmetic([&](auto operation, auto lane) {
        for (int i = 0; i < batch; ++i) {
          if (first + i > 0 && first + i < nsource) combine(operation, lane, result, words[i]);
        }
      });
    }
    // A barrier passes on all that this rank has written, and all that it has just heard of.
    if (job_.call.collective == Collective::barrier && ends[nsource + nsink - 1].peer >= 0)
      vendor::fence();
    SCMSG_ROLLED_LOOP
    for (int i = 0; i < nsink; ++i) write(ends[nsource + i], result);
    return true;
  }

 private:
  /// So many sources are polled at once, so that their trips to memory overlap.
  static constexpr int batch = 4;
  static constexpr std::uint64_t low_half = 0xffffffff;

  template <class Op, class T>
  __device__ static void combine(Op, T, std::uint64_t& left, std::uint64_t right) {
    if constexpr (sizeof(T) <= packet_payload) {
      Lanes<T, packet_payload / sizeof(T)> operands[2];
      memcpy(&operands[0], &left, packet_payload);
      memcpy(&operands[1], &right, packet_payload);
      fold_into<Op>(operands[0], operands[1]);
      memcpy(&left, &operands[0], packet_payload);
    }
  }

  __device__ std::byte* place_in(const PacketProgram::End end) const {
    return end.data + std::size_t{block_} * end.pitch +
           (end.peer < 0 ? offset_ : offset_ * (sizeof(Packet) / packet_payload));
  }
  __device__ bool is_whole_word(const std::byte* place) const {
    return nbyte_ >= packet_payload &&
           reinterpret_cast<std::uintptr_t>(place) % packet_payload == 0;
  }

  // Out of line, since they are rare and long.
  [[gnu::noinline]] __device__ static std::uint64_t read_bytes(const std::byte* place,
                                                               std::uint32_t nbyte) {
    std::uint64_t word = 0;
    for (unsigned i = 0; i < packet_payload; ++i) {
      if (i < nbyte) word |= static_cast<std::uint64_t>(place[i]) << 8 * i;
    }
    return word;
  }
  [[gnu::noinline]] __device__ static void write_bytes(std::byte* place, std::uint32_t nbyte,
                                                       std::uint64_t word) {
    for (unsigned i = 0; i < packet_payload; ++i) {
      if (i < nbyte) place[i] = static_cast<std::byte>(word >> 8 * i);
    }
  }

  __device__ std::uint64_t read_buffer(const std::byte* place) const {
    return is_whole_word(place) ? *reinterpret_cast<const std::uint64_t*>(place)
                                : read_bytes(place, nbyte_);
  }

  __device__ bool read(const PacketProgram::End* sources, int nleft,
                       std::uint64_t (&words)[batch]) const {
    std::byte* places[batch] = {};
    unsigned missing = 0;
    for (int i = 0; i < batch; ++i) {
      words[i] = 0;
      if (i >= nleft) continue;
      const PacketProgram::End source = sources[i];
      places[i] = place_in(source);
      if (source.peer >= 0) {
        missing |= 1U << i;
      } else {
        words[i] = read_buffer(places[i]);
      }
    }
    const auto first_missing = [&] {
      int i = 0;
      while ((missing >> i & 1) == 0) ++i;
      return sources[i].peer;
    };
    const auto poll = [&] {
      Packet packets[batch] = {};
      for (int i = 0; i < batch; ++i) {
        if (missing >> i & 1)
          vendor::load_pair(reinterpret_cast<std::uint64_t*>(places[i]), packets[i].low,
                            packets[i].high);
      }
      for (int i = 0; i < batch; ++i) {
        const auto [low, high] = packets[i];
        if ((missing >> i & 1) == 0 || (low >> 32 | (high & ~low_half)) != flags_) continue;
        words[i] = (low & low_half) | high << 32;
        missing &= ~(1U << i);
      }
      return missing == 0;
    };
    return missing == 0 || job_.await_in_call(stamp_, first_missing, poll);
  }

  __device__ void write(const PacketProgram::End sink, std::uint64_t word) const {
    std::byte* const place = place_in(sink);
    if (sink.peer >= 0) {
      vendor::store_pair(reinterpret_cast<std::uint64_t*>(place), (word & low_half) | flags_ << 32,
                         word >> 32 | (flags_ & ~low_half));
    } else if (is_whole_word(place)) {
      *reinterpret_cast<std::uint64_t*>(place) = word;
    } else {
      write_bytes(place, nbyte_, word);
    }
  }

  const Job& job_;
  std::uint64_t stamp_;
  /// The words of a packet may arrive apart, so each half must be a hash by itself.
  std::uint64_t flags_;
  std::uint32_t block_;
  std::uint32_t offset_;
  /// From the offset to the end of the block.
  std::uint32_t nbyte_;
};

/// Fills the program in, and greets the members: each on a wave of its own, if there are enough.
__device__ inline bool prepare(PacketProgram& program, const Job& job) {
  const DeviceSchedule& schedule = job.plan.schedule;
  share_out<1>(schedule.nroute, [&](int i) {
    const Route route = job.plan.routes[i];
    const std::uint64_t is_odd = (job.link(job.team.me).stamp + 1) % 2;
    const sc::detail::Slices slices = job.slices();
    if (route.place.is_peer()) {
      // A message of no bytes is still one packet.
      const auto pitch = static_cast<std::uint32_t>(
          sc::detail::divide_up(slices.piece() + (slices.piece() == 0), packet_payload) *
          sizeof(Packet));
      program.ends[i] = {
          route.mailbox +
              (std::size_t{2} * job.assignment.channel + is_odd) * (mailroom_bytes / 2) +
              std::size_t{pitch} * route.nblock_before,
          pitch, route.place.valid_rank()};
    } else {
      const Region region = slices.region_of(route.place, route.blocks);
      program.ends[i] = {region.data, static_cast<std::uint32_t>(region.pitch), -1};
    }
    return true;
  });
  share_out<2>(schedule.npass, [&](int i) {
    const DevicePass pass = job.plan.passes()[i];
    const sc::detail::Slices slices = job.slices();
    program.steps[i] = {
        static_cast<std::uint16_t>(pass.first_route), static_cast<std::uint16_t>(pass.nsource),
        static_cast<std::uint32_t>(pass.nsink), static_cast<std::uint32_t>(slices.piece()),
        static_cast<std::uint32_t>(slices.bytes_of(pass.blocks))};
    return true;
  });
  share_out<3>(
      1, [&](int) { return program.stamp = job.stamp_after(job.link(job.team.me).stamp), true; });
  const bool greeted = share_out(job.team.n, [&](int rank) { return job.greet(rank, false); });
  // It also makes all that the block has written before the call part of its input.
  return !vendor::block_any(!greeted);
}

/// Returns false, in every thread, if the team has failed.
template <class Arithmetic>
__device__ bool run_with_packets(const Job& job, Arithmetic arithmetic) {
  PacketProgram& program = CallMemory::as<PacketProgram>();
  if (!prepare(program, job)) return false;
  const std::uint64_t stamp = program.stamp;
  const auto own_offset = static_cast<std::uint32_t>(ByBlock::index() * packet_payload);
  const auto stride = static_cast<std::uint32_t>(ByBlock::count() * packet_payload);
  bool well = true;
  SCMSG_ROLLED_LOOP
  for (int i = 0; i < job.plan.schedule.npass && well; ++i) {
    const PacketProgram::Step step = program.steps[i];
    std::uint32_t block = 0;
    std::uint32_t nleft = step.nbyte;
    do {
      const std::uint32_t nbyte = nleft < step.piece_bytes ? nleft : step.piece_bytes;
      SCMSG_ROLLED_LOOP
      for (std::uint32_t at = own_offset; (at < nbyte || at == 0) && well; at += stride) {
        well = WordPass(job, stamp, block, at, nbyte - at)
                   .run(program.ends + step.first_end, step.nsource, static_cast<int>(step.nsink),
                        arithmetic);
      }
      nleft -= nbyte;
      ++block;
    } while (nleft > 0);
  }
  if (job.call.collective == Collective::barrier && own_offset == 0) vendor::fence();
  if (own_offset == 0) job.link(job.team.me).stamp = stamp;
  return !vendor::block_any(!well);
}

}  // namespace sc::gpu::detail
