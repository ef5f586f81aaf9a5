/* The hooks that -finstrument-functions calls.
 *
 * A longjmp skips the exit hooks, and under Clang so does an exception. So each open call remembers
 * its position on the stack, and is ended as soon as a hook runs at or above that. */
#include "base/guard.h"
#include "base/notice.h"
#include "base/stacks.h"
#include "functions/known.h"
#include "record/record.h"
#include "record/throttle.h"

#include <errno.h>

struct open_call {
    struct hook_call hook;
    uintptr_t position; /* of its frame's top if that is known, else lower */
    uint64_t entered;
    uint32_t region;
    bool is_throttled;
};

static ALWAYS_INLINE struct open_call *innermost(const struct recorder *recorder)
{
    return (struct open_call *)(recorder->calls.data + recorder->calls.size) - 1;
}

/* A call is listed before its region begins and until that has ended, so a jump out of a signal
 * handler never leaves a region that nothing would end. */
static ALWAYS_INLINE void push_call(struct buffer *calls)
{
    atomic_signal_fence(memory_order_seq_cst);
    calls->size += sizeof(struct open_call);
    atomic_signal_fence(memory_order_seq_cst);
}

static ALWAYS_INLINE void pop_call(struct buffer *calls)
{
    atomic_signal_fence(memory_order_seq_cst);
    calls->size -= sizeof(struct open_call);
}

/* The first entry lies above every stack, and is never ended. */
static NOINLINE bool make_room(struct buffer *calls)
{
    int saved_errno = errno;
    if (calls->size == 0)
        buffer_append(calls, &(struct open_call){.position = UINTPTR_MAX},
                      sizeof(struct open_call));
    bool grown = BUFFER_PUSH(calls, struct open_call);
    calls->size -= grown ? sizeof(struct open_call) : 0;
    errno = saved_errno;
    return grown;
}

static ALWAYS_INLINE void leave_region(struct recorder *recorder, const struct open_call *call)
{
    if (call->is_throttled)
        return;
    if (unlikely(*recorder->top != call->region)) {
        record_leave_held(recorder, call->region);
        return;
    }
    record_write_leave(recorder, call->region);
    struct usage *usage = throttle_usage(recorder, call->region);
    if (usage)
        throttle_note_visit(usage, recorder->stream.last_tick - call->entered);
}

static ALWAYS_INLINE void end_innermost(struct recorder *recorder)
{
    leave_region(recorder, innermost(recorder));
    pop_call(&recorder->calls);
}

static NOINLINE void end_down_to(struct recorder *recorder, const struct open_call *survivor)
{
    while (innermost(recorder) > survivor)
        end_innermost(recorder);
}

/* Ends the calls that a new one at `position` shows to be over, and returns its final position. */
static NOINLINE uintptr_t settle(struct recorder *recorder, struct hook_call hook,
                                 uintptr_t position, bool is_real)
{
    const struct open_call *top = innermost(recorder);
    const struct open_call *parent = top;
    while (parent->position < position + is_real)
        parent--;

    /* What was inlined into the frame that a jump came back to has most likely been left too. */
    while (parent < top && parent->position != UINTPTR_MAX &&
           parent->position == parent[-1].position)
        parent--;

    /* Otherwise only meeting the same site again shows that an inlined call has been left. */
    for (const struct open_call *call = parent;
         !is_real && call->hook.caller == hook.caller && call->position == parent->position;
         call--) {
        if (call->hook.site == hook.site && call->hook.stack == hook.stack) {
            parent = call - 1;
            break;
        }
    }
    if (parent < top && stack_is_for_signals())
        return top->position - 1;
    end_down_to(recorder, parent);
    bool is_inlined =
        !is_real && parent->hook.caller == hook.caller && parent->hook.function != hook.function;
    return is_inlined ? parent->position : position;
}

static ALWAYS_INLINE void begin_call(struct recorder *recorder, struct hook_call hook,
                                     union known_function known)
{
    struct buffer *calls = &recorder->calls;
    struct usage *usage = throttle_usage(recorder, known.region);
    if (unlikely(!usage) ||
        (unlikely(calls->capacity - calls->size < sizeof(struct open_call)) && !make_room(calls))) {
        notice_once("some calls of functions are not recorded, because memory has run out");
        return;
    }

    if (unlikely(throttle_is_due(usage)))
        throttle_judge(usage, known.region);

    /* A frame that is aligned at run time has its return address in varying places. */
    uintptr_t slot = hook.stack + known.top_slot * sizeof(uintptr_t);
    bool is_real = is_real_call(known, &hook);
    uintptr_t position = is_real && is_top_of_frame(slot, hook.caller) ? slot : hook.stack;
    if (unlikely(!is_real || position >= innermost(recorder)->position))
        position = settle(recorder, hook, position, is_real);

    struct open_call *call = innermost(recorder) + 1;
    *call = (struct open_call){hook, position, 0, known.region, usage->throttled};
    push_call(calls);
    if (usage->throttled)
        throttle_count(recorder, usage, known.region);
    else
        record_enter_held(recorder, known.region);
    call->entered = recorder->stream.last_tick;
}

static ALWAYS_INLINE bool is_left_out(union known_function known)
{
    return known.is_known && region_states[known.region] != REGION_RECORDED;
}

/* The library's own work may call the program's functions, such as its malloc. */
static ALWAYS_INLINE bool is_ready(uintptr_t stack)
{
    return likely(recorder_is_current()) ||
           (session.state <= SESSION_RUNNING && !guard_active() && recorder_refresh(stack) == 0);
}

static NOINLINE void enter(uintptr_t function, uintptr_t caller, uintptr_t site, uintptr_t stack,
                           union known_function known)
{
    struct hook_call hook = {function, caller, site, stack};
    size_t frame_words = is_real_call(known, &hook) ? known.top_slot + 1U : 0;
    if (!is_ready(stack + frame_words * sizeof(uintptr_t)))
        return;
    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    if (unlikely(has_more_to_learn(known, &hook)) && !guard_active())
        known = known_function_learn(hook);
    if (likely(region_states[known.region] == REGION_RECORDED))
        begin_call(recorder, hook, known);
    recorder_release(recorder);
}

/* Of a recursive function's open calls, those beneath the stack pointer were jumped out of. */
static NOINLINE void end_call_further_out(struct recorder *recorder, uintptr_t function,
                                          uintptr_t stack)
{
    const struct open_call *found = NULL;
    for (const struct open_call *call = innermost(recorder); call->position != UINTPTR_MAX;
         call--) {
        if (call->hook.function == function && (!found || call->position >= stack))
            found = call;
        if (found && call->position >= stack)
            break;
    }
    if (found)
        end_down_to(recorder, found - 1);
}

static NOINLINE void leave(uintptr_t function, uintptr_t stack)
{
    if (!is_ready(MAX_OF(stack, CALLER_STACK)) || unlikely(this_recorder->calls.size == 0))
        return;
    struct recorder *recorder = this_recorder;
    recorder_hold(recorder);
    const struct open_call *call = innermost(recorder);
    if (likely(call->hook.function == function && call->position >= stack))
        end_innermost(recorder);
    else
        end_call_further_out(recorder, function, stack);
    recorder_release(recorder);
}

/* The usual cases of `enter` and `leave`. They call no function, and so save few registers. */
static ALWAYS_INLINE bool enter_quickly(struct recorder *recorder, struct hook_call hook,
                                        union known_function known)
{
    struct buffer *calls = &recorder->calls;
    uintptr_t slot = hook.stack + known.top_slot * sizeof(uintptr_t);
    const struct usage *usage = throttle_known_usage(recorder, known.region);
    if (unlikely(!is_real_call(known, &hook) || !usage || usage->throttled ||
                 throttle_is_due(usage) ||
                 calls->capacity - calls->size < sizeof(struct open_call) ||
                 slot >= innermost(recorder)->position || !is_top_of_frame(slot, hook.caller)))
        return false;
    struct open_call *call = innermost(recorder) + 1;
    call->hook = hook;
    call->position = slot;
    call->region = known.region;
    call->is_throttled = false;
    push_call(calls);
    if (unlikely(!record_try_short_enter(recorder, known.region))) {
        pop_call(calls);
        return false;
    }
    call->entered = recorder->stream.last_tick;
    return true;
}

static ALWAYS_INLINE bool leave_quickly(struct recorder *recorder, uintptr_t stack)
{
    const struct open_call *call = innermost(recorder);
    struct usage *usage = throttle_known_usage(recorder, call->region);
    if (unlikely(call->position < stack))
        return false;
    if (!call->is_throttled) {
        if (unlikely(!usage) || !record_try_short_leave(recorder, call->region))
            return false;
        throttle_note_visit(usage, recorder->stream.last_tick - call->entered);
    }
    pop_call(&recorder->calls);
    return true;
}

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*)
EXPORTED void __cyg_profile_func_enter(void *function, void *caller)
{
    union known_function known = known_function_at((uintptr_t)function);
    if (is_left_out(known))
        return;
    struct hook_call hook = {(uintptr_t)function, (uintptr_t)caller,
                             (uintptr_t)__builtin_return_address(0), CALLER_STACK};
    struct recorder *recorder = this_recorder;
    bool done = false;
    if (likely(recorder->gate == session_epoch())) {
        recorder_hold(recorder);
        done = enter_quickly(recorder, hook, known);
        recorder_release(recorder);
    }
    if (unlikely(!done))
        enter(hook.function, hook.caller, hook.site, hook.stack, known);
}

/* As a tail call it runs once the function's frame is gone, so the stack pointer says nothing. */
EXPORTED void __cyg_profile_func_exit(void *function, void *caller)
{
    uintptr_t stack = __builtin_return_address(0) == caller ? 0 : CALLER_STACK;
    struct recorder *recorder = this_recorder;
    bool done = false;
    if (likely(recorder->gate == session_epoch() && recorder->calls.size > 0)) {
        recorder_hold(recorder);
        done = innermost(recorder)->hook.function == (uintptr_t)function &&
               leave_quickly(recorder, stack);
        recorder_release(recorder);
    }
    if (!done && !is_left_out(known_function_at((uintptr_t)function)))
        leave((uintptr_t)function, stack);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*)
