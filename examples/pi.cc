#include <iostream>

#include <util/group/message.h>

int main(int argc, char** argv) try {
  // An MPIMessageGrp, unless -messagegrp or $MESSAGEGRP names another.
  const sc::Ref<sc::MessageGrp> group = sc::MessageGrp::initial_messagegrp(argc, argv);
  sc::run(group, [](sc::MessageGrp& grp) {
    const int n = 1000000;
    double pi = 0;
    for (int i = grp.me(); i < n; i += grp.n()) {
      const double x = (i + 0.5) / n;
      pi += 4 / (1 + x * x) / n;
    }
    grp.sum(pi);
    if (grp.me() == 0) std::cout << "pi = " << pi << " on " << grp.n() << " ranks\n";
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
