#ifndef PAPITRACE_PYTHON_NATIVE_H
#define PAPITRACE_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <papitrace_binding.h>
#include <stdbool.h>

#define FAST_METHOD(function) (PyCFunction)(void (*)(void))(function), METH_FASTCALL

extern PyMethodDef profiler_methods[];
extern _Thread_local bool thread_is_named;

void name_this_thread(void);

static inline int enter_region(papitrace_region region)
{
    if (!thread_is_named)
        name_this_thread();
    return papitrace_region_enter(region);
}

#endif
