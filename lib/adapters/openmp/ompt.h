/* The part of OpenMP's tool interface that is used here. The standard fixes these numbers, so no
 * runtime's header is needed to build; GCC has none. */
#ifndef PAPITRACE_ADAPTERS_OPENMP_OMPT_H
#define PAPITRACE_ADAPTERS_OPENMP_OMPT_H

#include <stdint.h>

union ompt_data {
    uint64_t value;
    void *pointer;
};

enum ompt_event {
    OMPT_THREAD_BEGIN = 1,
    OMPT_THREAD_END = 2,
    OMPT_PARALLEL_BEGIN = 3,
    OMPT_PARALLEL_END = 4,
    OMPT_TASK_CREATE = 5,
    OMPT_TASK_SCHEDULE = 6,
    OMPT_IMPLICIT_TASK = 7,
    OMPT_SYNC_REGION_WAIT = 16,
    OMPT_MUTEX_RELEASED = 17,
    OMPT_WORK = 20,
    OMPT_MASKED = 21,
    OMPT_MUTEX_ACQUIRE = 26,
    OMPT_MUTEX_ACQUIRED = 27
};

enum ompt_endpoint {
    OMPT_BEGIN = 1,
    OMPT_END = 2
};

enum ompt_sync {
    OMPT_SYNC_BARRIER = 1,
    OMPT_SYNC_IMPLICIT_BARRIER = 2,
    OMPT_SYNC_EXPLICIT_BARRIER = 3,
    OMPT_SYNC_RUNTIME_BARRIER = 4,
    OMPT_SYNC_TASKWAIT = 5,
    OMPT_SYNC_TASKGROUP = 6,
    OMPT_SYNC_WORKSHARE_BARRIER = 8,
    OMPT_SYNC_PARALLEL_BARRIER = 9,
    OMPT_SYNC_TEAMS_BARRIER = 10
};

enum ompt_work {
    OMPT_WORK_LOOP = 1,
    OMPT_WORK_SECTIONS = 2,
    OMPT_WORK_SINGLE_EXECUTOR = 3,
    OMPT_WORK_WORKSHARE = 5,
    OMPT_WORK_DISTRIBUTE = 6,
    OMPT_WORK_TASKLOOP = 7,
    OMPT_WORK_STATIC_LOOP = 10,
    OMPT_WORK_DYNAMIC_LOOP = 11,
    OMPT_WORK_GUIDED_LOOP = 12,
    OMPT_WORK_OTHER_LOOP = 13
};

enum ompt_mutex {
    OMPT_MUTEX_LOCK = 1,
    OMPT_MUTEX_TEST_LOCK = 2,
    OMPT_MUTEX_NEST_LOCK = 3,
    OMPT_MUTEX_TEST_NEST_LOCK = 4,
    OMPT_MUTEX_CRITICAL = 5,
    OMPT_MUTEX_ATOMIC = 6,
    OMPT_MUTEX_ORDERED = 7
};

enum ompt_task_status {
    OMPT_TASK_COMPLETE = 1,
    OMPT_TASK_YIELD = 2,
    OMPT_TASK_CANCEL = 3,
    OMPT_TASK_DETACH = 4,
    OMPT_TASK_SWITCH = 7
};

enum ompt_flag {
    OMPT_INITIAL_TASK = 0x1,
    OMPT_EXPLICIT_TASK = 0x4,
    OMPT_UNTIED_TASK = 0x10000000,
    OMPT_LEAGUE = 0x40000000
};

typedef void ompt_function(void);
typedef ompt_function *ompt_lookup(const char *name);
typedef int ompt_set_callback(enum ompt_event event, ompt_function *callback);

struct ompt_tool {
    int (*initialize)(ompt_lookup *lookup, int initial_device, union ompt_data *tool_data);
    void (*finalize)(union ompt_data *tool_data);
    union ompt_data tool_data;
};

struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime);

#endif
