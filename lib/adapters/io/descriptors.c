#include "adapters/io/descriptors.h"

#include "adapters/io/handles.h"
#include "adapters/io/runs.h"
#include "base/text.h"
#include "host/copies.h"
#include "host/stacks.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    FIRST_VISITS = 16
};

struct descriptor descriptors[DESCRIPTORS_MAX];
_Atomic uint64_t ticks_per_millisecond;

/* The child of a vfork shares the table but not the descriptors, so it must change nothing. This is
 * 0 until the library has started. */
static _Atomic pid_t owner;
static bool steps_aside;
static _Atomic unsigned highest_known;

static void set_state(int fd, uint32_t state)
{
    for (unsigned highest = highest_known; highest < (unsigned)fd;)
        if (atomic_compare_exchange_weak(&highest_known, &highest, (unsigned)fd))
            break;
    descriptors[fd].longest_item = 0;
    descriptors[fd].visits_left = FIRST_VISITS;
    descriptors[fd].state = state;
}

static void forget(unsigned first, unsigned last)
{
    for (unsigned fd = first; fd <= MIN_OF(last, highest_known); fd++)
        if (descriptors[fd].state != DESCRIPTOR_UNKNOWN)
            descriptors[fd].state = DESCRIPTOR_UNKNOWN;
}

void descriptors_forget(unsigned first, unsigned last)
{
    bool may_be_known = first < last || descriptor_state((int)first) != DESCRIPTOR_UNKNOWN;
    if (may_be_known && getpid() == owner)
        forget(first, last);
}

unsigned open_flags_of(int flags)
{
    return ((flags & O_ACCMODE) != O_WRONLY ? OPEN_READ : 0U) |
           ((flags & O_ACCMODE) != O_RDONLY ? OPEN_WRITE : 0U) |
           (flags & O_CREAT ? OPEN_CREATE : 0U) | (flags & O_EXCL ? OPEN_EXCLUSIVE : 0U) |
           (flags & O_TRUNC ? OPEN_TRUNCATE : 0U) | (flags & O_APPEND ? OPEN_APPEND : 0U);
}

/* 0 for a bad descriptor. fstat would make a parallel file system ask its servers for the size. */
static unsigned type_of(int fd)
{
#if defined(STATX_TYPE) && defined(SYS_statx)
    struct statx brief = {0};
    if (syscall(SYS_statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE, &brief) == 0)
        return brief.stx_mode;
#endif
    struct stat full;
    return fstat(fd, &full) == 0 ? full.st_mode : 0;
}

/* /proc/self has no descriptors once the main thread has ended, and old kernels lack the other. */
static bool find_path(int fd, char path[PATH_MAX])
{
    static const char *const folders[] = {"thread-self", "self"};
    static const char *const not_on_disk[] = {"/proc/", "/sys/", "/dev/", "/memfd:"};
    ssize_t length = -1;
    for (size_t i = 0; i < COUNT_OF(folders) && length < 0; i++) {
        char link[64];
        text_format(link, sizeof link, "/proc/%s/fd/%d", folders[i], fd);
        length = readlink(link, path, PATH_MAX - 1);
    }
    if (length < 0)
        return text_format(path, PATH_MAX, OTHER_FILES);
    path[length] = '\0';
    for (size_t i = 0; i < COUNT_OF(not_on_disk); i++)
        if (strncmp(path, not_on_disk[i], strlen(not_on_disk[i])) == 0)
            return false;
    return path[0] == '/';
}

struct examination {
    int fd;
    enum call_id call;
    bool may_log;
    bool is_file;
};

static void examine(void *opaque)
{
    struct examination *task = opaque;
    const struct call_traits *call = &call_traits[task->call];
    char path[PATH_MAX];
    unsigned type = type_of(task->fd);
    task->is_file = S_ISREG(type) && find_path(task->fd, path);
    if (type && !task->is_file)
        set_state(task->fd, DESCRIPTOR_IGNORED);
    if (!task->is_file || !task->may_log)
        return;
    struct handle_description handle = {path, task->fd, call->interface, 0};
    if (call->action != ACTION_OPEN)
        handle.unseen_flags = open_flags_of(fcntl(task->fd, F_GETFL));
    ticks_per_millisecond = MAX_OF(adapter_ticks_per_microsecond(), UINT64_C(1)) * 1000;
    set_state(task->fd, DESCRIPTOR_IS_FILE + handle_define(handle));
}

static bool is_file(int fd, enum call_id call, bool may_log)
{
    struct examination task = {fd, call, may_log, false};
    stack_call_guarded(NO_LOCK, examine, &task);
    return task.is_file;
}

static bool ready_thread(enum call_id call)
{
    struct track *track = !adapter_is_unsafe_to_start() && call_region(call) ? track_hold() : NULL;
    if (!track)
        return false;
    bool can_write = track_can_write(track);
    track_release(track);
    return can_write;
}

/* Only a regular file may begin a trace, or give a thread its place in one. Beginning a trace
 * empties the table, so the state is looked at last. */
static uint32_t prepare(int fd, enum call_id call)
{
    if (steps_aside || !adapter_may_record_unasked()) {
        if (steps_aside || !adapter_awaits_first_event())
            set_state(fd, DESCRIPTOR_IGNORED);
        return DESCRIPTOR_IGNORED;
    }
    bool is_new = descriptor_state(fd) == DESCRIPTOR_UNKNOWN;
    if (!adapter_is_ready() && ((is_new && !is_file(fd, call, false)) || !ready_thread(call)))
        return DESCRIPTOR_IGNORED;
    if (descriptor_state(fd) == DESCRIPTOR_UNKNOWN)
        is_file(fd, call, true);
    return MAX_OF(descriptor_state(fd), (uint32_t)DESCRIPTOR_IGNORED);
}

uint32_t descriptor_prepare(int fd, enum call_id call)
{
    return owner && call_may_be_wanted(call) && getpid() == owner ? prepare(fd, call)
                                                                  : DESCRIPTOR_IGNORED;
}

/* What MPI or the library opens stays theirs, even if they use it outside their calls. */
uint32_t descriptor_adopt(int fd, enum call_id call)
{
    if ((unsigned)fd >= DESCRIPTORS_MAX || getpid() != owner)
        return DESCRIPTOR_IGNORED;
    bool is_programs = !guard_active() && !adapter_is_inside(PARADIGM_MPI);
    set_state(fd, is_programs ? DESCRIPTOR_UNKNOWN : DESCRIPTOR_IGNORED);
    return call_may_be_wanted(call) ? prepare(fd, call) : DESCRIPTOR_IGNORED;
}

static void begin_trace(void)
{
    forget(0, DESCRIPTORS_MAX);
    handles_forget();
}

static void end_thread(bool is_exiting)
{
    (void)is_exiting;
    run_end();
}

static void take_ownership(void)
{
    owner = getpid();
}

/* A program that holds the static library writes its own trace, which this module cannot reach. */
__attribute__((constructor)) static void start(void)
{
    static struct adapter adapter = {
        .on_start = begin_trace, .on_fork = begin_trace, .on_thread_end = end_thread};
    adapter_register(&adapter);
    steps_aside = copy_in_program() != NULL;
    pthread_atfork(NULL, NULL, take_ownership);
    take_ownership();
}
