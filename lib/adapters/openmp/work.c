#include "adapters/openmp/work.h"

#include "adapters/openmp/teams.h"
#include "record/adapter.h"

#define WORKSHARING_KINDS                                                                          \
    (SET_OF(CONSTRUCT_LOOP) | SET_OF(CONSTRUCT_SECTIONS) | SET_OF(CONSTRUCT_SINGLE) |              \
     SET_OF(CONSTRUCT_WORKSHARE))
#define BARRIER_KINDS (SET_OF(CONSTRUCT_BARRIER) | SET_OF(CONSTRUCT_IMPLICIT_BARRIER))

/* An explicit task's data is its place, with these marks. An implicit task's is 0. */
enum {
    TASK_IS_EXPLICIT = 1,
    TASK_IS_UNTIED = 2,
    TASK_HAS_STARTED = 4,
    TASK_MARKS = 7
};

static const uint8_t work_constructs[] = {[OMPT_WORK_LOOP] = CONSTRUCT_LOOP,
                                          [OMPT_WORK_STATIC_LOOP] = CONSTRUCT_LOOP,
                                          [OMPT_WORK_DYNAMIC_LOOP] = CONSTRUCT_LOOP,
                                          [OMPT_WORK_GUIDED_LOOP] = CONSTRUCT_LOOP,
                                          [OMPT_WORK_OTHER_LOOP] = CONSTRUCT_LOOP,
                                          [OMPT_WORK_SECTIONS] = CONSTRUCT_SECTIONS,
                                          [OMPT_WORK_SINGLE_EXECUTOR] = CONSTRUCT_SINGLE,
                                          [OMPT_WORK_WORKSHARE] = CONSTRUCT_WORKSHARE,
                                          [OMPT_WORK_DISTRIBUTE] = CONSTRUCT_DISTRIBUTE,
                                          [OMPT_WORK_TASKLOOP] = CONSTRUCT_TASKLOOP};

/* All of GCC's barriers but a parallel region's last count as the runtime's. */
static const uint8_t wait_constructs[] = {[OMPT_SYNC_BARRIER] = CONSTRUCT_BARRIER,
                                          [OMPT_SYNC_EXPLICIT_BARRIER] = CONSTRUCT_BARRIER,
                                          [OMPT_SYNC_RUNTIME_BARRIER] = CONSTRUCT_BARRIER,
                                          [OMPT_SYNC_IMPLICIT_BARRIER] = CONSTRUCT_IMPLICIT_BARRIER,
                                          [OMPT_SYNC_WORKSHARE_BARRIER] =
                                              CONSTRUCT_IMPLICIT_BARRIER,
                                          [OMPT_SYNC_PARALLEL_BARRIER] = CONSTRUCT_IMPLICIT_BARRIER,
                                          [OMPT_SYNC_TEAMS_BARRIER] = CONSTRUCT_IMPLICIT_BARRIER,
                                          [OMPT_SYNC_TASKWAIT] = CONSTRUCT_TASKWAIT,
                                          [OMPT_SYNC_TASKGROUP] = CONSTRUCT_TASKGROUP};

/* GCC's single and a cancelled loop give no end. No barrier or worksharing can be inside them. */
static void end_worksharing(struct openmp_thread *thread)
{
    frames_end_in_task(thread, WORKSHARING_KINDS);
}

static void follow_work(enum construct construct, enum ompt_endpoint endpoint, const void *address)
{
    struct openmp_thread *thread = endpoint == OMPT_BEGIN ? frames_thread() : this_openmp_thread;
    if (!thread)
        return;
    if (endpoint != OMPT_BEGIN) {
        /* GCC's sections begin as a loop, and some runtimes end them as sections. */
        frames_end_in_task(thread, SET_OF(construct) & WORKSHARING_KINDS ? WORKSHARING_KINDS
                                                                         : SET_OF(construct));
        return;
    }
    if (construct != CONSTRUCT_TASKLOOP)
        end_worksharing(thread);
    struct place *place = frames_place(thread, address);
    struct frame *member = frames_find(thread, TEAM_KINDS, 0);
    if (member && (SET_OF(construct) & WORKSHARING_KINDS))
        member->last_work = place;
    if (construct != CONSTRUCT_NONE)
        frames_begin(thread, construct, place);
}

void on_work(enum ompt_work kind, enum ompt_endpoint endpoint, union ompt_data *parallel,
             union ompt_data *task, uint64_t count, const void *address)
{
    (void)parallel, (void)task, (void)count;
    follow_work(kind < COUNT_OF(work_constructs) ? work_constructs[kind] : CONSTRUCT_NONE, endpoint,
                address);
}

void on_masked(enum ompt_endpoint endpoint, union ompt_data *parallel, union ompt_data *task,
               const void *address)
{
    (void)parallel, (void)task;
    follow_work(CONSTRUCT_MASKED, endpoint, address);
}

static void begin_wait(struct openmp_thread *thread, enum construct construct, const void *address)
{
    if (SET_OF(construct) & BARRIER_KINDS)
        end_worksharing(thread);

    /* The barrier that ends one of GCC's loops comes without an address. */
    const struct frame *member = frames_find(thread, TEAM_KINDS, 0);
    if (!address && construct == CONSTRUCT_BARRIER && member && member->last_work)
        frames_begin(thread, CONSTRUCT_IMPLICIT_BARRIER, member->last_work);
    else
        frames_begin(thread, construct, frames_place(thread, address));
}

void on_wait(enum ompt_sync kind, enum ompt_endpoint endpoint, union ompt_data *parallel,
             union ompt_data *task, const void *address)
{
    (void)parallel, (void)task;
    enum construct construct =
        kind < COUNT_OF(wait_constructs) ? wait_constructs[kind] : CONSTRUCT_NONE;
    struct openmp_thread *thread = endpoint == OMPT_BEGIN ? frames_thread() : this_openmp_thread;
    if (!thread || construct == CONSTRUCT_NONE)
        return;
    if (endpoint == OMPT_BEGIN)
        begin_wait(thread, construct, address);
    else if (SET_OF(construct) & BARRIER_KINDS)
        frames_end_through(thread, frames_find(thread, BARRIER_KINDS, TEAM_KINDS),
                           team_ended_at(frames_find(thread, TEAM_KINDS, 0)));
    else
        frames_end_through(thread, frames_find(thread, SET_OF(construct), TEAM_KINDS), 0);
}

void on_task_create(union ompt_data *creator, const void *creator_frame, union ompt_data *task,
                    int flags, int has_dependences, const void *address)
{
    (void)creator, (void)creator_frame, (void)has_dependences;
    struct openmp_thread *thread = flags & OMPT_EXPLICIT_TASK ? frames_thread() : NULL;
    task->value = !thread ? 0
                          : (uintptr_t)frames_place(thread, address) | TASK_IS_EXPLICIT |
                                (flags & OMPT_UNTIED_TASK ? TASK_IS_UNTIED : 0U);
}

/* The frame of a task that is running on this thread, or NULL. `above` is set to the outermost task
 * that runs inside it. */
static const struct frame *find_task(const struct openmp_thread *thread,
                                     const union ompt_data *task, const struct frame **above)
{
    const struct frame *frames = BUFFER_ITEMS(&thread->frames, struct frame);
    *above = NULL;
    for (size_t i = BUFFER_COUNT(&thread->frames, struct frame);
         i-- > 0 && !(SET_OF(frames[i].construct) & TEAM_KINDS);) {
        if (!(SET_OF(frames[i].construct) & TASK_KINDS))
            continue;
        if (frames[i].identity == task)
            return &frames[i];
        *above = &frames[i];
    }
    return NULL;
}

static void write_resumption(uint32_t region)
{
    struct track *track = adapter_region_is_recorded(region) ? track_hold() : NULL;
    if (!track)
        return;
    if (track_can_write(track))
        TRACK_WRITE(track, RECORD_RESUMPTION, 0, resumption, .region = region);
    track_release(track);
}

/* An untied task runs in parts, perhaps on several threads. Only the first counts as a call. */
static void begin_task(struct openmp_thread *thread, union ompt_data *task)
{
    struct place *place = (struct place *)(uintptr_t)(task->value & ~(uint64_t)TASK_MARKS);
    struct frame *frame = frames_push(
        thread, task->value & TASK_IS_UNTIED ? CONSTRUCT_UNTIED_TASK : CONSTRUCT_TASK, place);
    if (!frame)
        return;
    frame->identity = task;
    if (task->value & TASK_HAS_STARTED)
        write_resumption(place_region(place, frame->construct));
    task->value |= TASK_HAS_STARTED;
    frame_enter_region(frame);
}

/* A switch either starts a task inside the running one, or returns to one further out. */
void on_task_schedule(union ompt_data *prior, enum ompt_task_status status, union ompt_data *next)
{
    struct openmp_thread *thread = this_openmp_thread;
    bool switches = status == OMPT_TASK_SWITCH || status == OMPT_TASK_YIELD;
    if (!thread || !prior ||
        !(switches || status == OMPT_TASK_COMPLETE || status == OMPT_TASK_CANCEL ||
          status == OMPT_TASK_DETACH))
        return;

    /* The part of an untied task that does not complete it may have ended without a word. */
    const struct frame *above = NULL;
    const struct frame *running = find_task(thread, prior, &above);
    if (running || prior->value == 0)
        frames_end_through(thread, above, 0);

    bool starts = switches && next && next->value != 0 &&
                  (!(next->value & TASK_HAS_STARTED) || !find_task(thread, next, &above));
    if (!starts)
        frames_end_through(thread, running, 0);
    else if (frames_thread())
        begin_task(thread, next);
}
