/* What a crew works out from all journals before it writes any event: the gap that the ranks share,
 * their profiles, the messages that lack a partner, and where a job that died was. A run that ended
 * well within its budget needs none of that, and costs only a look at its logs. */
#ifndef PAPITRACE_OTF2_PLAN_H
#define PAPITRACE_OTF2_PLAN_H

#include "otf2/job.h"
#include "otf2/samples.h"
#include "pairing/channels.h"
#include "profile/section.h"
#include "status/survey.h"

struct planned_process {
    struct gap gap; /* in its own ticks */
    struct channels channels;
    struct section section;
    struct samples samples;
};

struct plan {
    const struct archive_job *job;
    struct buffer roots; /* see roots.h */
    bool has_gap, has_profile, has_survey, has_pairing, has_contexts;
    bool has_samples;    /* known once the events are written */
    uint64_t profile_id; /* ties the profile to its archive */
    struct gap gap; /* in the archive's time, which is that of the first process with a clock */
    struct planned_process *processes; /* one for each source */
    struct claims claims;
    struct survey survey; /* whole on the first member */
};

/* Collective. False if it has failed on this member. */
bool plan_make(struct plan *plan, const struct archive_job *job, bool is_matched_asked);

/* Gives an open log the gap and the edits of its timeline. */
bool plan_apply(struct plan *plan, size_t source, struct process_log *log);
void plan_release(struct plan *plan);

#endif
