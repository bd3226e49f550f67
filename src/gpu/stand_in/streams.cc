// Streams, events and graphs: a stream is a thread that works through a queue.
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include <gpu/stand_in/runtime.h>

namespace sc::gpu::stand_in {

using Work = std::function<void()>;

struct Graph {
  std::vector<Work> nodes;
};

struct Event {
  std::shared_ptr<std::atomic<bool>> reached = std::make_shared<std::atomic<bool>>(true);
};

namespace {

/// The work on all streams, numbered in the order in which it came.
class Backlog {
 public:
  std::size_t add() {
    const std::scoped_lock lock(mutex_);
    return *pending_.insert(nadded_++).first;
  }
  void remove(std::size_t number) {
    const std::scoped_lock lock(mutex_);
    pending_.erase(number);
    shrunk_.notify_all();
  }
  void wait() {
    std::unique_lock lock(mutex_);
    shrunk_.wait(lock,
                 [this, end = nadded_] { return pending_.empty() || *pending_.begin() >= end; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable shrunk_;
  std::set<std::size_t> pending_;
  std::size_t nadded_ = 0;
};

Backlog& backlog = *new Backlog;  // Statics may free device memory at exit.
std::atomic<std::size_t> nkernel = 0;

}  // namespace

void synchronize_device() { backlog.wait(); }
std::size_t nlaunch() { return nkernel; }

class Stream {
 public:
  ~Stream() {
    add(nullptr);
    worker_.join();
  }

  /// Null work ends the stream.
  hipError_t add(Work work) {
    if (capture && work) {
      capture->nodes.push_back(std::move(work));
      return hipSuccess;
    }
    if (work) work = [work, number = backlog.add()] { work(), backlog.remove(number); };
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(work));
    changed_.notify_all();
    return hipSuccess;
  }

  /// As on a GPU, neither is allowed during a capture.
  hipError_t query() {
    const std::scoped_lock lock(mutex_);
    return capture ? hipErrorInvalidValue : queue_.empty() ? hipSuccess : hipErrorNotReady;
  }
  hipError_t synchronize() {
    if (capture) return hipErrorInvalidValue;
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return queue_.empty(); });
    return hipSuccess;
  }

  std::unique_ptr<Graph> capture;

 private:
  void work_through_queue() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return !queue_.empty(); });
      const Work work = queue_.front();
      if (!work) return;
      lock.unlock();
      work();
      lock.lock();
      queue_.pop_front();
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Work> queue_;
  std::thread worker_{[this] { work_through_queue(); }};
};

namespace {

Stream& resolve(Stream* stream) {
  if (stream != nullptr) return *stream;
  static Stream& default_stream = *new Stream;
  return default_stream;
}

}  // namespace

Stream* own_stream() {
  resolve(nullptr).synchronize();
  thread_local Stream own;
  return &own;
}

hipError_t launch(dim3 grid, dim3 block, Stream* stream, std::function<void()> kernel) {
  return resolve(stream).add([=, kernel = std::move(kernel)] {
    ++nkernel;
    run_grid(grid, block, kernel);
  });
}

}  // namespace sc::gpu::stand_in

using namespace sc::gpu::stand_in;

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned) {
  return *stream = new Stream, hipSuccess;
}
hipError_t hipStreamDestroy(hipStream_t stream) { return delete stream, hipSuccess; }
hipError_t hipStreamQuery(hipStream_t stream) { return resolve(stream).query(); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return resolve(stream).synchronize(); }

hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t nbyte, int, hipStream_t stream) {
  return resolve(stream).add([=] { std::memcpy(to, from, nbyte); });
}
hipError_t hipMemsetAsync(void* to, int value, std::size_t nbyte, hipStream_t stream) {
  synchronize_device();
  return resolve(stream).add([=] { std::memset(to, value, nbyte); });
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned) {
  return *event = new Event, hipSuccess;
}
hipError_t hipEventDestroy(hipEvent_t event) { return delete event, hipSuccess; }
hipError_t hipEventQuery(hipEvent_t event) {
  return *event->reached ? hipSuccess : hipErrorNotReady;
}
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  event->reached = std::make_shared<std::atomic<bool>>(false);
  return resolve(stream).add([reached = event->reached] { *reached = true; });
}

hipError_t hipStreamBeginCapture(hipStream_t stream, int) {
  resolve(stream).capture = std::make_unique<Graph>();
  return hipSuccess;
}
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  *graph = resolve(stream).capture.release();
  return *graph != nullptr ? hipSuccess : hipErrorInvalidValue;
}
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* runnable, hipGraph_t graph,
                                        unsigned long long) {
  return *runnable = new Graph(*graph), hipSuccess;
}
hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t stream) {
  for (const Work& node : graph->nodes) resolve(stream).add(node);
  return hipSuccess;
}
hipError_t hipGraphDestroy(hipGraph_t graph) { return delete graph, hipSuccess; }
