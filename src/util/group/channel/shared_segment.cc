#include <util/group/channel/shared_segment.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <map>
#include <mutex>
#include <random>
#include <string>

namespace sc::detail {
namespace {

std::string file_name(std::uint64_t nonce) { return "scmsg-" + std::to_string(nonce); }

/// Whether a file of this size could be backed, and made without a SIGXFSZ.
bool within_limits(std::size_t nbyte) {
  rlimit file_size{};
  return nbyte / page_bytes() < static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) &&
         getrlimit(RLIMIT_FSIZE, &file_size) == 0 && nbyte <= file_size.rlim_cur;
}

}  // namespace

std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

SharedSegment::~SharedSegment() { munmap(data_, nbyte_); }

void SharedSegment::populate(std::size_t offset, std::size_t nbyte) const {
  constexpr int populate_write =
      23;  // MADV_POPULATE_WRITE: Linux has it from 5.14, glibc from 2.35.
  madvise(data_ + offset, nbyte, populate_write);
}

void SharedSegment::discard(std::size_t offset, std::size_t nbyte) const {
  madvise(data_ + offset, nbyte, MADV_REMOVE);
}

MemoryFile::~MemoryFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

MemoryFile::Ticket MemoryFile::create(std::size_t nbyte) {
  if (!within_limits(nbyte)) return {};
  std::random_device random;
  nonce_ = std::uniform_int_distribution<std::uint64_t>()(random);
  descriptor_ = memfd_create(file_name(nonce_).c_str(), MFD_CLOEXEC);
  if (descriptor_ >= 0 && (fchmod(descriptor_, S_IRUSR | S_IWUSR) != 0 ||
                           ftruncate(descriptor_, static_cast<off_t>(nbyte)) != 0)) {
    close(descriptor_);
    descriptor_ = -1;
  }
  return {getpid(), descriptor_, nonce_};
}

void MemoryFile::open(const Ticket& ticket) {
  const std::string path =
      "/proc/" + std::to_string(ticket.process) + "/fd/" + std::to_string(ticket.descriptor);
  // In another container the same numbers may mean some other file.
  std::error_code unreadable;
  const std::string target = std::filesystem::read_symlink(path, unreadable);
  if (!target.starts_with("/memfd:" + file_name(ticket.nonce))) return;
  nonce_ = ticket.nonce;
  descriptor_ = ::open(path.c_str(), O_RDWR | O_CLOEXEC);
}

bool MemoryFile::commit(std::size_t offset, std::size_t nbyte) const {
  int error = 0;
  do {
    error = posix_fallocate(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(nbyte));
  } while (error == EINTR);
  return error == 0;
}

std::shared_ptr<SharedSegment> MemoryFile::map(std::size_t nbyte) const {
  if (descriptor_ < 0) return nullptr;
  static std::mutex mutex;
  static auto& mapped = *new std::map<std::uint64_t, std::weak_ptr<SharedSegment>>;
  const std::scoped_lock lock(mutex);
  std::erase_if(mapped, [](const auto& entry) { return entry.second.expired(); });
  if (auto segment = mapped[nonce_].lock()) return segment;
  void* data = mmap(nullptr, nbyte, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_, 0);
  if (data == MAP_FAILED) return nullptr;
  auto segment = std::make_shared<SharedSegment>(static_cast<std::byte*>(data), nbyte);
  mapped[nonce_] = segment;
  return segment;
}

}  // namespace sc::detail
