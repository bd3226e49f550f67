// Nameless memory that the ranks of a node map together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace sc::detail {

/// A mapping. Ranks that are threads of one process share the very same one.
class SharedSegment {
 public:
  SharedSegment(std::byte* data, std::size_t nbyte) : data_(data), nbyte_(nbyte) {}
  SharedSegment(const SharedSegment&) = delete;
  SharedSegment& operator=(const SharedSegment&) = delete;
  ~SharedSegment();

  std::byte* data() const { return data_; }
  std::size_t size() const { return nbyte_; }
  /// Maps a range's pages in one go, where the system can; a fault for each costs as much as a long
  /// message.
  void populate(std::size_t offset, std::size_t nbyte) const;
  /// Gives whole pages back to the system, for every rank.
  void discard(std::size_t offset, std::size_t nbyte) const;

 private:
  std::byte* data_;
  std::size_t nbyte_;
};

/// An open memory file. It has no name in any file system, so nothing is left when the last rank
/// ends, and only a process that may inspect its creator can open it.
///
/// No member throws if the system refuses: the file is then not open, and the ranks do without.
class MemoryFile {
 public:
  /// What another rank needs to open the file, for as long as its creator holds it open.
  struct Ticket {
    std::int32_t process = 0;
    std::int32_t descriptor = -1;
    std::uint64_t nonce = 0;
  };

  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  Ticket create(std::size_t nbyte);
  void open(const Ticket& ticket);
  /// Backs a range with pages now, near the calling thread, so that touching it cannot fail.
  bool commit(std::size_t offset, std::size_t nbyte) const;
  /// Null on failure.
  std::shared_ptr<SharedSegment> map(std::size_t nbyte) const;

 private:
  int descriptor_ = -1;
  std::uint64_t nonce_ = 0;
};

std::size_t page_bytes();

}  // namespace sc::detail
