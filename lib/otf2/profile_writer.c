#include "otf2/profile_writer.h"

#include "base/files.h"
#include "job/notice.h"
#include "journal/entry.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void tell_limits(uint64_t flags)
{
    if (flags & PROFILE_MERGES_PATHS)
        notice("a thread has more than %d call paths, so in the totals the later ones are merged "
               "into their parents. Record fewer regions",
               PATHS_MAX);
    if (flags & PROFILE_MERGES_TRAFFIC)
        notice("a thread has more than %d kinds of message, so in the totals the later ones lack "
               "their peers",
               TRAFFIC_KEYS_MAX);
    if (flags & PROFILE_MISSES_DISCARDS)
        notice("more than %d rewind points were open, so the totals include what the innermost "
               "ones discarded. Is an end missing?",
               REWIND_LAYERS_MAX);
}

void profile_define_regions(struct process *process, struct section *section)
{
    uint32_t *regions = BUFFER_ITEMS(&section->regions, uint32_t);
    for (size_t i = 0; i < BUFFER_COUNT(&section->regions, uint32_t); i++) {
        if (regions[i] > REGION_ID_MAX)
            regions[i] = process_counted_calls_region(process, regions[i] == REGION_OF_FAILED_POLLS
                                                                   ? RECORD_FAILED_POLLS
                                                                   : RECORD_THROTTLED);
        else if (regions[i] > 0)
            process_use_region(process, regions[i]);
    }
}

struct output {
    const struct plan *plan;
    struct profile_mapping (*map)(void *context, size_t source);
    void *context;
    size_t next_source;
    int fd;
    uint64_t size;
    int error;
};

/* Returns where it starts, as a piece may hold several. */
static size_t begin_entry(struct buffer *entry, enum profile_entry kind)
{
    size_t start = entry->size;
    buffer_extend(entry, sizeof(struct entry_header));
    buffer_put_number(entry, kind);
    return start;
}

static void seal_entry(struct buffer *entry, size_t start)
{
    entry->failed |= entry->size > UINT32_MAX;
    if (!entry->failed)
        entry_seal(entry->data + start, entry->size - start);
}

static void put_sites(struct buffer *entry, const struct section *section,
                      struct profile_mapping mapping)
{
    if (mapping.sites->size == 0)
        return;
    size_t start = begin_entry(entry, PROFILE_SITES);
    for (size_t i = 0; i < BUFFER_COUNT(&section->regions, uint32_t); i++) {
        uint32_t label = site_of(mapping.sites, BUFFER_ITEMS(&section->regions, uint32_t)[i]);
        buffer_put_number(entry,
                          (uint32_t)(id_mapping_get(mapping.global_ids, DEF_STRING, label) + 1));
    }
    seal_entry(entry, start);
}

static bool next_samples(void *context, struct buffer *entry)
{
    struct output *output = context;
    size_t source = output->next_source++;
    if (source == output->plan->job->source_count)
        return false;
    size_t start = begin_entry(entry, PROFILE_SAMPLES);
    buffer_put_number(entry, output->plan->job->sources[source].rank);
    samples_put(&output->plan->processes[source].samples,
                output->map(output->context, source).global_ids, entry);
    seal_entry(entry, start);
    return true;
}

static bool next_process(void *context, struct buffer *entry)
{
    enum {
        YARDSTICK = 1 << 30
    };
    struct output *output = context;
    if (output->next_source == output->plan->job->source_count)
        return false;
    const struct planned_process *process = &output->plan->processes[output->next_source];
    const struct section *section = &process->section;
    struct profile_mapping mapping = output->map(output->context, output->next_source++);
    uint64_t origin = clock_offsets_apply(mapping.offsets, section->origin);
    put_sites(entry, section, mapping);
    size_t start = begin_entry(entry, PROFILE_PROCESS);
    buffer_put_number(entry, section->rank);
    buffer_put_number(entry, origin);
    buffer_put_real(
        entry,
        (double)(clock_offsets_apply(mapping.offsets, section->origin + YARDSTICK) - origin) /
            YARDSTICK);
    buffer_put_number(entry, BUFFER_COUNT(&section->regions, uint32_t));
    for (size_t i = 0; i < BUFFER_COUNT(&section->regions, uint32_t); i++)
        buffer_put_number(entry, id_mapping_get(mapping.ids, DEF_REGION,
                                                BUFFER_ITEMS(&section->regions, uint32_t)[i]));
    buffer_append(entry, section->bytes.data, section->bytes.size);
    entry->failed |= section->bytes.failed;
    seal_entry(entry, start);
    return true;
}

static void append(void *context, const struct buffer *piece)
{
    struct output *output = context;
    if (!output->error && piece->failed)
        output->error = ENOMEM;
    if (!output->error && !file_write_at(output->fd, piece->data, piece->size, output->size))
        output->error = errno;
    output->size += piece->size;
}

static void begin_file(struct output *output, const char *path)
{
    const struct log_header header = {PROFILE_MAGIC, PROFILE_VERSION, ~PROFILE_VERSION};
    struct buffer piece = {0};
    output->fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    output->error = output->fd < 0 ? errno : 0;
    buffer_append(&piece, &header, sizeof header);
    append(output, &piece);
    buffer_clear(&piece);
    begin_entry(&piece, PROFILE_JOB);
    buffer_put_number(&piece, output->plan->job->process_count);
    buffer_put_number(&piece, output->plan->profile_id);
    seal_entry(&piece, 0);
    append(output, &piece);
    buffer_release(&piece);
}

static void write_code_names(struct output *output, const struct buffer *names)
{
    struct buffer piece = {0};
    begin_entry(&piece, PROFILE_CODE);
    buffer_append(&piece, names->data, names->size);
    seal_entry(&piece, 0);
    append(output, &piece);
    buffer_release(&piece);
}

int profile_write(const struct plan *plan, const char *path, const struct buffer *code_names,
                  struct profile_mapping (*map)(void *context, size_t source), void *context)
{
    const struct crew *crew = plan->job->crew;
    struct output output = {.plan = plan, .map = map, .context = context, .fd = -1};
    uint64_t flags = 0;
    for (size_t i = 0; i < plan->job->source_count; i++)
        flags |= plan->processes[i].section.flags;
    flags = crew_union(crew, flags);
    if (crew->rank == 0) {
        tell_limits(flags);
        begin_file(&output, path);
    }
    if (plan->has_profile)
        crew_collect(crew, next_process, append, &output);
    if (plan->has_samples && crew->rank == 0)
        write_code_names(&output, code_names);
    output.next_source = 0;
    if (plan->has_samples)
        crew_collect(crew, next_samples, append, &output);
    if (output.fd >= 0 && close(output.fd) != 0 && !output.error)
        output.error = errno;
    return output.error;
}
