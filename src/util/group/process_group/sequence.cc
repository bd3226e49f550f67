#include <util/group/process_group/sequence.h>

#include <algorithm>
#include <utility>

#include <util/group/process_group/indexed_list.h>

namespace sc::detail {
namespace {

/// `head`, followed by the members of `from` that pass `keep(position, value)`.
template <class Keep>
std::vector<int> filtered(const Sequence& from, Keep keep, std::vector<int> head = {}) {
  for (int i = 0; i < from.size(); ++i) {
    if (const int value = from[i]; keep(i, value)) head.push_back(value);
  }
  return head;
}

auto is_in(const Sequence& set) {
  return [&set](int, int value) { return set.find(value) >= 0; };
}

auto is_not_in(const Sequence& set) {
  return [&set](int, int value) { return set.find(value) < 0; };
}

}  // namespace

Sequence::Sequence(std::vector<int> values) {
  if (const auto progression = Progression::of(values)) {
    progression_ = *progression;
  } else {
    progression_ = {0, static_cast<int>(values.size())};
    list_ = std::make_shared<const IndexedList>(std::move(values));
  }
}

int Sequence::operator[](int i) const { return list_ ? list_->values()[i] : progression_[i]; }

int Sequence::find(int value) const {
  return list_ ? list_->find(value) : progression_.find(value);
}

std::vector<int> Sequence::values() const {
  std::vector<int> values(size());
  for (int i = 0; i < size(); ++i) values[i] = (*this)[i];
  return values;
}

std::optional<int> Sequence::repeated() const { return list_ ? list_->repeated() : std::nullopt; }

Sequence Sequence::at(const Sequence& positions) const {
  if (both_strided(positions)) return progression_.at(positions.progression_);
  if (*this == Progression(0, size())) return positions;
  std::vector<int> values = positions.values();
  for (int& value : values) value = (*this)[value];
  return Sequence(std::move(values));
}

Sequence Sequence::except_at(const Sequence& positions) const {
  if (positions.is_strided()) {
    if (const auto rest = positions.progression_.complement(size())) return at(*rest);
  }
  return Sequence(filtered(*this, [&](int i, int) { return positions.find(i) < 0; }));
}

Sequence Sequence::union_with(const Sequence& other) const {
  if (const auto tail = other.strided_difference(*this)) {
    if (const auto whole = progression_.followed_by(*tail)) return *whole;
  }
  if (other.is_subset_of(*this)) return *this;
  return Sequence(filtered(other, is_not_in(*this), values()));
}

Sequence Sequence::intersection(const Sequence& other) const {
  if (both_strided(other)) return at(progression_.positions_shared_with(other.progression_));
  // Sorting costs about as much for one member as a walk does for this many.
  constexpr int sorting_cost = 16;
  if (size() / sorting_cost <= other.size()) return Sequence(filtered(*this, is_in(other)));

  std::vector<int> shared = filtered(other, is_in(*this));
  for (int& value : shared) value = find(value);
  std::ranges::sort(shared);
  for (int& position : shared) position = (*this)[position];
  return Sequence(std::move(shared));
}

Sequence Sequence::difference(const Sequence& other) const {
  if (const auto rest = strided_difference(other)) return *rest;
  return Sequence(filtered(*this, is_not_in(other)));
}

std::optional<Progression> Sequence::strided_difference(const Sequence& other) const {
  if (!both_strided(other)) return {};
  const auto rest = progression_.positions_shared_with(other.progression_).complement(size());
  if (!rest) return {};
  return progression_.at(*rest);
}

bool Sequence::is_subset_of(const Sequence& other) const {
  if (size() > other.size()) return false;
  if (both_strided(other)) return intersection(other).size() == size();
  for (int i = 0; i < size(); ++i) {
    if (other.find((*this)[i]) < 0) return false;
  }
  return true;
}

bool Sequence::operator==(const Sequence& other) const {
  if (progression_ != other.progression_) return false;
  return list_ == other.list_ || (list_ && other.list_ && list_->values() == other.list_->values());
}

}  // namespace sc::detail
