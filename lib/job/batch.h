/* What Slurm, PBS, LSF, Flux and Grid Engine say about this job, in the words that their users
 * see. A name is never more than one part of a path. */
#ifndef PAPITRACE_JOB_BATCH_H
#define PAPITRACE_JOB_BATCH_H

#include <stdbool.h>
#include <stdint.h>

struct batch_job {
    char name[96];    /* as in "6", or "6_1" for a task of an array; "" outside a job */
    uint32_t attempt; /* counts from 1, and rises when Slurm requeues the job */
    bool has_step;    /* srun has started this process */
    uint32_t step;
};

struct batch_job batch_job_of_process(void);

#endif
