#include <iostream>

#include <boost/format.hpp>

#include <bin/commands.h>
#include <util/class/class.h>

namespace sc::command {

void list_classes() {
  for (const auto& [name, desc] : ClassDesc::all()) {
    if (!desc->has_keyval_ctor()) continue;
    std::cout << name;
    for (const ParentClass& parent : desc->parents()) std::cout << " (" << parent.name() << ')';
    std::cout << '\n';
    if (desc->doc() != nullptr) std::cout << "  " << desc->doc()->summary << '\n';
    for (const Keyword& keyword : desc->keywords()) {
      std::cout << boost::format("    %-29s %s\n") % (keyword.name + " = " + keyword.fallback) %
                       keyword.meaning;
    }
    std::cout << '\n';
  }
}

}  // namespace sc::command
