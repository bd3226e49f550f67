// Moves messages through the group's own transport.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <boost/circular_buffer.hpp>

#include <util/group/channel/parcel.h>
#include <util/group/channel/slot_ring.h>
#include <util/group/transport.h>

namespace sc::detail {

/// Lane describes the calls. Every message starts with a frame, which holds its stamp and, if they
/// fit, its bytes. Longer bodies follow by themselves, straight from and to the callers' buffers
/// where they can, and are not received before the stamp has been checked.
class TransportChannel {
 public:
  /// Uses the tags `tag` and `tag + 1`.
  TransportChannel(Transport& transport, int nproc, int tag, const LaneSizes& sizes);

  /// Between calls: whether the transport may be given the callers' buffers. It may be unable to
  /// recall a transfer, so that is not for a call that can be given up while its peer carries on.
  void lend(bool allowed) { may_lend_ = allowed; }
  int awaited() const { return awaited_; }

  bool head(int peer, std::uint64_t& stamp);
  bool body(int peer, std::size_t nbyte, std::size_t piece, Region landing, Region& found);
  void release(int peer);
  bool reserve(const Parcel& parcel, Region& room);
  void post(int peer, const Parcel& parcel);
  bool settle(std::uint64_t time) { return sends_.empty() || complete_sends(time); }
  void abandon() noexcept;

 private:
  struct Inbound {
    enum class Stage : std::uint8_t { idle, awaiting_frame, framed, awaiting_body, whole };
    Transport::Request request = 0;
    std::byte* frame = nullptr;
    std::byte* body = nullptr;
    Stage stage = Stage::idle;
  };
  struct Send {
    Transport::Request request;
    std::uint64_t slot_begin;
    std::uint64_t time;
    int peer;
  };

  bool is_direct(Region region, std::size_t nbyte, std::size_t piece) const;
  bool goes_from_home(const Parcel& parcel) const;
  std::byte* take_frame();
  bool arrived(int peer, Inbound::Stage next);
  bool complete_oldest_send();
  bool complete_sends(std::uint64_t time);

  Transport& transport_;
  int tag_;
  bool may_lend_ = false;
  std::vector<Inbound> inbound_;
  /// As many frames as have ever been open at once.
  std::vector<RawMemory> frames_;
  std::vector<std::byte*> spare_frames_;
  RawMemory bodies_;
  std::size_t body_bytes_used_ = 0;
  int nbody_ = 0;

  RawMemory staging_;
  SlotRing slots_;
  SlotRing::Slot reserved_slot_{};
  boost::circular_buffer<Send> sends_;
  int awaited_ = -1;
};

}  // namespace sc::detail
