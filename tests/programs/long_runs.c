/* Programs that pass a small budget. The compiler's flags choose one. */
#include <fenv.h>
#include <papitrace.h>

__attribute__((no_instrument_function)) static void work(const char *name, int count)
{
    for (; count > 0; count--) {
        papitrace_region_begin(name);
        papitrace_region_end(name);
    }
}

#if defined(THROTTLED)
__attribute__((noinline)) static void tiny(void)
{
    __asm__ volatile("");
}

int main(void)
{
    for (int i = 0; i < 600000; i++) {
        tiny();
        work("r", i % 10 == 0);
    }
    return 0;
}
#elif defined(_OPENMP)
int main(void)
{
    for (int i = 0; i < 1000; i++) {
#pragma omp parallel num_threads(2)
        work("inside", 3);
    }
    work("after", 100000);
    return 0;
}
#else
int main(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    work("b", 1000000);
    papitrace_finalize();
    return fetestexcept(FE_ALL_EXCEPT);
}
#endif
