/* The program may trap floating-point exceptions, or look at their flags. What stands between these
 * two calls does not touch either. They do what fenv.h would, without needing libm. */
#ifndef PAPITRACE_HOST_FLOATING_POINT_H
#define PAPITRACE_HOST_FLOATING_POINT_H

#include <stdint.h>

struct floating_point_state {
    uint64_t control, status;
};

static inline struct floating_point_state floating_point_hold(void)
{
    struct floating_point_state state = {0, 0};
#if defined(__x86_64__)
    enum {
        ALL_MASKED = 0x1f80
    };
    state.control = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(ALL_MASKED);
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, fpcr\n mrs %1, fpsr\n msr fpcr, xzr"
                     : "=r"(state.control), "=r"(state.status)::"memory");
#endif
    return state;
}

static inline void floating_point_restore(struct floating_point_state state)
{
#if defined(__x86_64__)
    __builtin_ia32_ldmxcsr((unsigned)state.control);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0\n msr fpsr, %1" ::"r"(state.control), "r"(state.status)
                     : "memory");
#else
    (void)state;
#endif
}

#endif
