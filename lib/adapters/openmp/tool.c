/* Signs up with an OpenMP runtime that has the tool interface. */
#include "adapters/openmp/locks.h"
#include "adapters/openmp/runtimes.h"
#include "adapters/openmp/teams.h"
#include "adapters/openmp/work.h"
#include "host/copies.h"

#include <errno.h>
#include <stdlib.h>

static void on_thread_begin(int kind, union ompt_data *thread)
{
    (void)kind;
    int saved_errno = errno;
    thread->pointer = this_openmp_thread = calloc(1, sizeof *this_openmp_thread);
    errno = saved_errno;
}

/* At exit this may be called for one thread on another. */
static void on_thread_end(union ompt_data *data)
{
    struct openmp_thread *thread = this_openmp_thread;
    if (!thread || thread != data->pointer)
        return;
    frames_end_through(thread, BUFFER_ITEMS(&thread->frames, struct frame), 0);
    this_openmp_thread = NULL;
    buffer_release(&thread->frames);
    free(thread);
}

static int initialize(ompt_lookup *lookup, int initial_device, union ompt_data *tool_data)
{
    (void)initial_device, (void)tool_data;
    static ompt_function *const callbacks[] = {
        [OMPT_THREAD_BEGIN] = (ompt_function *)on_thread_begin,
        [OMPT_THREAD_END] = (ompt_function *)on_thread_end,
        [OMPT_PARALLEL_BEGIN] = (ompt_function *)on_parallel_begin,
        [OMPT_PARALLEL_END] = (ompt_function *)on_parallel_end,
        [OMPT_IMPLICIT_TASK] = (ompt_function *)on_implicit_task,
        [OMPT_WORK] = (ompt_function *)on_work,
        [OMPT_MASKED] = (ompt_function *)on_masked,
        [OMPT_SYNC_REGION_WAIT] = (ompt_function *)on_wait,
        [OMPT_TASK_CREATE] = (ompt_function *)on_task_create,
        [OMPT_TASK_SCHEDULE] = (ompt_function *)on_task_schedule,
        [OMPT_MUTEX_ACQUIRE] = (ompt_function *)on_mutex_acquire,
        [OMPT_MUTEX_ACQUIRED] = (ompt_function *)on_mutex_acquired,
        [OMPT_MUTEX_RELEASED] = (ompt_function *)on_mutex_released};
    ompt_set_callback *set_callback = (ompt_set_callback *)lookup("ompt_set_callback");
    places_note_runtime((uintptr_t)set_callback);
    for (size_t event = 0; set_callback && event < COUNT_OF(callbacks); event++)
        if (callbacks[event])
            set_callback((enum ompt_event)event, callbacks[event]);
    return set_callback != NULL;
}

static void finalize(union ompt_data *tool_data)
{
    (void)tool_data;
}

HIDDEN __attribute__((used)) struct ompt_tool *openmp_own_tool(void);
COPY_ANNOUNCE(openmp_own_tool);

struct ompt_tool *openmp_own_tool(void)
{
    static struct ompt_tool tool = {initialize, finalize, {0}};
    return runtimes_other_tool() ? NULL : &tool;
}

EXPORTED struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    __typeof__(openmp_own_tool) *of_program = (__typeof__(of_program))copy_in_program();
    return of_program ? of_program() : openmp_own_tool();
}
