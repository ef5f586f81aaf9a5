// Built with -finstrument-functions.
namespace mesh
{

volatile int sink;

struct grid {
    __attribute__((noinline)) void refine(int level, double) const
    {
        if (level == 0)
            throw 1;
        refine(level - 1, 0);
        sink = level;
    }
};

template <typename Number> Number twice(Number value)
{
    return value + value;
}

inline void attempt()
{
    grid().refine(1, 0);
}

__attribute__((noinline)) void unused(long)
{
    sink = 0;
}

} // namespace mesh

int main()
{
    for (int round = 0; round < 2; round++) {
        try {
            mesh::attempt();
        } catch (int) {
            mesh::sink = round;
        }
    }
    return mesh::twice(mesh::sink) - 2;
}
