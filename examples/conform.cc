// Runs the conformance suite on the group that -messagegrp names.
#include <iostream>

#include <conformance/conformance.h>

int main(int argc, char** argv) try {
  sc::run(sc::MessageGrp::initial_messagegrp(argc, argv), [](sc::MessageGrp& grp) {
    sc::check_conformance(grp);
    if (grp.me() == 0) std::cout << grp.class_name() << " conforms on " << grp.n() << " ranks\n";
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
