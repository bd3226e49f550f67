#include <bin/device_buffer.h>

#include <gpu/array.h>

namespace sc::command {
namespace {

class MirroredArray : public DeviceBuffer {
 public:
  MirroredArray(std::size_t ndouble, const gpu::Allocator& allocator)
      : device_(ndouble, allocator), host_(ndouble, gpu::Allocator::pinned()) {}

  double* device() override { return device_.data(); }
  double* host() override { return host_.data(); }
  void to_device(std::size_t first, std::size_t count) override {
    device_.copy(host_, first, first, count);
  }
  void to_host(std::size_t first, std::size_t count) override {
    host_.copy(device_, first, first, count);
  }

 private:
  gpu::Array<double> device_;
  gpu::Array<double> host_;
};

}  // namespace

std::unique_ptr<DeviceBuffer> make_device_buffer(MessageGrp& grp, std::size_t ndouble,
                                                 bool in_heap) {
  return std::make_unique<MirroredArray>(
      ndouble, in_heap ? gpu::Allocator::symmetric(gpu::world(grp)) : gpu::Allocator::device());
}

std::string device_name(const MessageGrp& grp) {
  hipDeviceProp_t properties{};
  gpu::check(hipGetDeviceProperties(&properties, gpu::device_of(grp)));
  return properties.name;
}

}  // namespace sc::command
