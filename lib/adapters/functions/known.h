/* What is known about each instrumented function that has been called, by its address. It fits
 * one word, so a hook reads it without a lock. */
#ifndef PAPITRACE_ADAPTERS_FUNCTIONS_KNOWN_H
#define PAPITRACE_ADAPTERS_FUNCTIONS_KNOWN_H

#include "base/address_map.h"

enum {
    ENTRY_OFFSET_MAX = (1 << 12) - 1,
    TOP_SLOT_MAX = (1 << 13) - 1
};

/* The compiler also calls the hooks for a function that it has inlined. `entry` tells a real call
 * from those: it is where in the function's own code the enter hook returns to. */
union known_function {
    uint64_t bits; /* 0 for a function that is not known yet */
    struct {
        uint64_t region : 21; /* 0 if it has none */
        uint64_t is_known : 1;
        uint64_t size : 12;     /* up to ENTRY_OFFSET_MAX, or 0 if unknown */
        uint64_t entry : 12;    /* 0 until a real call has been seen */
        uint64_t top_slot : 13; /* words from the stack pointer to its frame's top one */
    };
};

/* What a hook can see. */
struct hook_call {
    uintptr_t function;
    uintptr_t caller; /* the return address of the frame that it runs in */
    uintptr_t site;   /* the hook's own return address */
    uintptr_t stack;  /* the stack pointer there */
};

extern HIDDEN struct address_map known_functions;

static ALWAYS_INLINE union known_function known_function_at(uintptr_t address)
{
    return (union known_function){address_map_get(&known_functions, address)};
}

static ALWAYS_INLINE bool is_real_call(union known_function known, const struct hook_call *call)
{
    return call->site - call->function == known.entry;
}

static ALWAYS_INLINE bool has_more_to_learn(union known_function known,
                                            const struct hook_call *call)
{
    return !known.is_known || (!known.entry && call->site - call->function < known.size);
}

/* A frame's top word is its return address, except on AArch64, where GCC saves that at the bottom.
 * There the top comes from the prologue, and needs no check. */
#ifdef __aarch64__
#define FRAMES_START_WITH_RETURN_ADDRESS false
#else
#define FRAMES_START_WITH_RETURN_ADDRESS true
#endif

__attribute__((no_sanitize_address, no_sanitize_thread)) static inline bool
is_top_of_frame(uintptr_t slot, uintptr_t return_address)
{
    return !FRAMES_START_WITH_RETURN_ADDRESS || *(const uintptr_t *)slot == return_address;
}

/* Defines the function's region, and measures its frame. */
union known_function known_function_learn(struct hook_call call);

#endif
