/* Defines a function in place of the C library's, and finds the one that it has replaced. */
#ifndef PAPITRACE_ADAPTERS_IO_STAND_IN_H
#define PAPITRACE_ADAPTERS_IO_STAND_IN_H

#include "base/compiler.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stddef.h>

struct successor {
    const char *name;
    _Atomic(void *) function;
};

__attribute__((cold)) void *successor_find(struct successor *successor);

static ALWAYS_INLINE void *successor_of(struct successor *successor)
{
    void *function = atomic_load_explicit(&successor->function, memory_order_relaxed);
    return likely(function) ? function : successor_find(successor);
}

/* The body follows. In C the function has another name, since the C library's headers rename
 * theirs, define them inline, and promise the compiler that no argument is NULL. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration
#define STAND_IN(type, name, parameters)                                                           \
    static struct successor successor_##name __attribute__((                                       \
        section("io_successors"), used, aligned(sizeof(struct successor)))) = {#name, NULL};       \
    EXPORTED type stand_in_##name parameters __asm__(#name);                                       \
    type stand_in_##name parameters

/* Passes the arguments after `format` on as `values`, to the stand-in for its va_list form. */
#define FORMATS(name, list_form, parameters, arguments)                                            \
    STAND_IN(int, name, parameters)                                                                \
    {                                                                                              \
        va_list values;                                                                            \
        va_start(values, format);                                                                  \
        int result = stand_in_##list_form arguments;                                               \
        va_end(values);                                                                            \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* The function that the program would have reached untraced. */
#define NEXT(name) ((__typeof__(&stand_in_##name))successor_of(&successor_##name))

#endif
