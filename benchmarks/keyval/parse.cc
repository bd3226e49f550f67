// Prints the median time to open, parse and free a file, and the process's peak memory. It uses
// only SC Toolkit calls, so that the same source times both libraries.
#include <sys/resource.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include <util/keyval/keyval.h>

int main(int argc, char** argv) {
  const int repeats = argc == 3 ? std::atoi(argv[2]) : 0;
  if (repeats < 1) {
    std::fprintf(stderr, "usage: %s FILE REPEATS\n", argv[0]);
    return 2;
  }
  std::vector<double> milliseconds(repeats);
  for (double& time : milliseconds) {
    const auto start = std::chrono::steady_clock::now();
    sc::Ref<sc::KeyVal>(new sc::ParsedKeyVal(argv[1])).clear();
    time =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("%10.3f ms %6ld MiB\n", milliseconds[repeats / 2], usage.ru_maxrss / 1024);
}
