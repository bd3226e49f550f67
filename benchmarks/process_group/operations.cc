// Prints the microseconds that ProcessGroup's operations take, as Markdown tables. Alone, it times
// worlds of 10^3 to 10^6 processes. Under mpirun, it times the job's world beside MPI_Group_*.
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

#include <util/group/processgroup.h>

namespace {

using sc::ProcessGroup;
using Action = std::function<void()>;

enum class Shape { strided, irregular, sparse };
constexpr const char* shape_names[] = {"strided", "irregular", "sparse"};

/// Groups `a` and `b`, with a half and a third of `n` processes, and `a` in reverse. Strided groups
/// take every second and every third; the others take random ones in random order. Sparse groups
/// are spread over a world 16 times as large, so that their index is hashed.
struct Operands {
  Operands(int n, Shape shape) : world(ProcessGroup::world(shape == Shape::sparse ? 16 * n : n)) {
    std::mt19937 random(1);
    const auto every = [&](int step) {
      std::vector<int> ranks(n);
      for (int i = 0; i < n; ++i)
        ranks[i] = i * (shape == Shape::strided ? step : world.size() / n);
      if (shape != Shape::strided) std::ranges::shuffle(ranks, random);
      ranks.resize(n / step);
      return ranks;
    };
    list = every(2);
    a = world.include(list);
    b = world.include(every(3));
    reversed = a.include_ranges({{a.size() - 1, 0, -1}});
    ranks.resize(a.size());
    std::iota(ranks.begin(), ranks.end(), 0);
  }

  ProcessGroup world, a, b, reversed;
  std::vector<int> list;   ///< the processes of `a`
  std::vector<int> ranks;  ///< the ranks of `a`
};

constexpr const char* operation_names[] = {"include a list", "include a range", "union",
                                           "intersection",   "difference",      "compare",
                                           "translate all",  "translate one"};

/// In the order of `operation_names`. A new group is also freed.
std::vector<Action> our_actions(const Operands& x) {
  return {[&] { x.world.include(x.list); },
          [&] { x.a.include_ranges({{0, x.a.size() - 1, 2}}); },
          [&] { x.a.union_with(x.b); },
          [&] { x.a.intersection(x.b); },
          [&] { x.a.difference(x.b); },
          [&] { x.a.compare(x.reversed); },
          [&] { x.a.translate(x.ranks, x.b); },
          [&, i = 0]() mutable { x.a.translate(i = i + 1 < x.a.size() ? i + 1 : 0, x.b); }};
}

/// The same on the same groups, which are left to MPI_Finalize.
std::vector<Action> mpi_actions(const Operands& x) {
  MPI_Group world = MPI_GROUP_NULL;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  const auto twin = [&](const ProcessGroup& group) {
    MPI_Group made = MPI_GROUP_NULL;
    MPI_Group_incl(world, group.size(), group.processes().data(), &made);
    return made;
  };
  const MPI_Group a = twin(x.a), b = twin(x.b), reversed = twin(x.reversed);
  const int n = x.a.size();
  const auto making = [](auto make) -> Action {
    return [=] {
      MPI_Group made = MPI_GROUP_NULL;
      make(&made);
      if (made != MPI_GROUP_EMPTY) MPI_Group_free(&made);
    };
  };
  return {making([=, &x](MPI_Group* made) { MPI_Group_incl(world, n, x.list.data(), made); }),
          making([=](MPI_Group* made) {
            int range[1][3] = {{0, n - 1, 2}};
            MPI_Group_range_incl(a, 1, range, made);
          }),
          making([=](MPI_Group* made) { MPI_Group_union(a, b, made); }),
          making([=](MPI_Group* made) { MPI_Group_intersection(a, b, made); }),
          making([=](MPI_Group* made) { MPI_Group_difference(a, b, made); }),
          [=, result = 0]() mutable { MPI_Group_compare(a, reversed, &result); },
          [=, &x, out = x.ranks]() mutable {
            MPI_Group_translate_ranks(a, n, x.ranks.data(), b, out.data());
          },
          [=, i = 0, out = 0]() mutable {
            i = i + 1 < n ? i + 1 : 0;
            MPI_Group_translate_ranks(a, 1, &i, b, &out);
          }};
}

double microseconds(const Action& action, int repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < repeats; ++i) action();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / repeats;
}

/// A row for each operation. A cell is the median of 9 batches of at least 2 ms; the columns of a
/// row take turns.
void print_rows(Shape shape, const std::vector<std::vector<Action>>& columns) {
  for (std::size_t row = 0; row < std::size(operation_names); ++row) {
    std::vector<std::vector<double>> times(columns.size());
    std::vector<int> repeats(columns.size(), 1);
    for (int batch = 0; batch < 9; ++batch) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        double time = 0;
        while ((time = microseconds(columns[i][row], repeats[i])) * repeats[i] < 2000) {
          repeats[i] *= 2;
        }
        times[i].push_back(time);
      }
    }
    std::printf("| %s | %s |", shape_names[static_cast<int>(shape)], operation_names[row]);
    for (std::vector<double>& cell : times) {
      std::ranges::sort(cell);
      const double median = cell[cell.size() / 2];
      std::printf(" %.*f |", median < 1 ? 3 : median < 100 ? 1 : 0, median);
    }
    std::printf("\n");
  }
}

void time_large_worlds() {
  std::printf("| Groups | Operation | 10^3 | 10^4 | 10^5 | 10^6 |\n|---|---|---|---|---|---|\n");
  for (const Shape shape : {Shape::strided, Shape::irregular, Shape::sparse}) {
    const Operands sizes[] = {{1000, shape}, {10'000, shape}, {100'000, shape}, {1'000'000, shape}};
    std::vector<std::vector<Action>> columns;
    for (const Operands& operands : sizes) columns.push_back(our_actions(operands));
    print_rows(shape, columns);
  }
}

void time_beside_mpi(int n) {
  std::printf("| Groups of %d | Operation | ProcessGroup | MPI |\n|---|---|---|---|\n", n);
  for (const Shape shape : {Shape::strided, Shape::irregular}) {
    const Operands operands(n, shape);
    print_rows(shape, {our_actions(operands), mpi_actions(operands)});
  }
}

/// Leaves the cores to the rank that is timing.
void sleeping_barrier() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int me = 0;
  int n = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  MPI_Comm_size(MPI_COMM_WORLD, &n);
  sleeping_barrier();
  if (n == 1) time_large_worlds();
  if (n > 1 && me == 0) time_beside_mpi(n);
  sleeping_barrier();
  MPI_Finalize();
}
