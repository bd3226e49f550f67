// One rank's transport, and each group's view of it.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <util/group/processgroup.h>
#include <util/group/transport.h>

namespace sc::detail {

/// A group and those derived from it share it, each under tags of its own. A receiver chooses the
/// tags that reach it, so ranks need not agree on any.
class Endpoint {
 public:
  /// A set of tags, and which use of it this is.
  struct Address {
    std::int32_t context = 0;
    std::uint32_t use = 0;
  };
  static constexpr int tags_a_context = 4;
  static constexpr int ncontext = (Transport::highest_tag + 1) / tags_a_context;

  explicit Endpoint(Transport& transport) : transport_(&transport) {}

  /// Nothing if all are taken. The first group has the address {}.
  std::optional<Address> take_address();
  /// Only for an address to which no peer's collective or long message can still be on its way.
  void give_back(Address address);
  /// The transport is about to go, or has gone. All later transfers throw.
  void detach() noexcept;

 private:
  friend class TransportView;
  /// Throws CommunicationError once detached.
  Transport& transport() const;

  std::mutex mutex_;
  Transport* transport_;
  std::int32_t ncontext_used_ = 1;
  std::vector<Address> spare_;
};

/// The Transport of one group: it translates ranks and tags, and takes turns with the other groups.
class TransportView final : public Transport {
 public:
  /// `addresses` has each member's, or is empty for the first group.
  TransportView(std::shared_ptr<Endpoint> endpoint, ProcessGroup members,
                std::vector<Endpoint::Address> addresses);

  const std::shared_ptr<Endpoint>& endpoint() const { return endpoint_; }
  Endpoint::Address address(int rank) const {
    return addresses_.empty() ? Endpoint::Address{} : addresses_[rank];
  }
  bool is_attached() const;

  Request start_send(int target, int tag, const void* data, std::size_t nbyte) override;
  Request start_recv(int sender, int tag, void* data, std::size_t nbyte) override;
  bool test(Request request) override;
  void cancel(Request request) noexcept override;
  void progress() override;

 private:
  int tag_at(int rank, int tag) const {
    return address(rank).context * Endpoint::tags_a_context + tag;
  }

  std::shared_ptr<Endpoint> endpoint_;
  ProcessGroup members_;
  int me_;
  std::vector<Endpoint::Address> addresses_;
};

}  // namespace sc::detail
