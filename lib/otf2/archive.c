#include "otf2/archive.h"

#include "base/checks.h"
#include "base/files.h"
#include "base/text.h"
#include "folder/folder.h"
#include "folder/marks.h"
#include "job/notice.h"
#include "job/settings.h"
#include "otf2/anchor.h"
#include "otf2/code_names.h"
#include "otf2/global_definitions.h"
#include "otf2/local_definitions.h"
#include "otf2/location.h"
#include "otf2/losses.h"
#include "otf2/profile_writer.h"
#include "otf2/unify.h"

#include <errno.h>
#include <stdlib.h>

enum {
    RECORD_OVERHEAD = 1024
};

/* What is kept of a process after its events are written. */
struct replayed {
    struct id_mapping ids;
    struct buffer sites;
    struct buffer locations; /* of struct written_location */
    uint64_t clock;
};

static size_t location_count(const struct replayed *process)
{
    return BUFFER_COUNT(&process->locations, struct written_location);
}

static struct written_location *location_at(const struct replayed *process, size_t index)
{
    return &BUFFER_ITEMS(&process->locations, struct written_location)[index];
}

struct build {
    const struct archive_job *job;
    struct archive_options options;
    char directory[PATH_MAX];
    struct writer writer;
    struct definitions definitions;
    struct plan plan;
    struct replayed *replayed;
    struct id_mapping global_ids;
    struct buffer offsets; /* of struct clock_offsets, by global clock id */

    /* These are known to the first member. */
    struct buffer code_names;
    bool left_something_unread;
};

struct archive_options archive_options_from_settings(void)
{
    struct archive_options options = {.event_chunk_size = setting_number(SETTING_EVENT_CHUNK_SIZE),
                                      .definition_chunk_size =
                                          setting_number(SETTING_DEFINITION_CHUNK_SIZE)};
    text_format(options.name, sizeof options.name, "%s", setting_text(SETTING_ARCHIVE_NAME));
    text_format(options.description, sizeof options.description, "%s",
                setting_text(SETTING_DESCRIPTION));
    text_format(options.machine_name, sizeof options.machine_name, "%s",
                setting_text(SETTING_MACHINE_NAME));
    return options;
}

static void write_location(struct build *build, struct process *process,
                           const struct thread_snapshot *thread, struct replayed *replayed)
{
    struct writer *writer = &build->writer;
    const struct samples *samples = &build->plan.processes[replayed - build->replayed].samples;
    char name[64] = "Master thread";
    bool is_shared = thread->flags & THREAD_IS_SHARED;
    if (thread->thread >= FIRST_THREAD_WITHOUT_STREAM)
        text_format(name, sizeof name, "Sampled thread %u",
                    thread->thread - FIRST_THREAD_WITHOUT_STREAM + 1);
    else if (thread->thread > 0)
        text_format(name, sizeof name, "Pthread thread %u%s", thread->thread,
                    is_shared ? " and later ones" : "");
    struct location_row row = {
        .rank = process->row.rank,
        .thread = thread->thread,
        .name = definitions_add_string(&build->definitions,
                                       thread->name && !is_shared ? thread->name : name),
        .clock = process->row.clock};
    uint64_t id = location_id(row.rank, row.thread, build->job->process_count);
    struct written_location *written = BUFFER_PUSH(&replayed->locations, struct written_location);

    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(writer->archive, id);
    if (!events || !written ||
        !location_write(process, thread, build->plan.has_contexts ? samples : NULL, events, &row,
                        build->job->count_progress)) {
        writer_fail(writer, process->log.flags & PROCESS_HAD_READ_ERROR
                                ? "a journal could not be read"
                                : "out of memory or file descriptors");
        return;
    }
    *written = (struct written_location){id, used_ids_take(&process->used)};
    writer_check(writer, OTF2_EvtWriter_GetNumberOfEvents(events, &row.events));
    if (!writer->failed)
        writer_check(writer, OTF2_Archive_CloseEvtWriter(writer->archive, events));
    definitions_add(&build->definitions, DEF_LOCATION, &row);
}

static void write_process(struct build *build, size_t index)
{
    const struct archive_source *source = &build->job->sources[index];
    struct replayed *replayed = &build->replayed[index];
    struct process process = {.definitions = &build->definitions,
                              .log = {.directory = source->journal,
                                      .is_running = source->is_running,
                                      .survives_read_errors = build->job->is_after_the_run},
                              .process_count = build->job->process_count,
                              .roots = &build->plan.roots,
                              .row.rank = source->rank,
                              .row.flags = source->is_switched_off ? PROCESS_IS_SWITCHED_OFF : 0};
    process_open(&process);
    if (!build->writer.failed && !process.failed)
        samples_read(&build->plan.processes[index].samples, &process);
    if (process.failed || !plan_apply(&build->plan, index, &process.log))
        writer_fail(&build->writer, "a journal could not be read");
    const struct buffer *threads = &process.log.snapshot.threads;
    for (size_t i = 0; i < BUFFER_COUNT(threads, struct thread_snapshot); i++)
        if (!build->writer.failed)
            write_location(build, &process, &BUFFER_ITEMS(threads, struct thread_snapshot)[i],
                           replayed);
    if (!build->writer.failed)
        profile_define_regions(&process, &build->plan.processes[index].section);
    if (process.failed)
        writer_fail(&build->writer, "out of memory");
    replayed->ids = process.ids;
    replayed->sites = process.sites;
    replayed->clock = process.row.clock;
    process_close(&process);
}

static void write_events(struct build *build)
{
    const struct archive_job *job = build->job;
    struct writer *writer = &build->writer;
    build->replayed = calloc(job->source_count + 1, sizeof *build->replayed);
    if (!build->replayed) {
        writer_fail(writer, "out of memory");
        return;
    }
    writer_check(writer, OTF2_Archive_OpenEvtFiles(writer->archive));
    for (size_t i = 0; i < job->source_count && !writer->failed; i++)
        write_process(build, i);
    if (!writer->failed)
        writer_check(writer, OTF2_Archive_CloseEvtFiles(writer->archive));
}

static void keep_notice(const char *text, void *definitions)
{
    definitions_add(definitions, DEF_NOTICE,
                    &(struct name_row){definitions_add_string(definitions, text)});
}

/* Takes in the notices that no log holds: those of a rank without a journal, and our own. */
static void collect_notices(struct build *build)
{
    notices_visit(keep_notice, &build->definitions);
}

static bool all_well(struct build *build)
{
    if (build->definitions.failed || build->offsets.failed)
        writer_fail(&build->writer, "out of memory");
    return crew_all(build->job->crew, !build->writer.failed);
}

static void share_clock_offsets(struct build *build)
{
    struct definitions *definitions = &build->definitions;
    if (build->job->crew->rank == 0) {
        if (definitions_count(definitions, DEF_CLOCK) == 0) {
            struct clock_row unknown = clock_fit(&(struct clock_evidence){0}, 0);
            definitions_add(definitions, DEF_CLOCK, &unknown);
        }
        for (uint32_t id = 0; id < definitions_count(definitions, DEF_CLOCK); id++) {
            struct clock_offsets offsets =
                clock_offsets_of(definitions_row(definitions, DEF_CLOCK, id),
                                 definitions_row(definitions, DEF_CLOCK, 0));
            buffer_append(&build->offsets, &offsets, sizeof offsets);
        }
    }
    crew_broadcast(build->job->crew, &build->offsets);
}

static void set_definition_chunk_size(struct build *build)
{
    uint64_t needed = global_definitions_record_size(&build->definitions);
    for (size_t i = 0; i < build->job->source_count; i++)
        for (size_t j = 0; j < location_count(&build->replayed[i]); j++)
            needed =
                MAX_OF(needed, local_definitions_record_size(location_at(&build->replayed[i], j)));
    needed = crew_maximum(build->job->crew, needed + RECORD_OVERHEAD);
    uint64_t size = build->options.definition_chunk_size;
    while (size < needed && size < OTF2_CHUNK_SIZE_MAX)
        size = MIN_OF(size * 2, OTF2_CHUNK_SIZE_MAX);
    writer_check(&build->writer, OTF2_Archive_SetDefChunkSize(
                                     build->writer.archive,
                                     build->job->crew->rank == 0 ? size : OTF2_UNDEFINED_UINT64));
}

static const struct clock_offsets *offsets_of(const struct build *build, size_t source)
{
    uint32_t clock = id_mapping_get(&build->global_ids, DEF_CLOCK, build->replayed[source].clock);
    return &BUFFER_ITEMS(&build->offsets, struct clock_offsets)[clock == NO_ID ? 0 : clock];
}

static void write_local_definitions(struct build *build)
{
    struct writer *writer = &build->writer;
    writer_check(writer, OTF2_Archive_OpenDefFiles(writer->archive));
    for (size_t i = 0; i < build->job->source_count; i++) {
        struct replayed *process = &build->replayed[i];
        id_mapping_compose(&process->ids, &build->global_ids);
        for (size_t j = 0; j < location_count(process) && !writer->failed; j++)
            local_definitions_write(writer, location_at(process, j), &process->ids,
                                    offsets_of(build, i));
    }
    if (!writer->failed)
        writer_check(writer, OTF2_Archive_CloseDefFiles(writer->archive));
}

static struct profile_mapping mapping_of(void *context, size_t source)
{
    const struct build *build = context;
    return (struct profile_mapping){&build->replayed[source].ids, &build->global_ids,
                                    &build->replayed[source].sites, offsets_of(build, source)};
}

static void write_profile(struct build *build)
{
    bool lacks_samples = true;
    for (size_t i = 0; i < build->job->source_count; i++)
        lacks_samples &= build->plan.processes[i].samples.period_ns == 0;
    build->plan.has_samples = !crew_all(build->job->crew, lacks_samples);
    if (!build->plan.has_profile && !build->plan.has_samples)
        return;
    char path[PATH_MAX];
    path_format(path, "%s/%s" PROFILE_SUFFIX, build->directory, build->options.name);
    int error = profile_write(&build->plan, path, &build->code_names, mapping_of, build);
    if (error)
        writer_fail(&build->writer, text_of_error(error));
}

static uint64_t first_command(struct definitions *definitions)
{
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_REGION); id++) {
        const struct region_row *region = definitions_row(definitions, DEF_REGION, id);
        if (region->paradigm == OTF2_PARADIGM_MEASUREMENT_SYSTEM)
            return region->canonical_name;
    }
    return NO_ID;
}

static uint64_t given_or(struct definitions *definitions, const char *given, uint64_t otherwise)
{
    return given[0] ? definitions_add_string(definitions, given) : otherwise;
}

static void write_overview(struct build *build)
{
    struct definitions *definitions = &build->definitions;
    if (build->job->inspect)
        build->job->inspect(&build->plan.survey);
    losses_report(definitions, build->job->is_after_the_run);
    struct losses losses = losses_of(definitions);
    build->left_something_unread = losses.damaged || losses.unknown_records > 0;
    collect_notices(build);

    const struct name_row *first_node = definitions_row(definitions, DEF_NODE, 0);
    uint64_t machine = given_or(definitions, build->options.machine_name, first_node->name);
    uint64_t description =
        given_or(definitions, build->options.description, first_command(definitions));
    anchor_describe(&build->writer, definitions, &build->plan,
                    definitions_string(definitions, machine),
                    definitions_string(definitions, description));
    global_definitions_write(&build->writer, definitions,
                             BUFFER_ITEMS(&build->offsets, struct clock_offsets),
                             (uint32_t)machine);
}

/* Every member takes the same path through here, because each branch follows an agreement. */
static bool write_all(struct build *build)
{
    if (!plan_make(&build->plan, build->job, build->options.keeps_only_matched))
        writer_fail(&build->writer, "a journal could not be read");
    write_events(build);
    collect_notices(build);
    if (!all_well(build))
        return false;
    unify(build->job->crew, &build->definitions, &build->global_ids);
    share_clock_offsets(build);
    if (build->job->crew->rank == 0)
        code_names_find(&build->definitions, &build->code_names);
    if (!all_well(build))
        return false;
    set_definition_chunk_size(build);
    write_local_definitions(build);
    write_profile(build);
    if (build->job->crew->rank == 0)
        write_overview(build);
    return true;
}

static void release(struct build *build)
{
    for (size_t i = 0; build->replayed && i < build->job->source_count; i++) {
        id_mapping_release(&build->replayed[i].ids);
        buffer_release(&build->replayed[i].sites);
        for (size_t j = 0; j < location_count(&build->replayed[i]); j++)
            buffer_release(&location_at(&build->replayed[i], j)->used);
        buffer_release(&build->replayed[i].locations);
    }
    free(build->replayed);
    plan_release(&build->plan);
    definitions_release(&build->definitions);
    id_mapping_release(&build->global_ids);
    buffer_release(&build->offsets);
    buffer_release(&build->code_names);
}

enum archive_result archive_build(const struct archive_job *job)
{
    const struct crew *crew = job->crew;
    struct build build = {.job = job, .options = job->options};
    crew_broadcast_bytes(crew, &build.options, sizeof build.options);
    path_format(build.directory, "%s/" BUILDING_DIRECTORY, job->folder);
    if (crew->rank == 0)
        directory_remove_tree(build.directory);

    struct writer *writer = &build.writer;
    bool written = writer_open(writer, crew, build.directory, build.options.name,
                               build.options.event_chunk_size) &&
                   write_all(&build);
    if (!written && !writer->failed)
        writer->archive = NULL; /* another member failed, and half an archive cannot be closed */
    writer_close(writer);
    written = all_well(&build) && written;
    TEST_POINT("archive built");
    if (written && crew->rank == 0 &&
        !folder_publish(build.directory, job->folder, build.options.name))
        writer_fail(writer, text_of_error(errno));
    written = all_well(&build) && written;
    TEST_POINT("archive published");
    release(&build);
    if (written)
        return crew_all(crew, !build.left_something_unread) ? ARCHIVE_WHOLE : ARCHIVE_PARTIAL;

    if (crew->rank == 0)
        directory_remove_tree(build.directory);
    if (writer->failed)
        notice_once("the archive could not be written in %.600s: %s", job->folder, writer->error);
    notices_merge(crew);
    return ARCHIVE_FAILED;
}
