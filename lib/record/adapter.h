/* All that an adapter may use of the recorder. An adapter turns another interface's calls into
 * events, and includes no other header of record/ or journal/.
 *
 * It defines regions and enters and leaves them. For other events it holds the thread's track
 * and writes the records of journal/records.def, whose objects it defines with JOURNAL_LOG. With
 * adapter_register, it hears of start, fork, thread end and finish.
 *
 * Every function keeps errno and works in any phase of the session. While nothing is recorded,
 * they do nothing. The inline ones take no lock and allocate nothing. */
#ifndef PAPITRACE_RECORD_ADAPTER_H
#define PAPITRACE_RECORD_ADAPTER_H

#include "journal/log.h"
#include "journal/members.h"
#include "record/polls.h"
#include "record/record.h"
#include "record/registry.h"

/* ---- Regions ---- */

/* Returns its id, which lasts as long as the process, or 0 after a notice. */
uint32_t adapter_define_region(const struct region_description *description);
const char *adapter_region_name(uint32_t region);

/* A twin of the region, for its calls from one place. The archive has it as the region itself, with
 * that place as an attribute. */
uint32_t adapter_define_site(uint32_t region, struct code_address site);

/* False for region 0, and for one that a filter leaves out. */
static ALWAYS_INLINE bool adapter_region_is_recorded(uint32_t region)
{
    return region_states[region] == REGION_RECORDED;
}

/* If these return true, the region must be left again. */
static ALWAYS_INLINE bool adapter_enter(uint32_t region)
{
    return record_enter(region) == 0;
}

/* The region begins at an earlier tick, but with the counters of now. */
static inline bool adapter_enter_at(uint32_t region, uint64_t tick)
{
    return record_enter_since(region, tick) == 0;
}

/* Also ends the regions that were begun inside it. */
static inline void adapter_leave(uint32_t region)
{
    record_leave_slow(region);
}

static ALWAYS_INLINE void adapter_count_failed_poll(uint32_t region)
{
    polls_count(region);
}

/* Notes one thing that this thread waits for in a recorded region, in case it never returns. */
static ALWAYS_INLINE void adapter_await(struct awaited awaited)
{
    if (likely(this_recorder->gate == epoch_now() && stream_is_open(&this_recorder->stream)))
        stream_note_awaited(&this_recorder->stream, awaited);
}

/* Counts those that come after the first AWAITED_MAX. */
static inline void adapter_await_unlisted(uint32_t count)
{
    if (this_recorder->gate == epoch_now() && stream_is_open(&this_recorder->stream))
        this_recorder->stream.window.header->awaited_count += count;
}

/* Like adapter_await for a poll, which may have said so before. */
static inline void adapter_await_again(struct awaited awaited)
{
    if (stream_is_open(&this_recorder->stream) && recorder_is_current() &&
        !stream_has_noted(&this_recorder->stream, awaited))
        adapter_await(awaited);
}

/* True if this thread's calls are followed, whether or not recording is switched on. */
static ALWAYS_INLINE bool adapter_is_following(void)
{
    return recorder_ready() == 0;
}

/* True if this thread can write a record at once, with no work that would move its time on. */
static ALWAYS_INLINE bool adapter_is_ready(void)
{
    return this_recorder->gate == epoch_now() && !stream_needs_pause(&this_recorder->stream);
}

/* True if this thread knows that recording is off. Like the one above, it starts no trace. */
static ALWAYS_INLINE bool adapter_is_switched_off(void)
{
    return this_recorder->gate == epoch_now() + GATE_MUTED;
}

/* True if this thread's innermost region is of that paradigm, even if a filter leaves it out. */
bool adapter_is_inside(enum paradigm paradigm);

/* Where this thread's next record goes. */
static ALWAYS_INLINE uint64_t adapter_stream_offset(void)
{
    return stream_offset(&this_recorder->stream);
}

/* ---- The track: this thread's events, held against signal handlers ---- */

struct track;

static ALWAYS_INLINE struct recorder *recorder_of(const struct track *track)
{
    return (struct recorder *)(uintptr_t)track;
}

/* Each returns NULL if nothing can be recorded now. Otherwise track_release must follow. */
static ALWAYS_INLINE struct track *track_hold(void)
{
    int status;
    return (struct track *)recorder_acquire(&status);
}

/* This one calls no function, and declines unless recording is on and up to date. */
static ALWAYS_INLINE struct track *track_try_hold(void)
{
    struct recorder *recorder = this_recorder;
    if (unlikely(recorder->gate != epoch_now()))
        return NULL;
    recorder_hold(recorder);
    if (!recorder)
        __builtin_unreachable();
    return (struct track *)recorder;
}

bool track_prepare_for_hook(uintptr_t stack);

/* This one is for hooks in code that the library itself may call, such as an instrumented malloc.
 * It does not count such a call as lost. `stack` is the top of the hooked function's frame. */
static ALWAYS_INLINE struct track *track_hold_for_hook(uintptr_t stack)
{
    if (unlikely(!recorder_is_current()) && !track_prepare_for_hook(stack))
        return NULL;
    recorder_hold(this_recorder);
    return (struct track *)this_recorder;
}

static ALWAYS_INLINE void track_release(struct track *track)
{
    recorder_release(recorder_of(track));
}

/* The thread's number in its process, once track_can_write has returned true. */
static inline uint32_t track_thread(const struct track *track)
{
    return recorder_of(track)->stream.thread;
}

/* The time of the last record. */
static ALWAYS_INLINE uint64_t track_last_tick(const struct track *track)
{
    return recorder_of(track)->stream.last_tick;
}

/* A name that the program gives wins over this one. */
void track_name_thread(struct track *track, const char *name);

static ALWAYS_INLINE void track_enter(struct track *track, uint32_t region)
{
    record_enter_held(recorder_of(track), region);
}

/* The same at an earlier tick. If it returns true, the region must be left again. */
static inline bool track_enter_at(struct track *track, uint32_t region, uint64_t tick)
{
    return record_enter_held_since(recorder_of(track), region, tick);
}

/* Ends the region if it is open. Those begun inside it stay open. True if it was the innermost. */
static ALWAYS_INLINE bool track_leave(struct track *track, uint32_t region)
{
    bool is_innermost = *recorder_of(track)->top == region;
    if (likely(is_innermost))
        record_write_leave(recorder_of(track), region);
    else
        record_leave_held(recorder_of(track), region);
    return is_innermost;
}

/* The same at an earlier tick, with the counters as they were last read. */
static inline void track_leave_at(struct track *track, uint32_t region, uint64_t tick)
{
    record_leave_backdated(recorder_of(track), region, tick);
}

/* These call no function. If they return false they have done nothing. */
static ALWAYS_INLINE bool track_try_enter(struct track *track, uint32_t region)
{
    return record_try_short_enter(recorder_of(track), region);
}

static ALWAYS_INLINE bool track_try_leave(struct track *track, uint32_t region)
{
    return record_try_short_leave(recorder_of(track), region);
}

/* A region whose events are known only at its end is left in steps. The first notes the time and
 * the counters and holds the track, unless the region is not the innermost recorded one. The events
 * come next. The last step leaves the region as of that time, and releases the track. */
struct track *track_begin_leave(uint32_t region);

static ALWAYS_INLINE uint64_t track_leave_tick(const struct track *track)
{
    return recorder_of(track)->stamp;
}

static ALWAYS_INLINE void track_end_leave(struct track *track, uint32_t region)
{
    struct recorder *recorder = recorder_of(track);
    if (likely(!recorder->stopped))
        record_write_leave_at(recorder, region, recorder->stamp);
    else
        recorder->top--;
    recorder_release(recorder);
}

/* ---- Other records ---- */

/* True if recording is on and there is room. Ask before a record that begins something. */
static inline bool track_can_write(struct track *track)
{
    return recorder_can_write(recorder_of(track));
}

/* As in TRACK_WRITE(track, RECORD_FORK, clock_tick(), fork, .threads = 4), where `fork` is the
 * kind's layout. A tick of 0 gives the record the time of the one before it. */
#define TRACK_WRITE(track, ...) RECORDER_WRITE(recorder_of(track), __VA_ARGS__)

static inline void track_set_flag(struct track *track, enum thread_flag flag)
{
    stream_set_flag(&recorder_of(track)->stream, flag);
}

/* Adds one to the COUNT that ends at this stream offset. False if that has been spilled, or
 * recording is off. Offsets become void at on_thread_end, and 0 stands for none. */
static ALWAYS_INLINE bool track_add_to_count(struct track *track, uint64_t end)
{
    struct stream *stream = &recorder_of(track)->stream;
    if (unlikely(recorder_is_muted(recorder_of(track)) || end == 0 ||
                 !stream_holds(stream, end - sizeof(uint64_t))))
        return false;
    stream_increment((uint8_t *)(uintptr_t)(end - sizeof(uint64_t) - stream->cursor_to_offset));
    return true;
}

/* Adds to the COUNT that begins this many bytes before the stream's end, in the present block. */
static ALWAYS_INLINE void track_add_in_place(struct track *track, size_t distance, uint64_t amount)
{
    stream_add(recorder_of(track)->stream.cursor - distance, amount);
}

/* ---- The process ---- */

/* An id for ENTRY_FILE_HANDLE or ENTRY_DESCRIPTOR, which share theirs. */
uint32_t adapter_new_file_handle(void);

/* Notes in the archive that some events are missing. True the first time in a trace. */
bool adapter_note_incomplete(enum incomplete_flag flag);

uint64_t adapter_ticks_per_microsecond(void);
bool adapter_trace_has_started(void);
bool adapter_is_in_forked_child(void);

/* For what every program does, such as file I/O. True if this process is recording anyway, or is
 * the one that is traced without a call of its own. It makes a system call. */
bool adapter_may_record_unasked(void);

/* True while the process's next event would change that answer. */
bool adapter_awaits_first_event(void);

/* True if a first event would have to load libraries or use malloc inside a signal handler. */
bool adapter_is_unsafe_to_start(void);

/* For news that every process of a job has, before they can talk to each other. The first function
 * starts the session, and picks the one process that is to give the notice. The second prints the
 * notices that were held for MPI_Init. */
bool adapter_speaks_for_job(void);
void adapter_release_notices(void);

/* Ends the program if PAPITRACE_STRICT is on and a notice has reported a problem. */
void adapter_enforce_strict(void);

/* An adapter that can connect the processes of a job makes them write one trace together. The first
 * two are collective, and joining returns false on every member if there will be no trace. The
 * third is for a member that is about to end without the others. */
struct crew;
bool adapter_join_crew(const struct crew *crew);
void adapter_finish_with_crew(const struct crew *crew);
void adapter_abandon_crew(const char *cause);

/* The inline functions above need the recorder's insides, which adapters must not come to use. */
#ifndef IMPLEMENTS_ADAPTER_INTERFACE
#pragma GCC poison recorder this_recorder recorder_acquire recorder_of
#pragma GCC poison regions_by_id region_states epoch_page
#endif

#endif
