/* Where in the program a construct is, and the regions that are named after that. Each address
 * is looked up once, and later calls take no lock. */
#ifndef PAPITRACE_ADAPTERS_OPENMP_PLACES_H
#define PAPITRACE_ADAPTERS_OPENMP_PLACES_H

#include <stdint.h>

enum construct {
    CONSTRUCT_NONE,
    CONSTRUCT_FORK, /* has no region */
    CONSTRUCT_PARALLEL,
    CONSTRUCT_TEAMS,
    CONSTRUCT_TASK,
    CONSTRUCT_UNTIED_TASK,
    CONSTRUCT_LOOP,
    CONSTRUCT_SECTIONS,
    CONSTRUCT_SINGLE,
    CONSTRUCT_WORKSHARE,
    CONSTRUCT_DISTRIBUTE,
    CONSTRUCT_TASKLOOP,
    CONSTRUCT_MASKED,
    CONSTRUCT_BARRIER,
    CONSTRUCT_IMPLICIT_BARRIER,
    CONSTRUCT_TASKWAIT,
    CONSTRUCT_TASKGROUP,
    CONSTRUCT_CRITICAL,
    CONSTRUCT_CRITICAL_BLOCK,
    CONSTRUCT_ORDERED,
    CONSTRUCT_ORDERED_BLOCK,
    CONSTRUCT_ATOMIC,
    CONSTRUCT_LOCK,
    CONSTRUCT_TEST_LOCK,
    CONSTRUCT_NEST_LOCK,
    CONSTRUCT_TEST_NEST_LOCK,
    CONSTRUCT_COUNT
};

/* Aligned to 8 bytes, and never freed. */
struct place;

/* Any address in the runtime's own code, which tells nothing about the program. */
void places_note_runtime(uintptr_t address);

/* The place of the call that returns to `address`. Where the runtime does not know that, it is
 * `enclosing`. Both may be NULL, and so may the result. */
struct place *place_of(const void *address, struct place *enclosing);

/* 0 if it cannot be defined. */
uint32_t place_region(struct place *place, enum construct construct);

#endif
