/* The profiler's hot path, for the profile hook and for sys.monitoring alike. Python decides once
 * for each function which region it is, if any. */
#include "native.h"

#include <frameobject.h>

struct known {
    const void *key; /* a code object, which `kept` holds on to, or a C function's definition */
    papitrace_region region;
};

static struct {
    PyObject *decide;   /* NULL while stopped */
    PyObject *on_entry; /* records the arguments, or is None */
    PyObject *kept;
    size_t depth_limit;
    int records_c_calls;
    unsigned generation;
    struct known *known;
    size_t capacity, count;
} profiler;

/* The calls that began on this thread since the start, each with its region or 0. */
static _Thread_local struct {
    unsigned generation;
    size_t depth, capacity, recorded;
    long pauses;
    papitrace_region *regions;
} calls;

static struct known *slot_for(struct known *table, size_t capacity, const void *key)
{
    size_t index = ((uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    while (table[index & (capacity - 1)].key && table[index & (capacity - 1)].key != key)
        index++;
    return &table[index & (capacity - 1)];
}

static bool make_room(void)
{
    if (profiler.count < profiler.capacity / 2)
        return true;
    size_t capacity = profiler.capacity ? 2 * profiler.capacity : 1024;
    struct known *table = calloc(capacity, sizeof *table);
    if (!table)
        return false;
    for (size_t i = 0; i < profiler.capacity; i++)
        if (profiler.known[i].key)
            *slot_for(table, capacity, profiler.known[i].key) = profiler.known[i];
    free(profiler.known);
    profiler.known = table;
    profiler.capacity = capacity;
    return true;
}

static PyObject *ask(PyObject *callback, PyObject *subject)
{
    PyObject *frame = (PyObject *)PyEval_GetFrame();
    Py_INCREF(callback);
    PyObject *answer =
        PyObject_CallFunctionObjArgs(callback, subject, frame ? frame : Py_None, NULL);
    if (!answer)
        pass_exception_on();
    Py_DECREF(callback);
    return answer;
}

static papitrace_region region_of(const void *key, PyObject *function)
{
    const struct known *known = slot_for(profiler.known, profiler.capacity, key);
    if (known->key)
        return known->region;
    PyObject *answer = ask(profiler.decide, function);
    if (!answer)
        return 0;
    papitrace_region region = (papitrace_region)PyLong_AsUnsignedLong(answer);
    Py_DECREF(answer);
    if (make_room() && (key != function || PyList_Append(profiler.kept, function) == 0)) {
        *slot_for(profiler.known, profiler.capacity, key) = (struct known){key, region};
        profiler.count++;
    }
    PyErr_Clear();
    return region;
}

static void end_call(void)
{
    if (calls.depth == 0 || --calls.depth >= calls.capacity || calls.regions[calls.depth] == 0)
        return;
    calls.recorded--;
    papitrace_region_leave_overlapping(calls.regions[calls.depth]);
}

static void begin_call(const void *key, PyObject *function)
{
    while (calls.generation != profiler.generation && calls.depth > 0)
        end_call();
    calls.generation = profiler.generation;
    if (calls.depth == calls.capacity) {
        papitrace_region *grown = realloc(calls.regions, (2 * calls.capacity + 64) * sizeof *grown);
        calls.regions = grown ? grown : calls.regions;
        calls.capacity = grown ? 2 * calls.capacity + 64 : calls.capacity;
    }
    if (calls.depth++ >= calls.capacity)
        return;
    bool wanted =
        profiler.decide && key && calls.pauses == 0 && calls.recorded < profiler.depth_limit;
    papitrace_region region = wanted ? region_of(key, function) : 0;
    calls.regions[calls.depth - 1] = region =
        region && enter_region(region) == PAPITRACE_OK ? region : 0;
    calls.recorded += region != 0;
    if (region && profiler.on_entry != Py_None && key == function)
        Py_XDECREF(ask(profiler.on_entry, function));
}

/* NULL for a callable that is not written in C, whose own frame is recorded instead. */
static const void *definition_of(PyObject *callable)
{
    if (PyCFunction_Check(callable))
        return ((PyCFunctionObject *)callable)->m_ml;
    return Py_IS_TYPE(callable, &PyMethodDescr_Type) ? ((PyMethodDescrObject *)callable)->d_method
                                                     : NULL;
}

static int on_profile_event(PyObject *unused, PyFrameObject *frame, int event, PyObject *callable)
{
    (void)unused;
    if (event == PyTrace_CALL) {
        PyCodeObject *code = PyFrame_GetCode(frame);
        begin_call(code, (PyObject *)code);
        Py_DECREF(code);
    } else if (event == PyTrace_RETURN || (profiler.records_c_calls && event != PyTrace_C_CALL)) {
        end_call();
    } else if (profiler.records_c_calls) {
        begin_call(definition_of(callable), callable);
    }
    return 0;
}

/* sys.monitoring passes the code and an offset, and for a call also what is called. */
#define MONITOR(function, action)                                                                  \
    static PyObject *function(PyObject *module, PyObject *const *arguments, Py_ssize_t count)      \
    {                                                                                              \
        (void)module, (void)arguments;                                                             \
        if (count >= 2)                                                                            \
            (action);                                                                              \
        Py_RETURN_NONE;                                                                            \
    }
#define CALLS_C (count > 2 && definition_of(arguments[2]))

MONITOR(on_start, begin_call(arguments[0], arguments[0]))
MONITOR(on_return, end_call())
MONITOR(on_call, CALLS_C ? begin_call(definition_of(arguments[2]), arguments[2]) : (void)0)
MONITOR(on_c_return, CALLS_C ? end_call() : (void)0)

static PyObject *profiler_start(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *decide;
    PyObject *on_entry;
    Py_ssize_t depth_limit;
    if (!PyArg_ParseTuple(arguments, "OOnp", &decide, &on_entry, &depth_limit,
                          &profiler.records_c_calls))
        return NULL;
    if (profiler.known)
        memset(profiler.known, 0, profiler.capacity * sizeof *profiler.known);
    profiler.count = 0;
    Py_XSETREF(profiler.kept, PyList_New(0));
    if (!profiler.kept || !make_room())
        return PyErr_NoMemory();
    Py_INCREF(decide);
    Py_INCREF(on_entry);
    Py_XSETREF(profiler.decide, decide);
    Py_XSETREF(profiler.on_entry, on_entry);
    profiler.depth_limit = (size_t)depth_limit;
    profiler.generation++;
    Py_RETURN_NONE;
}

static PyObject *profiler_stop(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    Py_CLEAR(profiler.decide);
    while (calls.depth > 0)
        end_call();
    Py_RETURN_NONE;
}

/* sys.getprofile then gives this function, so a tool that puts the hook back reinstalls ours. */
static PyObject *profiler_hook_thread(PyObject *module, PyObject *arguments)
{
    (void)arguments;
    PyObject *itself = PyObject_GetAttrString(module, "profiler_hook_thread");
    if (!itself)
        return NULL;
    PyEval_SetProfile(on_profile_event, itself);
    Py_DECREF(itself);
    Py_RETURN_NONE;
}

static PyObject *profiler_pause(PyObject *module, PyObject *change)
{
    (void)module;
    calls.pauses += PyLong_AsLong(change);
    Py_RETURN_NONE;
}

PyMethodDef profiler_methods[] = {
    {"profiler_start", profiler_start, METH_VARARGS, NULL},
    {"profiler_stop", profiler_stop, METH_NOARGS, NULL},
    {"profiler_hook_thread", profiler_hook_thread, METH_VARARGS, NULL},
    {"profiler_pause", profiler_pause, METH_O, NULL},
    {"on_start", FAST_METHOD(on_start), NULL},
    {"on_return", FAST_METHOD(on_return), NULL},
    {"on_call", FAST_METHOD(on_call), NULL},
    {"on_c_return", FAST_METHOD(on_c_return), NULL},
    {0},
};
