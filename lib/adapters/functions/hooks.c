/* The hooks that -finstrument-functions calls.
 *
 * A longjmp skips the exit hooks, and under Clang so does an exception. So each open call remembers
 * its position on the stack, and is ended as soon as a hook runs at or above that. */
#include "adapters/functions/counting_cost.h"
#include "adapters/functions/known.h"
#include "adapters/functions/throttle.h"
#include "host/guard.h"
#include "host/stacks.h"
#include "job/notice.h"
#include "record/adapter.h"

#include <errno.h>

struct open_call {
    struct hook_call hook;
    uintptr_t position; /* of its frame's top if that is known, else lower */
    uint64_t entered;
    uint32_t region;
    bool is_throttled;
};

static THREAD_LOCAL struct buffer open_calls = {.paged = true};

static void on_thread_end(bool is_exiting)
{
    buffer_release(&usage_by_region);
    if (is_exiting)
        buffer_release(&open_calls);
}

__attribute__((constructor(101))) static void register_adapter(void)
{
    static struct adapter adapter = {.on_thread_end = on_thread_end};
    adapter_register(&adapter);
}

static ALWAYS_INLINE struct open_call *innermost(void)
{
    return (struct open_call *)(open_calls.data + open_calls.size) - 1;
}

static ALWAYS_INLINE bool has_room(void)
{
    return open_calls.capacity - open_calls.size >= sizeof(struct open_call);
}

/* A call is listed before its region begins and until that has ended, so a jump out of a signal
 * handler never leaves a region that nothing would end. */
static ALWAYS_INLINE void push_call(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    open_calls.size += sizeof(struct open_call);
    atomic_signal_fence(memory_order_seq_cst);
}

static ALWAYS_INLINE void pop_call(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    open_calls.size -= sizeof(struct open_call);
}

/* The first entry lies above every stack, and is never ended. */
static NOINLINE bool make_room(void)
{
    int saved_errno = errno;
    if (open_calls.size == 0)
        buffer_append(&open_calls, &(struct open_call){.position = UINTPTR_MAX},
                      sizeof(struct open_call));
    bool grown = BUFFER_PUSH(&open_calls, struct open_call);
    open_calls.size -= grown ? sizeof(struct open_call) : 0;
    errno = saved_errno;
    return grown;
}

static ALWAYS_INLINE void leave_region(struct track *track, const struct open_call *call)
{
    if (call->is_throttled || !track_leave(track, call->region))
        return;
    struct usage *usage = throttle_usage(call->region);
    if (usage)
        throttle_note_visit(track, usage, call->entered);
}

static ALWAYS_INLINE void end_innermost(struct track *track)
{
    leave_region(track, innermost());
    pop_call();
}

static NOINLINE void end_down_to(struct track *track, const struct open_call *survivor)
{
    while (innermost() > survivor)
        end_innermost(track);
}

/* Ends the calls that a new one at `position` shows to be over, and returns its final position. */
static NOINLINE uintptr_t settle(struct track *track, struct hook_call hook, uintptr_t position,
                                 bool is_real)
{
    const struct open_call *top = innermost();
    const struct open_call *parent = top;
    while (parent->position < position + is_real)
        parent--;

    /* A longjmp returns to a real frame, and the calls that were inlined into that frame share its
     * position. The jump has most likely left those too. */
    while (parent < top && parent->position != UINTPTR_MAX &&
           parent->position == parent[-1].position)
        parent--;

    /* An inlined call has no frame of its own to tell by. But if its hook runs again at the same
     * site and depth, the earlier call must be over. */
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
    end_down_to(track, parent);
    bool is_inlined =
        !is_real && parent->hook.caller == hook.caller && parent->hook.function != hook.function;
    return is_inlined ? parent->position : position;
}

static NOINLINE bool has_open_call(uint32_t region)
{
    for (const struct open_call *call = innermost(); call->position != UINTPTR_MAX; call--)
        if (call->region == region)
            return true;
    return false;
}

static ALWAYS_INLINE void begin_call(struct track *track, struct hook_call hook,
                                     union known_function known)
{
    struct usage *usage = throttle_usage(known.region);
    if (unlikely(!usage) || (unlikely(!has_room()) && !make_room())) {
        notice_once("some calls of functions are not recorded, because memory has run out");
        return;
    }

    if (unlikely(throttle_is_due(usage)))
        throttle_judge(usage, known.region);

    /* A frame that is aligned at run time has its return address in varying places. */
    uintptr_t slot = hook.stack + known.top_slot * sizeof(uintptr_t);
    bool is_real = is_real_call(known, &hook);
    uintptr_t position = is_real && is_top_of_frame(slot, hook.caller) ? slot : hook.stack;
    if (unlikely(!is_real || position >= innermost()->position))
        position = settle(track, hook, position, is_real);

    /* A throttled call is listed only while its end could be taken for that of an earlier one. */
    bool is_throttled = usage->treatment != CALLS_ARE_RECORDED;
    if (unlikely(is_throttled)) {
        throttle_count(track, usage, known.region);
        usage->treatment = has_open_call(known.region) ? CALLS_ARE_FOLLOWED : CALLS_ARE_COUNTED;
        if (usage->treatment == CALLS_ARE_COUNTED)
            return;
    }
    struct open_call *call = innermost() + 1;
    *call = (struct open_call){hook, position, 0, known.region, is_throttled};
    push_call();
    if (!is_throttled)
        track_enter(track, known.region);
    call->entered = throttle_tick(track);
}

static ALWAYS_INLINE bool is_left_out(union known_function known)
{
    return known.is_known && !adapter_region_is_recorded(known.region);
}

static ALWAYS_INLINE bool is_only_counted(union known_function known)
{
    const struct usage *usage = throttle_known_usage(known.region);
    return usage && usage->treatment == CALLS_ARE_COUNTED;
}

static NOINLINE void enter(uintptr_t function, uintptr_t caller, uintptr_t site, uintptr_t stack,
                           union known_function known)
{
    struct hook_call hook = {function, caller, site, stack};
    size_t frame_words = is_real_call(known, &hook) ? known.top_slot + 1U : 0;
    struct track *track = track_hold_for_hook(stack + frame_words * sizeof(uintptr_t));
    if (!track)
        return;
    if (unlikely(has_more_to_learn(known, &hook)) && !guard_active())
        known = known_function_learn(hook);
    if (likely(adapter_region_is_recorded(known.region)))
        begin_call(track, hook, known);
    bool can_measure = is_only_counted(known);
    uint32_t thread = track_thread(track);
    track_release(track);
    if (can_measure)
        counting_cost_measure_once(function, thread);
}

/* Of a recursive function's open calls, those beneath the stack pointer were jumped out of. */
static NOINLINE void end_call_further_out(struct track *track, uintptr_t function, uintptr_t stack)
{
    const struct open_call *found = NULL;
    for (const struct open_call *call = innermost(); call->position != UINTPTR_MAX; call--) {
        if (call->hook.function == function && (!found || call->position >= stack))
            found = call;
        if (found && call->position >= stack)
            break;
    }
    if (found)
        end_down_to(track, found - 1);
}

static NOINLINE void leave(uintptr_t function, uintptr_t stack)
{
    struct track *track =
        open_calls.size > 0 ? track_hold_for_hook(MAX_OF(stack, CALLER_STACK)) : NULL;
    if (!track)
        return;
    const struct open_call *call = innermost();
    if (likely(call->hook.function == function && call->position >= stack))
        end_innermost(track);
    else
        end_call_further_out(track, function, stack);
    track_release(track);
}

/* The usual cases of `enter` and `leave`. They call no function, and so save few registers. */
static ALWAYS_INLINE bool enter_quickly(struct track *track, struct hook_call hook,
                                        union known_function known)
{
    uintptr_t slot = hook.stack + known.top_slot * sizeof(uintptr_t);
    const struct usage *usage = throttle_known_usage(known.region);
    if (unlikely(!usage))
        return false;
    if (usage->treatment == CALLS_ARE_COUNTED)
        return track_add_to_count(track, usage->count_end);
    if (unlikely(!is_real_call(known, &hook) || usage->treatment != CALLS_ARE_RECORDED ||
                 throttle_is_due(usage) || !has_room() || slot >= innermost()->position ||
                 !is_top_of_frame(slot, hook.caller)))
        return false;
    struct open_call *call = innermost() + 1;
    call->hook = hook;
    call->position = slot;
    call->region = known.region;
    call->is_throttled = false;
    push_call();
    if (unlikely(!track_try_enter(track, known.region))) {
        pop_call();
        return false;
    }
    call->entered = throttle_tick(track);
    return true;
}

static ALWAYS_INLINE bool leave_quickly(struct track *track, uintptr_t stack)
{
    const struct open_call *call = innermost();
    struct usage *usage = throttle_known_usage(call->region);
    if (unlikely(call->position < stack))
        return false;
    if (!call->is_throttled) {
        if (unlikely(!usage) || !track_try_leave(track, call->region))
            return false;
        throttle_note_visit(track, usage, call->entered);
    }
    pop_call();
    return true;
}

static ALWAYS_INLINE bool is_never_listed(union known_function known)
{
    return is_left_out(known) || is_only_counted(known);
}

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*)
EXPORTED void __cyg_profile_func_enter(void *function, void *caller)
{
    union known_function known = known_function_at((uintptr_t)function);
    if (is_left_out(known))
        return;
    struct hook_call hook = {(uintptr_t)function, (uintptr_t)caller,
                             (uintptr_t)__builtin_return_address(0), CALLER_STACK};
    struct track *track = track_try_hold();
    bool done = false;
    if (likely(track)) {
        done = enter_quickly(track, hook, known);
        track_release(track);
    }
    if (unlikely(!done))
        enter(hook.function, hook.caller, hook.site, hook.stack, known);
}

/* As a tail call it runs once the function's frame is gone, so the stack pointer says nothing. */
EXPORTED void __cyg_profile_func_exit(void *function, void *caller)
{
    uintptr_t stack = __builtin_return_address(0) == caller ? 0 : CALLER_STACK;
    struct track *track = likely(open_calls.size > 0) ? track_try_hold() : NULL;
    bool done = false;
    if (likely(track)) {
        done = innermost()->hook.function == (uintptr_t)function
                   ? leave_quickly(track, stack)
                   : is_never_listed(known_function_at((uintptr_t)function));
        track_release(track);
    }
    if (!done && !is_left_out(known_function_at((uintptr_t)function)))
        leave((uintptr_t)function, stack);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*)
