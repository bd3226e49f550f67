// The library's own allgather. It goes through no component and no user's topology.
#pragma once

#include <cstddef>
#include <vector>

namespace sc::detail {

class RollCall {
 public:
  /// Collective. Returns each rank's value.
  template <class T>
  std::vector<T> exchange(const T& mine) {
    std::vector<T> all(nproc());
    exchange_bytes(&mine, sizeof mine, all.data());
    return all;
  }

 protected:
  ~RollCall() = default;
  virtual int nproc() const = 0;
  virtual void exchange_bytes(const void* mine, std::size_t nbyte, void* all) = 0;
};

}  // namespace sc::detail
