#include "otf2/plan.h"

#include "base/process.h"
#include "base/text.h"
#include "job/notice.h"
#include "job/settings.h"
#include "otf2/common_gap.h"
#include "otf2/roots.h"

#include <errno.h>
#include <stdlib.h>

static bool is_set_to(struct cursor fields, enum setting setting, uint64_t value)
{
    uint64_t found = 0;
    char expected[64];
    return strcmp(cursor_text(&fields), setting_definitions[setting].name) == 0 &&
           setting_parse(setting, cursor_text(&fields), &found, expected, sizeof expected) &&
           found == value;
}

/* What a glance at the logs shows of any process. */
enum {
    RECYCLES = 1,
    WANTS_PROFILE = 2,
    HAS_NOT_ENDED = 4,
    IS_RUNNING = 8,
    USES_MPI = 16,
    WANTS_CONTEXTS = 32
};

static bool glance_at(struct plan *plan, const struct archive_source *source, uint64_t *seen)
{
    struct log_reader log;
    struct cursor fields;
    uint64_t kind;
    bool has_ended = false;
    bool is_read = log_reader_open(&log, source->journal) != LOG_MISSING || errno == ENOENT;
    if (!is_read)
        notice_once("cannot read the journal in %.600s (%s)", source->journal,
                    text_of_error(errno));
    while (log_reader_next(&log, &kind, &fields)) {
        if (kind == ENTRY_ROOT)
            roots_add(&plan->roots, fields);
        *seen |= kind == ENTRY_RING ? RECYCLES : 0;
        if (kind == ENTRY_SETTING && is_set_to(fields, SETTING_MODE, MODE_KEYWORD_PROFILE))
            *seen |= WANTS_PROFILE;
        if (kind == ENTRY_SETTING && is_set_to(fields, SETTING_CONTEXTS, true))
            *seen |= WANTS_CONTEXTS;
        *seen |= kind == ENTRY_RANK ? USES_MPI : 0;
        has_ended |= kind == ENTRY_END;
    }
    *seen |= (has_ended ? 0U : HAS_NOT_ENDED) | (source->is_running ? IS_RUNNING : 0U);
    log_reader_close(&log);
    return is_read;
}

static bool choose_steps(struct plan *plan, bool is_matched_asked)
{
    const struct archive_job *job = plan->job;
    uint64_t seen = 0;
    bool is_read = true;
    for (size_t i = 0; i < job->source_count; i++)
        is_read &= !job->sources[i].journal || glance_at(plan, &job->sources[i], &seen);
    roots_share(&plan->roots, job->crew);
    seen = crew_union(job->crew, seen);

    plan->has_gap = seen & RECYCLES;
    plan->has_profile = seen & (RECYCLES | WANTS_PROFILE);
    plan->has_contexts = seen & WANTS_CONTEXTS;
    plan->profile_id = process_unique_number() | 1;
    plan->has_survey = seen & HAS_NOT_ENDED;

    /* The journals of a running job change between the passes that pairing takes. */
    plan->has_pairing =
        (seen & USES_MPI) && !(seen & IS_RUNNING) && (plan->has_gap || is_matched_asked);
    return is_read && !plan->roots.failed;
}

static struct process_log open_log(const struct plan *plan, size_t source)
{
    struct process_log log = {.directory = plan->job->sources[source].journal,
                              .is_running = plan->job->sources[source].is_running,
                              .survives_read_errors = plan->job->is_after_the_run,
                              .gap = plan->processes[source].gap};
    process_log_open(&log);
    return log;
}

static bool agree_on_gap(struct plan *plan)
{
    const struct archive_job *job = plan->job;
    struct common_gap common = {0};
    uint64_t *domains = calloc(job->source_count + 1, sizeof *domains);
    bool is_read = domains;
    for (size_t i = 0; i < job->source_count && is_read; i++) {
        struct process_log log = open_log(plan, i);
        domains[i] = hash_text(log.clock_domain);
        common_gap_add(&common, &log);
        is_read = !log.failed;
        process_log_close(&log);
    }
    is_read &= common_gap_agree(&common, job->crew);
    for (size_t i = 0; i < job->source_count && is_read; i++)
        plan->processes[i].gap = common_gap_in(&common, domains[i]);
    plan->gap = common.whole;
    free(domains);
    common_gap_release(&common);
    return is_read;
}

struct study {
    struct plan *plan;
    struct planned_process *process;
    double least_seconds;
};

static bool study_thread(struct whole_profile *profile, void *context)
{
    const struct study *study = context;
    struct plan *plan = study->plan;
    struct planned_process *process = study->process;
    if (plan->has_survey)
        survey_add_thread(&plan->survey, process->channels.rank, profile, study->least_seconds);
    return (!plan->has_profile || section_add_thread(&process->section, profile)) &&
           (!plan->has_pairing || !plan->has_gap ||
            sequences_merge(&process->channels.totals, &profile->fold.sequences));
}

static bool study_process(struct plan *plan, size_t source, uint64_t began_ns)
{
    struct planned_process *process = &plan->processes[source];
    struct process_log log = open_log(plan, source);
    struct study study = {plan, process, survey_least_seconds(began_ns)};
    process->channels = channels_of(plan->job->sources[source].rank, plan->job->process_count);
    if (plan->has_profile)
        section_begin(&process->section, process->channels.rank, &log);
    bool is_whole = !log.failed &&
                    (!(plan->has_profile || plan->has_survey) ||
                     whole_visit_threads(&log, study_thread, &study, NULL)) &&
                    (!plan->has_pairing || channels_claim(&process->channels, &log, &plan->claims));
    process_log_close(&log);
    return is_whole;
}

bool plan_make(struct plan *plan, const struct archive_job *job, bool is_matched_asked)
{
    *plan = (struct plan){.job = job,
                          .processes = calloc(job->source_count + 1, sizeof *plan->processes)};
    bool is_whole = choose_steps(plan, is_matched_asked) && plan->processes;
    if (!(plan->has_profile || plan->has_survey || plan->has_pairing))
        return is_whole;
    if (!crew_all(job->crew, is_whole)) {
        plan->has_profile = plan->has_survey = plan->has_pairing = false;
        return is_whole;
    }
    is_whole = !plan->has_gap || agree_on_gap(plan);

    uint64_t began_ns = clock_monotonic_ns();
    for (size_t i = 0; i < job->source_count && is_whole; i++)
        is_whole = study_process(plan, i, began_ns);
    if (plan->has_survey)
        survey_gather(&plan->survey, job->crew);
    if (plan->has_pairing) {
        plan->claims.first_rank = job->source_count > 0 ? job->sources[0].rank : 0;
        plan->claims.end_rank = plan->claims.first_rank + (uint32_t)job->source_count;
        claims_settle(&plan->claims, job->crew);
    }
    if (plan->claims.has_doubts && job->crew->rank == 0)
        notice("some messages are left out of the timeline, as the program uses too many tags or "
               "communicators to pair them with certainty. The totals have them all");
    return is_whole && !plan->claims.failed && !plan->survey.failed;
}

bool plan_apply(struct plan *plan, size_t source, struct process_log *log)
{
    struct planned_process *process = &plan->processes[source];
    log->gap = process->gap;
    bool is_whole = !plan->has_pairing || channels_edit(&process->channels, log, &plan->claims);
    channels_release(&process->channels);
    return is_whole;
}

void plan_release(struct plan *plan)
{
    for (size_t i = 0; plan->processes && i < plan->job->source_count; i++) {
        channels_release(&plan->processes[i].channels);
        section_release(&plan->processes[i].section);
        buffer_release(&plan->processes[i].samples.nodes);
    }
    free(plan->processes);
    buffer_release(&plan->roots);
    claims_release(&plan->claims);
    survey_release(&plan->survey);
}
