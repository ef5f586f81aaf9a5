#include "commands/finish/encode.h"

#include "base/files.h"
#include "commands/finish/liveness.h"
#include "commands/finish/places.h"
#include "common/progress.h"
#include "common/support.h"
#include "job/notice.h"

#include <stdlib.h>

static void inspect(const struct survey *survey)
{
    progress_end();
    places_print(survey);
}

static bool add_size(const char *directory, const char *name, void *total)
{
    char path[PATH_MAX];
    if (path_format(path, "%s/%s", directory, name))
        *(uint64_t *)total += file_size(path);
    return true;
}

/* The leader's share stands for the whole, since all shares have about as many ranks. */
static void begin_progress(const struct archive_job *job)
{
    uint64_t total = 0;
    for (size_t i = 0; job->crew->rank == 0 && i < job->source_count; i++)
        if (job->sources[i].journal)
            directory_visit(job->sources[i].journal, add_size, &total);
    progress_begin("Encoding", total);
}

/* The message has the folder, whether to keep the journals, and for each rank its journal or "",
 * and whether it still runs. */
static bool take_part(const struct crew *crew, struct cursor message,
                      struct archive_options options)
{
    struct archive_job job = {.crew = crew,
                              .options = options,
                              .is_after_the_run = true,
                              .count_progress = progress_add,
                              .inspect = inspect};
    job.folder = cursor_text(&message);
    bool keeps_journals = cursor_number(&message);
    job.process_count = (uint32_t)cursor_number(&message);
    uint32_t share = (job.process_count + crew->size - 1) / crew->size;
    struct archive_source *sources = allocate(share, sizeof *sources);
    for (uint32_t rank = 0; rank < job.process_count; rank++) {
        const char *journal = cursor_text(&message);
        bool is_running = cursor_number(&message);
        if (rank / share == crew->rank)
            sources[job.source_count++] =
                (struct archive_source){rank, journal[0] ? journal : NULL, is_running, false};
    }
    job.sources = sources;

    notices_reset(crew->rank > 0);
    begin_progress(&job);
    enum archive_result result = archive_build(&job);
    progress_end();
    if (keeps_journals)
        job.source_count = 0;
    archive_retire_journals(&job,
                            keeps_journals && result == ARCHIVE_PARTIAL ? ARCHIVE_WHOLE : result);
    free(sources);
    return result != ARCHIVE_FAILED;
}

bool encode_lead(const struct crew *crew, const struct run *run, const struct encoding_order *order)
{
    const struct found_journal **by_rank = run_journals_by_rank(run);
    struct buffer message = {0};
    buffer_put_text(&message, order->folder);
    buffer_put_number(&message, order->keeps_journals);
    buffer_put_number(&message, run->ranks);
    for (uint32_t rank = 0; rank < run->ranks; rank++) {
        const struct found_journal *journal = by_rank[rank];
        buffer_put_text(&message, journal ? journal->directory : "");
        buffer_put_number(&message, journal && order->keeps_journals &&
                                        journal_may_be_running(journal, order->is_alive));
    }
    free(by_rank);
    must_have(message.failed ? NULL : message.data);
    crew_broadcast(crew, &message);
    bool built = take_part(crew, cursor_over(message.data, message.size), order->options);
    buffer_release(&message);
    return built;
}

void encode_dismiss_followers(const struct crew *crew)
{
    crew_broadcast(crew, &(struct buffer){0});
}

void encode_follow(const struct crew *crew)
{
    struct buffer message = {0};
    for (crew_broadcast(crew, &message); message.size > 0; crew_broadcast(crew, &message)) {
        must_have(message.failed ? NULL : message.data);
        take_part(crew, cursor_over(message.data, message.size), (struct archive_options){0});
    }
    buffer_release(&message);
}
