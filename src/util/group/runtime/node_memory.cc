#include <util/group/runtime/node_memory.h>

#include <algorithm>
#include <atomic>

#include <util/group/runtime/arguments.h>

namespace sc::detail {
namespace {

std::atomic_ref<std::uint64_t> nlease_ended(const SharedSegment& segment) {
  return std::atomic_ref(*reinterpret_cast<std::uint64_t*>(segment.data()));
}

}  // namespace

NodeMemory map_node_memory(RollCall& roll_call, int me, std::span<const int> ranks,
                           std::span<const std::size_t> nbyte) {
  NodeMemory memory{nullptr, {page_bytes()}};
  for (const std::size_t part : nbyte) {
    memory.offsets.push_back(
        std::min(memory.offsets.back() + round_up(part, page_bytes()), most_buffer_bytes));
  }
  const bool shares = ranks.size() > 1;
  const bool leads = shares && ranks[0] == me;
  MemoryFile file;
  const std::vector<MemoryFile::Ticket> tickets =
      roll_call.exchange(leads ? file.create(memory.offsets.back()) : MemoryFile::Ticket{});
  if (std::ranges::all_of(tickets, [](const auto& ticket) { return ticket.descriptor < 0; }))
    return {};

  if (shares) {
    memory.name = tickets[ranks[0]].nonce;
    if (!leads) file.open(tickets[ranks[0]]);
    const auto position = std::ranges::find(ranks, me) - ranks.begin();
    const std::size_t begin = leads ? 0 : memory.offsets[position];
    const std::size_t end = memory.offsets[position + 1];
    if (begin == end || file.commit(begin, end - begin))
      memory.segment = file.map(memory.offsets.back());
    if (memory.segment) memory.segment->populate(begin, end - begin);
  }
  const std::vector<std::uint8_t> mapped =
      roll_call.exchange<std::uint8_t>(memory.segment != nullptr);
  return std::ranges::all_of(ranks, [&](int rank) { return mapped[rank]; }) ? memory : NodeMemory{};
}

NodeMemoryPool::Offers NodeMemoryPool::offers(void (*reset)(std::byte*, int)) {
  Offers names{};
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    Entry& entry = entries_[i];
    const SharedSegment& segment = *entry.memory.segment;
    if (nlease_ended(segment).load(std::memory_order_acquire) != entry.nlease * entry.nrank())
      continue;
    if (!entry.is_reset)
      reset(segment.data() + entry.memory.offsets[entry.position], entry.nrank());
    entry.is_reset = true;
    names[i] = entry.memory.name;
  }
  return names;
}

NodeMemory NodeMemoryPool::find(std::span<const Offers> offers) const {
  // In the first rank's order, so that all find the same.
  for (const std::uint64_t name : offers.empty() ? Offers{} : offers[0]) {
    const auto is_named = [&](const Entry& entry) { return entry.memory.name == name; };
    const auto has_it = [&](const Offers& theirs) { return std::ranges::count(theirs, name) > 0; };
    const auto entry = std::ranges::find_if(entries_, is_named);
    if (name != 0 && entry != entries_.end() && entry->nrank() == std::ssize(offers) &&
        std::ranges::all_of(offers, has_it)) {
      return entry->memory;
    }
  }
  return {};
}

std::shared_ptr<SharedSegment> NodeMemoryPool::lease(const NodeMemory& memory, int position) {
  const auto known = std::ranges::find(entries_, memory.segment,
                                       [](const Entry& entry) { return entry.memory.segment; });
  const std::uint64_t nlease = known != entries_.end() ? known->nlease + 1 : 1;
  if (known != entries_.end() || entries_.size() == capacity) {
    entries_.erase(known != entries_.end() ? known : entries_.begin());
  }
  entries_.push_back({memory, position, nlease, false});
  return {memory.segment.get(), [segment = memory.segment](SharedSegment*) {
            nlease_ended(*segment).fetch_add(1, std::memory_order_release);
          }};
}

}  // namespace sc::detail
