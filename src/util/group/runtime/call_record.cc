#include <util/group/runtime/call_record.h>

namespace sc::detail {
namespace {

constexpr const char* element_names[nelement] = {"elements",
                                                 "bool",
                                                 "int8",
                                                 "int16",
                                                 "int32",
                                                 "int64",
                                                 "uint8",
                                                 "uint16",
                                                 "uint32",
                                                 "uint64",
                                                 "float",
                                                 "double",
                                                 "long double",
                                                 "complex<float>",
                                                 "complex<double>",
                                                 "complex<long double>"};
constexpr const char* operation_names[noperation] = {
    "reduce",       "sum",         "reduce (product)", "min",   "max",
    "reduce (and)", "reduce (or)", "reduce (xor)",     "reduce"};

}  // namespace

std::string call_name(Collective collective, Operation operation, bool uneven) {
  if (uneven) return call_name(collective, operation) + "v";
  std::string reduction = operation_names[static_cast<int>(operation)];
  switch (collective) {
    case Collective::barrier: return "sync";
    case Collective::broadcast: return "bcast";
    case Collective::reduce:
    case Collective::allreduce: return reduction;
    case Collective::scan: return "scan by " + reduction;
    case Collective::exclusive_scan: return "exclusive_scan by " + reduction;
    case Collective::reduce_scatter: return reduction + "_scatter";
    default: return traits(collective).name;
  }
}

std::string CallRecord::describe() const {
  const auto collective = static_cast<Collective>(kind & 15);
  const auto element = static_cast<Element>(kind >> 4 & 15);
  const auto origin = static_cast<Origin>(kind >> 12 & 3);
  if (origin == Origin::library) return "allocate, split or set-up";
  if (origin == Origin::refused) return "a call with a bad argument";
  const bool uneven = origin == Origin::user_with_uneven_parts;
  std::string text = call_name(collective, static_cast<Operation>(kind >> 8 & 15), uneven);
  if (collective == Collective::barrier) return text;
  const std::string number = std::to_string(count) + " ";
  text += " of " +
          (!uneven     ? number
           : count > 0 ? "parts that average " + number
                       : "") +
          element_names[static_cast<int>(element)];
  if (element == Element::opaque) text += " of size " + std::to_string(kind >> 14 & size_mask);
  if (traits(collective).rooted) {
    const bool spreads = traits(collective).input == Holds::all_at_root;
    text += (spreads ? " from rank " : " to rank ") + std::to_string(kind >> 32 & INT32_MAX);
  }
  if (kind >> 63 != 0) text += " in rank order";
  return text;
}

}  // namespace sc::detail
