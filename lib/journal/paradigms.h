/* The paradigms that a region can belong to, and all that depends on which one it is. A new
 * paradigm is a new row here. Its number is OTF2's, so that the archive can pass it through. */
#ifndef PAPITRACE_JOURNAL_PARADIGMS_H
#define PAPITRACE_JOURNAL_PARADIGMS_H

#include <stdbool.h>
#include <stdint.h>

struct paradigm_traits {
    bool is_programs_own; /* filter files apply only to these, so that "EXCLUDE *" keeps the rest */
    bool is_known_by_name; /* its regions are the same whatever their file and line */
    bool is_unasked;       /* its regions do not show that the program is meant to be traced */
    bool groups_processes; /* the members of its groups are ranks, and otherwise threads */

    /* What the archive calls the paradigm and its unnamed objects. Each may be NULL. */
    const char *title, *comm_template, *window_template;
};

#define PARADIGMS(X)                                                                               \
    X(USER, 1, .is_programs_own = true, .is_known_by_name = true)                                  \
    X(FUNCTION, 2, .is_programs_own = true)                                                        \
    X(OPENMP, 3, .title = "OpenMP", .comm_template = "Thread team ${id}")                          \
    X(MPI, 4, .groups_processes = true, .title = "MPI", .comm_template = "Comm ${id}",             \
      .window_template = "Win ${id}")                                                              \
    X(IO, 22, .is_unasked = true)

#define PARADIGM_NUMBER(name, number, ...) PARADIGM_##name = (number),
enum paradigm {
    PARADIGMS(PARADIGM_NUMBER) PARADIGM_LIMIT
};

/* A paradigm that this version does not know has no traits. */
static inline const struct paradigm_traits *paradigm_traits(uint64_t paradigm)
{
#define PARADIGM_ROW(name, number, ...) [number] = {__VA_ARGS__},
    static const struct paradigm_traits table[PARADIGM_LIMIT] = {PARADIGMS(PARADIGM_ROW)};
    return &table[paradigm < PARADIGM_LIMIT ? paradigm : 0];
}

#endif
