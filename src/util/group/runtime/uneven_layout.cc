#include <util/group/runtime/uneven_layout.h>

#include <algorithm>

#include <boost/container_hash/hash.hpp>

#include <util/group/runtime/arguments.h>

namespace sc::detail {
namespace {

using std::to_string;
constexpr int input = 0;
constexpr int output = 1;

std::uintptr_t address(const Call& call, int side, const Extent& extent) {
  return reinterpret_cast<std::uintptr_t>(side == input ? call.input : call.output) + extent.offset;
}

}  // namespace

std::optional<std::string> UnevenLayout::read(const Parts& parts, std::size_t element_size,
                                              int side) {
  std::vector<Extent>& extents = extents_[side];
  const bool has_offsets = parts.offsets.size() > 0;
  for (const Counts& given : {parts.counts, has_offsets ? parts.offsets : parts.counts}) {
    const std::size_t size = given.is_null() ? 0 : given.size();
    if (size == extents.size()) continue;
    return "there are " + to_string(size) + " counts or offsets for " + to_string(extents.size()) +
           " ranks";
  }
  Count end = 0;
  for (std::size_t rank = 0; rank < extents.size(); ++rank) {
    const Count count = parts.counts[rank];
    const Count offset = has_offsets ? parts.offsets[rank] : end;
    const auto of_rank = [&](const std::string& fault) {
      return "for rank " + to_string(rank) + ", " + fault;
    };
    if (const auto fault = fault_in_count(count, element_size)) return of_rank(*fault);
    if (offset < 0 || fault_in_count(offset, element_size) ||
        fault_in_count(offset + count, element_size)) {
      return of_rank("the offset " + to_string(offset) + " is outside any buffer");
    }
    end = offset + count;
    extents[rank] = {offset * element_size, count * element_size};
  }
  return {};
}

std::optional<std::string> UnevenLayout::describe(Call& call, const Division& division, int me,
                                                  int nproc) {
  const CollectiveTraits& shape = traits(call.collective);
  if (auto fault = fault_in_rank("root", call.root, nproc)) return fault;
  if (auto fault = fault_in_count(call.count, call.element_size)) return fault;
  const Parts* const given[2] = {division.input, division.output};
  for (const int side : {input, output}) {
    extents_[side].assign(nproc, {});
    if (given[side] == nullptr || (shape.rooted && me != call.root)) continue;
    if (auto fault = read(*given[side], call.element_size, side)) return fault;
  }
  const bool all_know_all = !shape.rooted && call.collective != Collective::alltoall;
  const int whole = given[input] != nullptr ? input : output;
  if (given[1 - whole] == nullptr) {
    extents_[1 - whole][me].nbyte = all_know_all ? extents_[whole][me].nbyte : call.nbyte();
  }
  const Extent own[2] = {extents_[input][me], extents_[output][me]};
  if (own[input].nbyte != own[output].nbyte && (!shape.rooted || me == call.root)) {
    return "this rank sends itself " + to_string(own[input].nbyte / call.element_size) +
           " elements, but expects " + to_string(own[output].nbyte / call.element_size);
  }

  parts_ = {{extents_[input].data(), extents_[output].data()}, {}, 0, true};
  std::size_t total = 0;
  for (int rank = 0; rank < nproc; ++rank) {
    const Extent both[2] = {extents_[input][rank], extents_[output][rank]};
    for (const int side : {input, output}) {
      if (both[side].nbyte == 0) continue;
      parts_.ends[side] = std::max(parts_.ends[side], both[side].offset + both[side].nbyte);
    }
    if (rank == me || call.collective == Collective::alltoall) {
      parts_.in_place &= both[input].nbyte == both[output].nbyte &&
                         (both[input].nbyte == 0 ||
                          address(call, input, both[input]) == address(call, output, both[output]));
    }
    if (!all_know_all) continue;
    total = std::min(total + both[whole].nbyte, most_buffer_bytes);
    boost::hash_combine(parts_.digest, both[whole].nbyte);
  }
  call.count = static_cast<Count>(divide_up(total / call.element_size, nproc));
  call.uneven = &parts_;
  if ((call.input == nullptr && parts_.ends[input] > 0) ||
      (call.output == nullptr && parts_.ends[output] > 0)) {
    return "a buffer is null, but its parts are not empty";
  }
  return fault_in_overlap(call);
}

/// Parts that are only read may overlap each other. In place, the input's are the output's.
std::optional<std::string> UnevenLayout::fault_in_overlap(const Call& call) {
  stretches_.clear();
  for (const int side : {input, output}) {
    for (std::size_t rank = 0; rank < extents_[side].size(); ++rank) {
      const Extent& extent = extents_[side][rank];
      const bool is_twin = side == input && parts_.in_place && extents_[output][rank].nbyte > 0;
      if (extent.nbyte == 0 || is_twin) continue;
      const std::uintptr_t begin = address(call, side, extent);
      stretches_.push_back({begin, begin + extent.nbyte, side == output});
    }
  }
  std::ranges::sort(stretches_, {}, &Stretch::begin);
  std::uintptr_t end_of_any = 0;
  std::uintptr_t end_of_written = 0;
  for (const Stretch& stretch : stretches_) {
    if (stretch.begin < (stretch.is_written ? end_of_any : end_of_written)) {
      return "a part of the output overlaps another part; in place, each must be at its own "
             "position in the whole";
    }
    end_of_any = std::max(end_of_any, stretch.end);
    if (stretch.is_written) end_of_written = stretch.end;
  }
  return {};
}

}  // namespace sc::detail
