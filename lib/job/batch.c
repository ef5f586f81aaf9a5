#include "job/batch.h"

#include "base/environment.h"
#include "base/files.h"
#include "base/text.h"

#include <string.h>

/* Slurm numbers the batch script and an interactive shell as steps from here on. */
#define FIRST_SPECIAL_STEP UINT32_C(0xfffffff0)

/* PBS puts a task's index into the id itself. The others call a job outside any array task 0, or
 * "undefined". */
static const struct {
    const char *job, *task;
    uint32_t first_task;
} systems[] = {
    {"SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID", 0},
    {"SLURM_JOB_ID", NULL, 0},
    {"SLURM_JOBID", NULL, 0},
    {"PBS_JOBID", NULL, 0},
    {"LSB_JOBID", "LSB_JOBINDEX", 1},
    {"FLUX_JOB_ID", NULL, 0},
    {"JOB_ID", "SGE_TASK_ID", 1},
};

struct batch_job batch_job_of_process(void)
{
    struct batch_job job = {.attempt = 1};
    for (size_t i = 0; i < COUNT_OF(systems) && !job.name[0]; i++) {
        const char *id = environment_get(systems[i].job);
        uint32_t task;
        text_format(job.name, sizeof job.name, "%.80s", id ? id : "");
        if (job.name[0] && environment_number(systems[i].task, &task) &&
            task >= systems[i].first_task)
            text_append(job.name, sizeof job.name, "_%u", task);
    }
    for (char *slash; (slash = strchr(job.name, '/'));)
        *slash = '_';
    uint32_t restarts;
    job.attempt += environment_number("SLURM_RESTART_COUNT", &restarts) ? restarts : 0;

    /* Open MPI's and Flux's own daemons may be a step, which is not the program's. */
    job.has_step = !environment_get("OMPI_COMM_WORLD_RANK") && !environment_get("FLUX_JOB_ID") &&
                   environment_number("SLURM_STEP_ID", &job.step) && job.step < FIRST_SPECIAL_STEP;
    return job;
}
