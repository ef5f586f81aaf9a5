// Spends its time in a member of a class template.
#include "sampled.h"

namespace mesh
{
template <typename Value> struct Cell {
    static void relax(long milliseconds)
    {
        for (long end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;)
            spin(500000);
    }
};
} // namespace mesh

int main()
{
    mesh::Cell<double>::relax(300);
}
