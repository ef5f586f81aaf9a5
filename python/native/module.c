/* papitrace._native: the library's calls, with errors as exceptions. */
#include "native.h"

#include <frameobject.h>
#include <sys/syscall.h>
#include <unistd.h>

_Thread_local bool thread_is_named;

static PyObject *error_type;
static PyObject *handles; /* by name */

static int raise_again(void *exception)
{
    PyErr_SetObject((PyObject *)Py_TYPE((PyObject *)exception), exception);
    Py_DECREF((PyObject *)exception);
    return -1;
}

void pass_exception_on(void)
{
    if (PyErr_ExceptionMatches(PyExc_RecursionError) || PyErr_ExceptionMatches(PyExc_MemoryError) ||
        PyErr_ExceptionMatches(error_type)) {
        PyErr_Clear();
        return;
    }
    PyObject *type;
    PyObject *exception;
    PyObject *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    if (syscall(SYS_gettid) != getpid() || Py_AddPendingCall(raise_again, exception) != 0) {
        PyThreadState_SetAsyncExc(PyThread_get_thread_ident(), type);
        Py_DECREF(exception);
    }
    Py_DECREF(type);
    Py_XDECREF(traceback);
}

/* The main thread keeps the name that it has in every trace. */
void name_this_thread(void)
{
    thread_is_named = true;
    PyObject *threading = PyImport_ImportModule("threading");
    PyObject *thread = threading ? PyObject_CallMethod(threading, "current_thread", NULL) : NULL;
    PyObject *name = thread ? PyObject_GetAttrString(thread, "name") : NULL;
    if (!name && PyErr_ExceptionMatches(PyExc_KeyboardInterrupt))
        pass_exception_on();
    const char *text = name ? PyUnicode_AsUTF8(name) : NULL;
    if (text && strcmp(text, "MainThread") != 0)
        papitrace_thread_name(text);
    PyErr_Clear();
    Py_XDECREF(name);
    Py_XDECREF(thread);
    Py_XDECREF(threading);
}

/* After the end of the trace a call has nothing to do, which is no fault of the program's. */
static PyObject *outcome(int status, PyObject *subject)
{
    if (status >= 0 || status == PAPITRACE_ERROR_FINALIZED || status == PAPITRACE_ERROR_BUSY)
        Py_RETURN_NONE;
    return subject ? PyErr_Format(error_type, "%R: %s", subject, papitrace_strerror(status))
                   : PyErr_Format(error_type, "%s", papitrace_strerror(status));
}

/* A converter for PyArg_ParseTuple. It gives bytes, since a lone surrogate must not be an error. */
static int encoded(PyObject *text, PyObject **bytes)
{
    if (!text) {
        Py_CLEAR(*bytes);
        return 1;
    }
    if (!PyUnicode_Check(text)) {
        PyErr_Format(PyExc_TypeError, "expected a str, not %R", text);
        return 0;
    }
    *bytes = PyUnicode_AsEncodedString(text, "utf-8", "backslashreplace");
    if (*bytes && strlen(PyBytes_AS_STRING(*bytes)) != (size_t)PyBytes_GET_SIZE(*bytes)) {
        PyErr_Format(PyExc_ValueError, "%R has a null character", text);
        Py_CLEAR(*bytes);
    }
    return *bytes ? Py_CLEANUP_SUPPORTED : 0;
}

static PyObject *define(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *name = NULL;
    PyObject *file = NULL;
    int line;
    int is_function;
    if (!PyArg_ParseTuple(arguments, "O&O&ip", encoded, &name, encoded, &file, &line, &is_function))
        return NULL;
    papitrace_region region = (is_function ? papitrace_function_define : papitrace_region_define)(
        PyBytes_AS_STRING(name), PyBytes_AS_STRING(file), line);
    Py_DECREF(name);
    Py_DECREF(file);
    return region || is_function ? PyLong_FromUnsignedLong(region)
                                 : outcome(PAPITRACE_ERROR_LIMIT, NULL);
}

/* The caller's place is looked up only the first time that a name is seen. */
static papitrace_region handle_of(PyObject *name)
{
    PyObject *handle = PyDict_GetItemWithError(handles, name);
    if (handle || PyErr_Occurred())
        return handle ? (papitrace_region)PyLong_AsUnsignedLong(handle) : 0;
    PyFrameObject *frame = PyEval_GetFrame();
    PyCodeObject *code = frame ? PyFrame_GetCode(frame) : NULL;
    PyObject *arguments =
        code ? Py_BuildValue("OOii", name, code->co_filename, PyFrame_GetLineNumber(frame), 0)
             : Py_BuildValue("Osii", name, "", 0, 0);
    handle = arguments ? define(NULL, arguments) : NULL;
    papitrace_region region = handle && PyDict_SetItem(handles, name, handle) == 0
                                  ? (papitrace_region)PyLong_AsUnsignedLong(handle)
                                  : 0;
    Py_XDECREF(handle);
    Py_XDECREF(arguments);
    Py_XDECREF(code);
    return region;
}

#define NAMED_CALL(function, call)                                                                 \
    static PyObject *function(PyObject *module, PyObject *name)                                    \
    {                                                                                              \
        (void)module;                                                                              \
        papitrace_region region = handle_of(name);                                                 \
        return region ? outcome(call(region), name) : NULL;                                        \
    }

/* A generator may be closed on another thread than it began on, or in a forked child. */
static int leave_scope(papitrace_region region)
{
    int status = papitrace_region_leave_overlapping(region);
    return status == PAPITRACE_ERROR_NOT_OPEN ? PAPITRACE_OK : status;
}

static int do_nothing(papitrace_region region)
{
    (void)region;
    return PAPITRACE_OK;
}

NAMED_CALL(region_begin, enter_region)
NAMED_CALL(region_end, papitrace_region_leave)
NAMED_CALL(region_end_overlapping, papitrace_region_leave_overlapping)
NAMED_CALL(scope_end, leave_scope)
NAMED_CALL(region_init, do_nothing)

#define PLAIN_CALL(function)                                                                       \
    static PyObject *function(PyObject *module, PyObject *unused)                                  \
    {                                                                                              \
        (void)module, (void)unused;                                                                \
        int status = papitrace_##function();                                                       \
        return status >= 0 ? PyBool_FromLong(status) : outcome(status, NULL);                      \
    }

PLAIN_CALL(init)
PLAIN_CALL(finalize)
PLAIN_CALL(is_initialized)
PLAIN_CALL(is_finalized)
PLAIN_CALL(recording_enable)
PLAIN_CALL(recording_disable)
PLAIN_CALL(recording_enabled)
PLAIN_CALL(attach_mpi)

/* Each takes a name and a text, which may go unused, and then one value. */
#define TEXT_CALL(function, type, format, call)                                                    \
    static PyObject *function(PyObject *module, PyObject *arguments)                               \
    {                                                                                              \
        (void)module;                                                                              \
        PyObject *first = NULL;                                                                    \
        PyObject *second = NULL;                                                                   \
        type value = 0;                                                                            \
        if (!PyArg_ParseTuple(arguments, "O&|O&" format, encoded, &first, encoded, &second,        \
                              &value))                                                             \
            return NULL;                                                                           \
        const char *name = PyBytes_AS_STRING(first);                                               \
        const char *text = second ? PyBytes_AS_STRING(second) : NULL;                              \
        int status = call;                                                                         \
        (void)text;                                                                                \
        Py_DECREF(first);                                                                          \
        Py_XDECREF(second);                                                                        \
        return outcome(status, PyTuple_GET_ITEM(arguments, 0));                                    \
    }

TEXT_CALL(region_sample, int, "i", papitrace_region_sample(name))
TEXT_CALL(rewind_begin, int, "i", papitrace_rewind_begin(name))
TEXT_CALL(rewind_end, int, "p", papitrace_rewind_end(name, value))
TEXT_CALL(metric_int, long long, "L", papitrace_metric_int(name, text, value))
TEXT_CALL(metric_double, double, "d", papitrace_metric_double(name, text, value))
TEXT_CALL(parameter_int, long long, "L", papitrace_parameter_int(name, value))
TEXT_CALL(parameter_string, int, "i", papitrace_parameter_string(name, text))
TEXT_CALL(set, int, "i", papitrace_set(name, text))
TEXT_CALL(join_family, int, "p", (papitrace_join_family(name, value), PAPITRACE_OK))

#define METHOD(function, kind)                                                                     \
    {                                                                                              \
#function, function, kind, NULL                                                            \
    }

static PyMethodDef methods[] = {
    {"region_begin", region_begin, METH_O, "Begins the named region on this thread."},
    {"region_end", region_end, METH_O, "Ends the named region; raises Error if it is not open."},
    {"region_init", region_init, METH_O, "Defines a region at the caller's file and line."},
    METHOD(region_end_overlapping, METH_O),
    METHOD(scope_end, METH_O),
    METHOD(define, METH_VARARGS),
    METHOD(init, METH_NOARGS),
    METHOD(finalize, METH_NOARGS),
    METHOD(is_initialized, METH_NOARGS),
    METHOD(is_finalized, METH_NOARGS),
    METHOD(recording_enable, METH_NOARGS),
    METHOD(recording_disable, METH_NOARGS),
    METHOD(recording_enabled, METH_NOARGS),
    METHOD(attach_mpi, METH_NOARGS),
    METHOD(region_sample, METH_VARARGS),
    METHOD(rewind_begin, METH_VARARGS),
    METHOD(rewind_end, METH_VARARGS),
    METHOD(metric_int, METH_VARARGS),
    METHOD(metric_double, METH_VARARGS),
    METHOD(parameter_int, METH_VARARGS),
    METHOD(parameter_string, METH_VARARGS),
    METHOD(set, METH_VARARGS),
    METHOD(join_family, METH_VARARGS),
    {0},
};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void)
{
    static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "papitrace._native",
                                            .m_size = -1, .m_methods = methods};
    PyObject *module = PyModule_Create(&definition);
    handles = PyDict_New();
    error_type = PyErr_NewExceptionWithDoc("papitrace.Error", "A call that papitrace refused.",
                                           PyExc_RuntimeError, NULL);
    if (module && handles && error_type &&
        PyObject_SetAttrString(module, "Error", error_type) == 0 &&
        PyModule_AddFunctions(module, profiler_methods) == 0)
        return module;
    Py_XDECREF(module);
    return NULL;
}
