#include "record/sampling.h"

#include "base/environment.h"
#include "base/text.h"
#include "counters/perf_descriptor.h"
#include "host/descriptors.h"
#include "host/stacks.h"
#include "job/followed.h"
#include "job/launch.h"
#include "job/notice.h"
#include "job/settings.h"
#include "record/regions.h"
#include "sampler/sampler.h"

static struct sampler_client client;
static int refusal_at_load;

static bool is_mpi_region(uint32_t region)
{
    return region_state(region) != REGION_UNDEFINED &&
           regions_by_id[region]->paradigm == PARADIGM_MPI;
}

static uint64_t hertz_of(uint64_t rate)
{
    if (rate != SETTING_AUTOMATIC)
        return rate;
    return followed_is_under_run() ? SETTING_USUAL_RATE : 0;
}

static int start(uint64_t hertz)
{
    client.hertz = hertz;
    client.is_mpi_region = is_mpi_region;
    return sampler_start(&client);
}

static void start_at_load(void *unused)
{
    (void)unused;
    uint64_t hertz = hertz_of(setting_in_environment(SETTING_SAMPLE));
    if (hertz == 0 || !setting_in_environment(SETTING_ENABLE))
        return;
    descriptors_grow_table();
    sampler_load_unwinder();
    refusal_at_load = start(hertz);
}

void sampling_begin_at_load(void (*ask_for_journal)(void))
{
    client.ask_for_journal = ask_for_journal;
    if (followed_is_this_process() &&
        (followed_is_under_run() || environment_get(setting_definitions[SETTING_SAMPLE].name)))
        stack_call_guarded(NO_LOCK, start_at_load, NULL);
}

static void explain(int error, void (*tell)(const char *format, ...) PRINTF_LIKE(1))
{
    char reason[REASON_MAX];
    if (error == ENOEXEC)
        text_format(reason, sizeof reason, "stacks are unwound only on x86-64 and 64-bit Arm");
    else if (error == ENOMEM)
        text_format(reason, sizeof reason,
                    "no memory can be locked for samples. Raise ulimit -l, or ask for a larger "
                    "kernel.perf_event_mlock_kb");
    else if (error == EACCES || error == EPERM || error == ENOSYS)
        perf_explain_refusal(error, NULL, reason);
    else
        text_format(reason, sizeof reason, "the kernel refuses an event or a thread for it (%s)",
                    text_of_error(error));
    tell("functions are not sampled: %s. PAPITRACE_SAMPLE=off stops this message", reason);
}

void sampling_follow_settings(void)
{
    if (!setting_number(SETTING_ENABLE) || hertz_of(setting_number(SETTING_SAMPLE)) == 0)
        sampler_stop();
    sampler_set_paused(false);
}

void sampling_join_journal(void)
{
    uint64_t rate = setting_number(SETTING_SAMPLE);
    int error = hertz_of(rate) ? start(hertz_of(rate)) : 0;
    if (error)
        explain(error, rate == SETTING_AUTOMATIC ? remark : notice);
    sampler_join_journal(setting_number(SETTING_SYNC_INTERVAL), setting_number(SETTING_CONTEXTS));
}

static void explain_at_exit(void *unused)
{
    (void)unused;
    if (launch_of_process().rank == 0 && !setting_in_environment(SETTING_QUIET))
        explain(refusal_at_load, say);
}

void sampling_explain_silence(void)
{
    if (refusal_at_load && followed_is_this_process())
        stack_call_guarded(NO_LOCK, explain_at_exit, NULL);
}
