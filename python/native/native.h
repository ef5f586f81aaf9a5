#ifndef PAPITRACE_PYTHON_NATIVE_H
#define PAPITRACE_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <papitrace_binding.h>
#include <stdbool.h>

#define FAST_METHOD(function) (PyCFunction)(void (*)(void))(function), METH_FASTCALL

extern PyMethodDef profiler_methods[];
extern _Thread_local bool thread_is_named;

/* Python code of ours has raised. Unless it ran out of stack or memory, a signal handler or another
 * thread meant the exception for the program, which gets it at its next step. */
void pass_exception_on(void);

void name_this_thread(void);

static inline int enter_region(papitrace_region region)
{
    if (!thread_is_named)
        name_this_thread();
    return papitrace_region_enter(region);
}

#endif
