// libFuzzer target. Any text must be refused with an InputError that has a position, or else
// survive being written and read back. The property tests call it too.
#include <cstdint>
#include <sstream>
#include <stdexcept>

#include <util/keyval/keyval.h>

namespace {

// Runs `step`, and says whether it went through.
template <class Step>
bool accepted(Step step) {
  try {
    step();
    return true;
  } catch (const sc::InputError& error) {
    if (error.line() < 1 || error.column() < 1) {
      throw std::logic_error(std::string("no position in: ") + error.what());
    }
    return false;
  }
}

void read_as_every_type(sc::KeyVal& keyval, const std::string& key) {
  accepted([&] { keyval.count(key); });
  accepted([&] { keyval.doublevalue(key); });
  accepted([&] { keyval.get<long>(key); });
  accepted([&] { keyval.get<bool>(key); });
  accepted([&] { keyval.get_size(key); });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  sc::ParsedKeyVal original;
  if (!accepted([&] { original.parse_string(text); })) return 0;
  original.duplicates();
  for (const std::string& key : original.children()) read_as_every_type(original, key);

  std::stringstream written, unseen, before, after;
  original.print_unseen(unseen);
  original.write(written);
  sc::ParsedKeyVal copy(written);
  if (!accepted([&] { original.dump(before); })) return 0;
  copy.dump(after);
  if (before.str() != after.str() || !copy.duplicates().empty()) {
    throw std::logic_error("this does not read back:\n" + written.str());
  }
  return 0;
}
