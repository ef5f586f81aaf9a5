#include "record/facts.h"

#include "base/hash.h"
#include "base/machine.h"
#include "base/text.h"
#include "host/program_notes.h"
#include "job/batch.h"
#include "journal/log.h"

static void log_fact(uint32_t thread, const char *name, const char *value)
{
    if (value[0])
        JOURNAL_LOG(ENTRY_FACT, log_number(thread), log_text(name), log_text(value));
}

void facts_log_process(void)
{
    char text[160] = "";
    struct batch_job job = batch_job_of_process();
    text_append(text, sizeof text, "%s", job.name);
    if (job.name[0] && job.has_step)
        text_append(text, sizeof text, ".%u", job.step);
    if (job.name[0] && job.attempt > 1)
        text_append(text, sizeof text, " attempt %u", job.attempt);
    log_fact(0, FACT_JOB, text);

    machine_cpu_model(text, sizeof text);
    log_fact(0, FACT_CPU, text);

    struct cursor id = program_note("GNU", NT_GNU_BUILD_ID);
    text[0] = '\0';
    while (cursor_left(&id) > 0)
        text_append(text, sizeof text, "%02x", *id.next++);
    log_fact(0, FACT_BUILD_ID, text);
}

void facts_log_binding(uint32_t thread, pid_t id, uint64_t *last)
{
    cpu_set_t cpus;
    if (sched_getaffinity(id, sizeof cpus, &cpus) != 0 || hash_bytes(&cpus, sizeof cpus) == *last)
        return;
    *last = hash_bytes(&cpus, sizeof cpus);
    char text[2048];
    cpu_set_t cores;
    machine_format_cpus(&cpus, text, sizeof text);
    log_fact(thread, FACT_CPUS, text);
    machine_cores_of(&cpus, &cores);
    machine_format_cpus(&cores, text, sizeof text);
    log_fact(thread, FACT_CORES, text);
}
