#include <util/group/channel/endpoint.h>

#include <utility>

#include <util/group/errors.h>

namespace sc::detail {

std::optional<Endpoint::Address> Endpoint::take_address() {
  const std::scoped_lock lock(mutex_);
  if (spare_.empty()) {
    if (ncontext_used_ == ncontext) return std::nullopt;
    spare_.reserve(ncontext_used_);  // So that giving back cannot fail.
    return Address{ncontext_used_++, 0};
  }
  Address address = spare_.back();
  spare_.pop_back();
  ++address.use;
  return address;
}

void Endpoint::give_back(Address address) {
  const std::scoped_lock lock(mutex_);
  if (address.context != 0) spare_.push_back(address);
}

void Endpoint::detach() noexcept {
  const std::scoped_lock lock(mutex_);
  transport_ = nullptr;
}

Transport& Endpoint::transport() const {
  if (transport_ == nullptr) throw CommunicationError("the group's transport has ended");
  return *transport_;
}

TransportView::TransportView(std::shared_ptr<Endpoint> endpoint, ProcessGroup members,
                             std::vector<Endpoint::Address> addresses)
    : endpoint_(std::move(endpoint)),
      members_(std::move(members)),
      me_(members_.me()),
      addresses_(std::move(addresses)) {}

bool TransportView::is_attached() const {
  const std::scoped_lock lock(endpoint_->mutex_);
  return endpoint_->transport_ != nullptr;
}

Transport::Request TransportView::start_send(int target, int tag, const void* data,
                                             std::size_t nbyte) {
  const std::scoped_lock lock(endpoint_->mutex_);
  return endpoint_->transport().start_send(members_.process(target), tag_at(target, tag), data,
                                           nbyte);
}

Transport::Request TransportView::start_recv(int sender, int tag, void* data, std::size_t nbyte) {
  const std::scoped_lock lock(endpoint_->mutex_);
  return endpoint_->transport().start_recv(members_.process(sender), tag_at(me_, tag), data, nbyte);
}

bool TransportView::test(Request request) {
  const std::scoped_lock lock(endpoint_->mutex_);
  return endpoint_->transport().test(request);
}

void TransportView::cancel(Request request) noexcept {
  const std::scoped_lock lock(endpoint_->mutex_);
  if (endpoint_->transport_ != nullptr) endpoint_->transport_->cancel(request);
}

void TransportView::progress() {
  const std::scoped_lock lock(endpoint_->mutex_);
  endpoint_->transport().progress();
}

}  // namespace sc::detail
