// What the channels and their users say to each other about a message, and how big one may be.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include <util/group/slices.h>

namespace sc::detail {

/// Every message carries a stamp of this many bits, which the channels do not interpret.
inline constexpr int stamp_bits = 52;

struct Parcel {
  std::uint64_t stamp;
  std::size_t nbyte;
  std::size_t piece;
  /// Where the value will stand until `settle` has passed `time`, so that it can be lent instead
  /// of staged. Null if there is no such place.
  Region home;
  /// Never falls from one parcel to the next while any loan is out.
  std::uint64_t time;
  /// How many peers get this same value; all are reserved before any is posted.
  int fanout;
  /// As in Port. These alone may differ between the peers, and `post` does not read them.
  bool replies;
  bool writable;
};

/// The memory of one stream of messages.
struct LaneSizes {
  /// The most that a rank may send, or receive, before it needs a peer to do anything.
  std::size_t step_bytes;
  /// Two steps with their padding, and what the wrap-around can waste.
  std::size_t staging_bytes;
  /// Divided among the peers on the node.
  std::size_t shuttle_bytes;
};
inline constexpr LaneSizes collective_lane{256 << 10, 832 << 10, 256 << 10};
inline constexpr LaneSizes point_to_point_lane{64 << 10, 256 << 10, 128 << 10};

/// Line-aligned memory that is not initialised, so that pages never used are never resident.
class RawMemory {
 public:
  /// Has no `data`.
  RawMemory() = default;
  explicit RawMemory(std::size_t nbyte)
      : data_(static_cast<std::byte*>(::operator new(line_bytes + nbyte, alignment))) {}
  std::byte* data() const { return data_.get() + line_bytes; }
  /// Leaves the memory allocated for good, for a user that cannot be stopped.
  void abandon() noexcept {
    static std::atomic<void*> latest =
        nullptr;  // They form a list, which leak checkers can follow.
    if (void* const memory = data_.release()) new (memory) void*(latest.exchange(memory));
  }

 private:
  static constexpr std::align_val_t alignment{line_bytes};
  struct Free {
    void operator()(std::byte* data) const { ::operator delete(data, alignment); }
  };
  std::unique_ptr<std::byte, Free> data_;
};

}  // namespace sc::detail
