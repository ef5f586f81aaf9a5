/* The shape of a run: what each rank did in each of a few stretches of time. Only a profile has it.
 */
#ifndef PAPITRACE_TOOLS_ANALYSIS_COURSE_H
#define PAPITRACE_TOOLS_ANALYSIS_COURSE_H

#include "analysis/profile_file.h"

/* A bin has the main thread's ticks in each enum activity, then these. */
enum {
    COURSE_MEMORY = ACTIVITY_COUNT, /* the most resident bytes, or NAN before the first sample */
    COURSE_COUNTERS                 /* the trace's, over all threads */
};

struct course {
    uint32_t rank;
    double start, bin_ticks; /* in the archive's time */
    size_t bin_count, width;
    double *bins;
    unsigned shift; /* a bin is 2^shift of the process's own ticks */
};

struct course course_begin(const struct trace *trace, const struct stored_process *process);
void course_add_thread(struct course *course, const struct profile_file *file,
                       struct stored_thread *thread);
void course_end(struct course *course, const struct stored_process *process);

/* The mean of a list of courses, in that many equal bins between two ticks. */
struct course course_mean(const struct buffer *courses, uint64_t from, uint64_t to,
                          size_t bin_count);

static inline double *course_bin(const struct course *course, size_t number)
{
    return course->bins + number * course->width;
}

#endif
