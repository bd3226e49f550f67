// A kernel's threads, and what those of a block share.
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>
#include <typeindex>
#include <utility>
#include <vector>

#include <gpu/stand_in/runtime.h>

namespace sc::gpu::stand_in {
namespace {

unsigned volume(dim3 size) { return size.x * size.y * size.z; }
dim3 position(unsigned index, dim3 size) {
  return {index % size.x, index / size.x % size.y, index / size.x / size.y};
}

/// A barrier that also takes a vote. Threads that have returned no longer count.
class BlockBarrier {
 public:
  void expect(unsigned nthread) { nthread_ = nthread; }

  bool arrive(bool vote) {
    std::unique_lock lock(mutex_);
    votes_ = votes_ || vote;
    ++narrived_;
    const unsigned long phase = phase_;
    complete_if_all_arrived();
    completed_.wait(lock, [&] { return phase_ != phase; });
    return result_;
  }

  void leave() {
    const std::scoped_lock lock(mutex_);
    --nthread_;
    complete_if_all_arrived();
  }

 private:
  void complete_if_all_arrived() {
    if (narrived_ < nthread_ || narrived_ == 0) return;
    result_ = std::exchange(votes_, false);
    narrived_ = 0;
    ++phase_;
    completed_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable completed_;
  unsigned nthread_ = 0;
  unsigned narrived_ = 0;
  unsigned long phase_ = 0;
  bool votes_ = false;
  bool result_ = false;
};

struct Block {
  BlockBarrier barrier;
  std::mutex mutex;
  std::map<std::type_index, std::vector<std::byte>> memory;
};

thread_local Block* own_block = nullptr;

}  // namespace

void run_grid(dim3 grid, dim3 block, const std::function<void()>& kernel) {
  std::vector<Block> blocks(volume(grid));
  std::vector<std::jthread> threads;
  for (unsigned b = 0; b < volume(grid); ++b) {
    blocks[b].barrier.expect(volume(block));
    for (unsigned t = 0; t < volume(block); ++t) {
      threads.emplace_back([&, b, t] {
        gridDim = grid;
        blockDim = block;
        blockIdx = position(b, grid);
        threadIdx = position(t, block);
        warpSize = machine.wave_width;
        own_block = &blocks[b];
        kernel();
        own_block->barrier.leave();
      });
    }
  }
}

void* block_memory(const std::type_info& type, std::size_t nbyte) {
  // Remembered, because taking the lock would order threads that the kernel itself does not.
  thread_local std::map<std::type_index, void*> found;
  void*& memory = found[type];
  if (memory == nullptr) {
    const std::scoped_lock lock(own_block->mutex);
    constexpr std::byte garbage{0xa5};
    memory = own_block->memory.try_emplace(type, nbyte, garbage).first->second.data();
  }
  return memory;
}

void relax(unsigned turn) {
  turn < 64 ? std::this_thread::yield()
            : std::this_thread::sleep_for(std::chrono::microseconds(20));
}

}  // namespace sc::gpu::stand_in

int __syncthreads_or(int predicate) {  // NOLINT(bugprone-reserved-identifier)
  return sc::gpu::stand_in::own_block->barrier.arrive(predicate != 0);
}
