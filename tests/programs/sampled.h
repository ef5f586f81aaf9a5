/* Functions that use CPU time in their own code, and that the compiler keeps as they are written.
 */
#ifndef SAMPLED_H
#define SAMPLED_H

#include <time.h>

#ifdef __clang__
#define FRAME __attribute__((noinline))
#else
#define FRAME __attribute__((noipa))
#endif

/* After a call, this keeps it from becoming a jump. */
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

static inline long cpu_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void spin(long turns)
{
    // clang-format off
    for (; turns > 0; turns--) __asm__ volatile("" : "+r"(turns)); /* the hot line */
    // clang-format on
}

/* With 0 milliseconds it runs for a microsecond or so. */
#define BURNER(name)                                                                               \
    FRAME static void name(long milliseconds)                                                      \
    {                                                                                              \
        long end = milliseconds ? cpu_milliseconds() + milliseconds : 0;                           \
        do                                                                                         \
            spin(end ? 500000 : 2000);                                                             \
        while (end && cpu_milliseconds() < end);                                                   \
    }

#endif
