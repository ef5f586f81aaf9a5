/* What the ids in a process's records stand for. One that the log lacks gets a stand-in. */
#ifndef PAPITRACE_REPLAY_LOOKUP_H
#define PAPITRACE_REPLAY_LOOKUP_H

#include "replay/process_log.h"

#define NO_RANK UINT32_MAX

struct region_facts {
    uint64_t paradigm, role;
    const char *name;
};

struct counter_facts {
    const char *name;
    uint64_t flags;
};

struct comm_facts {
    bool is_known;
    uint64_t key;
    struct cursor members; /* runs of world ranks; none if the process is its only member */
    const char *name;
    uint64_t name_priority;
};

struct region_facts lookup_region(const struct process_log *log, uint64_t id);
struct counter_facts lookup_counter(const struct process_log *log, uint64_t id);
struct comm_facts lookup_comm(const struct process_log *log, uint64_t id);

/* An RMA window's key, with the members of its communicator. */
struct comm_facts lookup_window(const struct process_log *log, uint64_t id);

/* The path of the file behind a handle. */
const char *lookup_path(const struct process_log *log, uint64_t handle);

uint64_t comm_size(const struct comm_facts *comm);

/* The world rank of a member, or NO_RANK. */
uint32_t comm_world_rank(const struct comm_facts *comm, uint64_t member, uint32_t own_rank);

#endif
