#include "job/launch.h"

#include "base/environment.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"
#include "job/batch.h"

#include <string.h>
#include <unistd.h>

/* The innermost launcher comes first: mpirun often runs inside a Slurm job. A launcher's size is
 * NULL when it exports none. Slurm's is the step's, as a batch script has a rank too. */
static const struct {
    const char *rank, *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {"PALS_RANKID", NULL},
    {"PMIX_RANK", NULL},
};

/* Without a step's size, only srun's other marks tell a task from its batch script. */
static bool is_slurm_task(uint32_t rank, uint32_t *size)
{
    return (rank > 0 || !environment_get("SLURM_JOB_NAME") || environment_get("SLURM_STEP_ID")) &&
           environment_number("SLURM_NTASKS", size);
}

struct launch launch_of_process(void)
{
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        uint32_t rank = 0;
        uint32_t size = 2;
        if (!environment_number(launchers[i].rank, &rank))
            continue;
        if (launchers[i].size && !environment_number(launchers[i].size, &size) &&
            !(text_starts_with_nocase(launchers[i].rank, "SLURM") && is_slurm_task(rank, &size)))
            size = rank + 1;
        return (struct launch){
            .several = size > 1, .rank = rank, .rank_variable = launchers[i].rank};
    }
    return (struct launch){0};
}

static bool started_with_variable(long pid, const char *name)
{
    char path[PATH_MAX];
    char assignment[64] = "";
    struct buffer environment = {.paged = true};

    /* With a zero byte before both, only a whole name matches. */
    text_format(assignment + 1, sizeof assignment - 1, "%s=", name);
    buffer_extend(&environment, 1);
    bool found = path_format(path, "/proc/%ld/environ", pid) && file_read_all(path, &environment) &&
                 memmem(environment.data, environment.size, assignment, strlen(name) + 2);
    buffer_release(&environment);
    return found;
}

/* That is the nearest ancestor that has no rank, which skips any wrapper script. */
long launch_launcher_pid(void)
{
    struct launch launch = launch_of_process();
    long launcher = launch.rank_variable ? getppid() : 0;
    while (launcher > 1 && started_with_variable(launcher, launch.rank_variable))
        launcher = process_status_field(launcher, STATUS_PARENT);
    return launcher;
}

static const char *name_of_launch(void)
{
    return environment_get("FLUX_JOB_ID") ? environment_get("FLUX_JOB_ID")
                                          : environment_get("PMIX_NAMESPACE");
}

bool launch_key_spans_hosts(void)
{
    return name_of_launch() || batch_job_of_process().has_step;
}

uint64_t launch_key(void)
{
    struct batch_job job = batch_job_of_process();
    if (name_of_launch())
        return hash_mix(hash_text(name_of_launch()), job.attempt);
    if (job.has_step)
        return hash_mix(hash_mix(hash_text(job.name), job.step), job.attempt);
    long launcher = launch_of_process().several ? launch_launcher_pid() : 0;
    long started = process_status_field(launcher, STATUS_START_TIME);
    return hash_mix(hash_mix(0, (uint64_t)launcher), (uint64_t)(started ? started : launch_time()));
}

time_t launch_time(void)
{
    long launcher = launch_of_process().several ? launch_launcher_pid() : 0;
    long started = launcher > 1 ? process_status_field(launcher, STATUS_START_TIME) : 0;

    struct timespec now;
    struct timespec uptime;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    if (started == 0)
        return now.tv_sec;
    time_t booted = now.tv_sec - uptime.tv_sec - (now.tv_nsec < uptime.tv_nsec);
    return booted + started / sysconf(_SC_CLK_TCK);
}
