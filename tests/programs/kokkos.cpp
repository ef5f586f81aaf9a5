// A Kokkos program that knows nothing of papitrace. Its argument picks a case.
#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ProfileSection.hpp>
#include <cstdio>
#include <string>
#ifdef WITH_MPI
#include <mpi.h>
#endif

using Vector = Kokkos::View<double *, Kokkos::HostSpace>;
using Host = Kokkos::DefaultHostExecutionSpace;
constexpr int LENGTH = 100;

namespace physics
{
struct Twice {
};

struct Scale {
    Vector values;
    void operator()(int) const
    {
    }
    void operator()(Twice, int i) const
    {
        values(i) *= 2;
    }
};
} // namespace physics

static void kernels()
{
    Kokkos::RangePolicy<Host> all(0, LENGTH);
    Vector x(Kokkos::ViewAllocateWithoutInitializing("x"), LENGTH);
    Vector y(Kokkos::ViewAllocateWithoutInitializing("y"), LENGTH);
    double sum = 0;
    auto fill = [=](int i) { x(i) = i; };
    auto add = [=](int i, double &total) { total += x(i); };
    auto count = [](int, int &total, bool) { total++; };

    Kokkos::Profiling::pushRegion("solve");
    Kokkos::parallel_for("fill", all, fill);
    Kokkos::parallel_for(all, physics::Scale{x});
    Kokkos::parallel_for(Kokkos::RangePolicy<Host, physics::Twice>(0, LENGTH), physics::Scale{x});
    Kokkos::parallel_reduce("sum", all, add, sum);
    Kokkos::parallel_scan("2D scan", all, count);
    Kokkos::Profiling::popRegion();
    Kokkos::deep_copy(y, x);
    std::printf("%g\n", sum);
}

static void overlap()
{
    Kokkos::Profiling::ProfilingSection section("section");
    Kokkos::Profiling::pushRegion("region");
    section.start();
    Kokkos::Profiling::popRegion();
    Kokkos::Profiling::markEvent("event");
    section.stop();
    Kokkos::Profiling::popRegion();
}

// Kokkos reports fences from 3.5 on.
static void fence()
{
#if KOKKOS_VERSION >= 30500
    Kokkos::fence("wait");
    std::puts("fenced");
#endif
}

int main(int argc, char **argv)
{
    std::string name = argc > 1 ? argv[1] : "kernels";
#ifdef WITH_MPI
    if (name == "with_mpi")
        MPI_Init(&argc, &argv);
#endif
    Kokkos::initialize(argc, argv);
    (name == "overlap" ? overlap : name == "fence" ? fence : kernels)();
#ifdef WITH_MPI
    if (name == "with_mpi")
        MPI_Finalize();
#endif
    Kokkos::finalize();
}
