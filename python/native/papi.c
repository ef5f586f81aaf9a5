/* papitrace._papi: PAPI's low-level API, one to one. A failure raises Failure(code, text).
 * This is the process's own PAPI, not the private copy that the tracer counts with. */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <papi.h>
#include <pthread.h>

enum {
    EVENTS_MAX = 256
};

static PyObject *failure_type;

static PyObject *raise_failure(int status)
{
    const char *text = PAPI_strerror(status);
    PyObject *details = Py_BuildValue("is", status, text ? text : "unknown error");
    if (details)
        PyErr_SetObject(failure_type, details);
    Py_XDECREF(details);
    return NULL;
}

/* A function takes up to three numbers, `a`, `b` and `c`. It runs `call`, and gives `result`. */
#define FUNCTION(name, locals, call, result)                                                       \
    static PyObject *do_##name(PyObject *module, PyObject *arguments)                              \
    {                                                                                              \
        (void)module;                                                                              \
        int a = 0, b = 0, c = 0;                                                                   \
        locals;                                                                                    \
        if (!PyArg_ParseTuple(arguments, "|iii", &a, &b, &c))                                      \
            return NULL;                                                                           \
        PAPI_register_thread();                                                                    \
        int status = call;                                                                         \
        return status < 0 ? raise_failure(status) : (result);                                      \
    }
#define SIMPLE(name, call) FUNCTION(name, , call, PyLong_FromLong(status))

static PyObject *list_of(const long long *values, int count)
{
    PyObject *list = PyList_New(count);
    for (int i = 0; list && i < count; i++)
        PyList_SET_ITEM(list, i, PyLong_FromLongLong(values[i]));
    return list;
}

static PyObject *describe_hardware(const PAPI_hw_info_t *about)
{
    return Py_BuildValue("{sssssisisisisisisi}", "vendor", about->vendor_string, "model",
                         about->model_string, "cpus", about->totalcpus, "sockets", about->sockets,
                         "cores_per_socket", about->cores, "threads_per_core", about->threads,
                         "numa_nodes", about->nnodes, "min_mhz", about->cpu_min_mhz, "max_mhz",
                         about->cpu_max_mhz);
}

static PyObject *describe_executable(const PAPI_exe_info_t *about)
{
    const PAPI_address_map_t *map = &about->address_info;
    return Py_BuildValue("{sssnsnsnsn}", "path", about->fullname, "text_start",
                         (Py_ssize_t)map->text_start, "text_end", (Py_ssize_t)map->text_end,
                         "data_start", (Py_ssize_t)map->data_start, "data_end",
                         (Py_ssize_t)map->data_end);
}

static PyObject *describe_component(const PAPI_component_info_t *about)
{
    return Py_BuildValue("sssi", about->name, about->description,
                         about->disabled ? about->disabled_reason : "", about->num_cntrs);
}

static int add_checked(int set, int code)
{
    return PAPI_num_events(set) < EVENTS_MAX ? PAPI_add_event(set, code) : PAPI_ECOUNT;
}

/* Without the kernel's help PAPI would multiplex with a timer signal, behind Python's back. */
static int multiplex(int set)
{
    int status =
        PAPI_get_component_info(0)->kernel_multiplex ? PAPI_multiplex_init() : PAPI_ENOSUPP;
    return status < 0 ? status : PAPI_set_multiplex(set);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
FUNCTION(create, , (a = PAPI_NULL, PAPI_create_eventset(&a)), PyLong_FromLong(a))
SIMPLE(destroy, (PAPI_cleanup_eventset(a), PAPI_destroy_eventset(&a)))
SIMPLE(assign, PAPI_assign_eventset_component(a, b))
SIMPLE(add, add_checked(a, b))
SIMPLE(remove, PAPI_remove_event(a, b))
SIMPLE(start, PAPI_start(a))
SIMPLE(reset, PAPI_reset(a))
SIMPLE(multiplex, multiplex(a))
SIMPLE(attach, b ? PAPI_attach(a, (unsigned long)b) : PAPI_detach(a))
SIMPLE(domain, PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {.eventset = a, .domain = b}}))
SIMPLE(component_count, PAPI_num_components())
FUNCTION(read, long long values[EVENTS_MAX], PAPI_read(a, values),
         list_of(values, PAPI_num_events(a)))
FUNCTION(stop, long long values[EVENTS_MAX], PAPI_stop(a, values),
         list_of(values, PAPI_num_events(a)))
FUNCTION(accumulate, long long values[EVENTS_MAX] = {0}, PAPI_accum(a, values),
         list_of(values, PAPI_num_events(a)))
FUNCTION(next_event, , PAPI_enum_cmp_event(&a, b, c), PyLong_FromLong(a))
FUNCTION(event, static PAPI_event_info_t about, PAPI_get_event_info(a, &about),
         Py_BuildValue("sssi", about.symbol, about.long_descr, about.units,
                       PAPI_get_event_component(a)))
FUNCTION(component, , PAPI_get_component_info(a) ? 0 : PAPI_ENOCMP,
         describe_component(PAPI_get_component_info(a)))
FUNCTION(hardware, , PAPI_get_hardware_info() ? 0 : PAPI_ENOSUPP,
         describe_hardware(PAPI_get_hardware_info()))
FUNCTION(executable, , PAPI_get_executable_info() ? 0 : PAPI_ENOSUPP,
         describe_executable(PAPI_get_executable_info()))
FUNCTION(memory, PAPI_dmem_info_t about, PAPI_get_dmem_info(&about),
         Py_BuildValue("{sLsLsLsLsLsL}", "size", about.size, "resident", about.resident,
                       "peak_resident", about.high_water_mark, "shared", about.shared, "heap",
                       about.heap, "stack", about.stack))
FUNCTION(timers, , 0,
         Py_BuildValue("LLLL", PAPI_get_real_nsec(), PAPI_get_virt_nsec(), PAPI_get_real_cyc(),
                       PAPI_get_virt_cyc()))
// NOLINTEND(bugprone-macro-parentheses)

static PyObject *do_code_of(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name;
    int code = 0;
    if (!PyArg_ParseTuple(arguments, "s", &name))
        return NULL;
    PAPI_register_thread();
    int status = PAPI_event_name_to_code(name, &code);
    return status < 0 ? raise_failure(status) : PyLong_FromLong(code);
}

#define METHOD(name)                                                                               \
    {                                                                                              \
#name, do_##name, METH_VARARGS, NULL                                                       \
    }

static PyMethodDef methods[] = {
    METHOD(create),
    METHOD(destroy),
    METHOD(assign),
    METHOD(add),
    METHOD(remove),
    METHOD(start),
    METHOD(reset),
    METHOD(multiplex),
    METHOD(attach),
    METHOD(domain),
    METHOD(component_count),
    METHOD(read),
    METHOD(stop),
    METHOD(accumulate),
    METHOD(next_event),
    METHOD(event),
    METHOD(component),
    METHOD(hardware),
    METHOD(executable),
    METHOD(memory),
    METHOD(timers),
    METHOD(code_of),
    {0},
};

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

PyMODINIT_FUNC PyInit__papi(void);

PyMODINIT_FUNC PyInit__papi(void)
{
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "papitrace._papi",
                                            .m_size = -1, .m_methods = methods};
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return PyErr_Format(PyExc_ImportError, "PAPI did not start; papitrace doctor may say why");
    PAPI_thread_init(thread_id);
    PyObject *module = PyModule_Create(&definition);
    failure_type = PyErr_NewException("papitrace._papi.Failure", NULL, NULL);
    if (module && failure_type && PyObject_SetAttrString(module, "Failure", failure_type) == 0)
        return module;
    Py_XDECREF(module);
    return NULL;
}
