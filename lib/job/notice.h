/* Tells the user what could not be done: on standard error once per job, and in the archive.
 * Any thread may give a notice at any time. That keeps errno, and takes little of its stack. */
#ifndef PAPITRACE_JOB_NOTICE_H
#define PAPITRACE_JOB_NOTICE_H

#include "base/compiler.h"
#include "job/crew.h"

enum {
    NOTICE_MAX = 1024
};

/* A text is given once, however often it is raised. */
void notice(const char *format, ...) PRINTF_LIKE(1);

/* Only the first notice with this format is given. For mistakes in calls, which PAPITRACE_STRICT
 * leaves alone. */
void notice_once(const char *format, ...) PRINTF_LIKE(1);

/* A notice that PAPITRACE_STRICT tolerates, since nothing that the user asked for is missing. */
void remark(const char *format, ...) PRINTF_LIKE(1);

/* A remark that every run on this machine would make. It is kept for the report, and not printed.
 */
void footnote(const char *format, ...) PRINTF_LIKE(1);

/* Prints a line that reports no problem, and so is not kept. */
void say(const char *format, ...) PRINTF_LIKE(1);

/* Forgets all notices. If `hold`, the next ones wait for notices_release or notices_merge. */
void notices_reset(bool hold);

void notices_set_quiet(bool quiet);
bool notices_report_problem(void);
bool notices_report_anything(void);

typedef void notice_visitor(const char *text, void *context);

/* Passes on each notice that this process has given so far. */
void notices_visit(notice_visitor *visit, void *context);

/* Passes on each future notice, without a context. NULL ends that. */
void notices_keep_with(notice_visitor *keep);

/* From now on, a notice is printed by the first process to create a marker file for it. Markers'
 * paths start with `marker_prefix`; with "" every process prints its own. */
void notices_share(const char *marker_prefix);

/* Prints the notices that were held, and holds no more. */
void notices_release(void);

/* The same for a whole crew: its first member prints each distinct notice. Collective. */
void notices_merge(const struct crew *crew);

/* A launcher that is told to end the job drops what it has not yet read. This waits a little. */
void notices_await_delivery(void);

#endif
