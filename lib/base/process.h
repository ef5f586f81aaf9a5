/* Who this process is, and what its launcher says about it. */
#ifndef PAPITRACE_BASE_PROCESS_H
#define PAPITRACE_BASE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct launch {
    bool several; /* a launcher started this process as one of several */
    uint32_t rank;
    const char *rank_variable;
};

struct launch process_launch(void);

/* When the launcher on this host started, which all its processes agree on; else now. */
time_t process_launch_time(void);

/* A number that the processes of one launch share. */
uint64_t process_launch_key(void);

/* The batch system's job id, or NULL. */
const char *process_batch_job(void);

const char *process_host(void);
const char *process_program(void);

/* Tells a process from any other that has had its pid, on any host; 0 if it is not running here. */
uint64_t process_identity(long pid);

/* A number that no other process picks. */
uint64_t process_unique_number(void);

/* True for the read-only data of the program itself, which is never changed or unloaded. */
bool process_is_constant(const void *address);

#endif
