/* What mpiexec, srun and their like say about this process. It is read from the environment, so it
 * is known before MPI starts, and in programs that never start it. */
#ifndef PAPITRACE_JOB_LAUNCH_H
#define PAPITRACE_JOB_LAUNCH_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

struct launch {
    bool several; /* a launcher started this process as one of several */
    uint32_t rank;
    const char *rank_variable;
};

struct launch launch_of_process(void);

/* The launcher's process on this host, or 0. */
long launch_launcher_pid(void);

/* When the launcher on this host started, which all its processes agree on; else now. */
time_t launch_time(void);

/* A number that the processes of one launch share: on every host if the launcher names its
 * launches, and otherwise on this one. */
uint64_t launch_key(void);
bool launch_key_spans_hosts(void);

#endif
