#include <util/group/runtime/uneven_layout.h>

#include <algorithm>
#include <utility>

#include <util/group/runtime/arguments.h>

namespace sc::detail {
namespace {

using std::to_string;
constexpr int input = 0;
constexpr int output = 1;

std::uintptr_t address(const Call& call, int side, std::size_t offset) {
  return reinterpret_cast<std::uintptr_t>(side == input ? call.input : call.output) + offset;
}

}  // namespace

template <class Describe>
[[gnu::cold, gnu::noinline]] bool UnevenLayout::refuse(Describe describe) {
  fault_ = describe();
  return false;
}

inline bool UnevenLayout::read(const Parts& parts, std::size_t element_size, int side,
                               Summary& summary) {
  const std::size_t nproc = extents_[side].size();
  const bool has_offsets = parts.offsets.size() > 0;
  const auto has_all = [&](const Counts& given) {
    const std::size_t size = given.is_null() ? 0 : given.size();
    return size == nproc || refuse([=] {
             return "there are " + to_string(size) + " counts or offsets for " + to_string(nproc) +
                    " ranks";
           });
  };
  if (!has_all(parts.counts) || (has_offsets && !has_all(parts.offsets))) return false;

  Extent* const extents = extents_[side].data();
  is_blank_[side] = false;
  Count next = 0;
  for (std::size_t rank = 0; rank < nproc; ++rank) {
    const Count count = parts.counts[rank];
    const Count offset = has_offsets ? parts.offsets[rank] : next;
    if (!fits_in_memory(count, element_size) || !fits_in_memory(offset, element_size)) {
      return refuse([=] {
        return "for rank " + to_string(rank) + ", " +
               fault_in_count(count, element_size)
                   .value_or("the offset " + to_string(offset) + " is outside any buffer");
      });
    }
    next = offset + count;
    const Extent extent = extents[rank] = {offset * element_size, count * element_size};
    summary.digest =
        (summary.digest ^ summary.digest >> 32 ^ extent.nbyte ^ rank) * 0x9e3779b97f4a7c15;
    if (count == 0) continue;
    summary.longest = std::max(summary.longest, extent.nbyte);
    summary.is_ordered &= extent.offset >= summary.end;
    summary.end = std::max(summary.end, extent.offset + extent.nbyte);
    summary.nbyte = std::min(summary.nbyte + extent.nbyte, most_buffer_bytes);
  }
  return true;
}

bool UnevenLayout::describe(Call& call, const Division& division, int me, int nproc) {
  const bool rooted = traits(call.collective).rooted;
  if (call.root < 0 || call.root >= nproc || !fits_in_memory(call.count, call.element_size)) {
    return refuse([&] {
      return fault_in_rank("root", call.root, nproc)
          .value_or(fault_in_count(call.count, call.element_size).value_or(""));
    });
  }
  const Parts* const given[2] = {division.input, division.output};
  const bool is_outlying = rooted && me != call.root;
  Summary summaries[2];
  for (const int side : {input, output}) {
    extents_[side].resize(nproc);
    if (given[side] == nullptr || is_outlying) {
      if (!std::exchange(is_blank_[side], true)) std::ranges::fill(extents_[side], Extent{});
      extents_[side][me] = {};
    } else if (!read(*given[side], call.element_size, side, summaries[side])) {
      return false;
    }
  }
  const int whole = given[input] != nullptr ? input : output;
  const bool all_know_all = !rooted && given[1 - whole] == nullptr;
  if (given[1 - whole] == nullptr) {
    summaries[1 - whole].end = extents_[1 - whole][me].nbyte =
        all_know_all ? extents_[whole][me].nbyte : call.nbyte();
  }
  if (!is_outlying && extents_[input][me].nbyte != extents_[output][me].nbyte) {
    return refuse([&] {
      return "this rank sends itself " + to_string(extents_[input][me].nbyte / call.element_size) +
             " elements, but expects " + to_string(extents_[output][me].nbyte / call.element_size);
    });
  }
  const std::size_t ends[2] = {summaries[input].end, summaries[output].end};
  if ((call.input == nullptr && ends[input] > 0) || (call.output == nullptr && ends[output] > 0)) {
    return refuse([] { return "a buffer is null, but its parts are not empty"; });
  }

  const bool are_apart = address(call, input, ends[input]) <= address(call, output, 0) ||
                         address(call, output, ends[output]) <= address(call, input, 0);
  parts_ = {{extents_[input].data(), extents_[output].data()},
            {ends[input], ends[output]},
            std::max({summaries[input].longest, summaries[output].longest, call.nbyte()}),
            all_know_all ? summaries[whole].digest : 0,
            !are_apart && is_in_place(call, me)};
  call.count =
      all_know_all
          ? static_cast<Count>(divide_up(summaries[whole].nbyte, call.element_size * nproc))
          : 0;
  call.uneven = &parts_;
  const bool is_plainly_apart = summaries[output].is_ordered &&
                                (are_apart || (parts_.in_place && summaries[input].is_ordered));
  return is_plainly_apart || !overlaps(call) || refuse([] {
           return "a part of the output overlaps another part; in place, each must be at its own "
                  "position "
                  "in the whole";
         });
}

/// Whether each part that is in both buffers is the same memory in both.
bool UnevenLayout::is_in_place(const Call& call, int me) const {
  const auto is_same = [&](std::size_t rank) {
    const Extent in = extents_[input][rank];
    const Extent out = extents_[output][rank];
    return in.nbyte == out.nbyte &&
           (in.nbyte == 0 || address(call, input, in.offset) == address(call, output, out.offset));
  };
  if (call.collective != Collective::alltoall) return is_same(me);
  for (std::size_t rank = 0; rank < extents_[input].size(); ++rank) {
    if (!is_same(rank)) return false;
  }
  return true;
}

/// Parts that are only read may overlap each other. In place, the input's are the output's.
bool UnevenLayout::overlaps(const Call& call) {
  stretches_.clear();
  for (const int side : {input, output}) {
    for (std::size_t rank = 0; rank < extents_[side].size(); ++rank) {
      const Extent& extent = extents_[side][rank];
      const bool is_twin = side == input && parts_.in_place && extents_[output][rank].nbyte > 0;
      if (extent.nbyte == 0 || is_twin) continue;
      const std::uintptr_t begin = address(call, side, extent.offset);
      stretches_.push_back({begin, begin + extent.nbyte, side == output});
    }
  }
  std::ranges::sort(stretches_, {}, &Stretch::begin);
  std::uintptr_t end_of_any = 0;
  std::uintptr_t end_of_written = 0;
  for (const Stretch& stretch : stretches_) {
    if (stretch.begin < (stretch.is_written ? end_of_any : end_of_written)) return true;
    end_of_any = std::max(end_of_any, stretch.end);
    if (stretch.is_written) end_of_written = stretch.end;
  }
  return false;
}

}  // namespace sc::detail
