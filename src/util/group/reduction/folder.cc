#include <util/group/reduction/folder.h>

namespace sc::detail {

void Folder::fold_in_tiles(std::span<const Region> from, std::span<const Region> to,
                           std::size_t piece, std::size_t nbyte) {
  const std::size_t tile_bytes = most_element_bytes / element_size_ * element_size_;
  for (std::size_t offset = 0; offset < nbyte; offset += tile_bytes) {
    const std::size_t length = std::min(tile_bytes, nbyte - offset);
    const auto in_tile = [&](const Region& region) { return at(region, piece) + offset; };
    const std::byte* partial = in_tile(from[0]);
    for (const Region& operand : from.subspan(1, from.size() - 2)) {
      combine_(partial, in_tile(operand), tile_.data(), nullptr, length, context_);
      partial = tile_.data();
    }
    combine_(partial, in_tile(from.back()), in_tile(to[0]),
             to.size() > 1 ? in_tile(to[1]) : nullptr, length, context_);
    for (std::size_t i = 2; i < to.size(); ++i) copy(in_tile(to[i]), in_tile(to[0]), length);
  }
}

}  // namespace sc::detail
