#include "analysis/profile_file.h"

#include "base/files.h"
#include "base/text.h"
#include "common/progress.h"
#include "common/support.h"
#include "folder/marks.h"
#include "profile/ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define WITHOUT_IT "or give --from 0 for the figures of the timeline alone"

void profile_file_require(const struct profile_file *file, bool condition)
{
    if (condition)
        return;
    progress_end();
    exit(fail("%s is truncated, damaged or another trace's. Copy it again, " WITHOUT_IT,
              file->path));
}

/* Entries of kinds that a later version adds are skipped. */
struct cursor profile_file_entry(struct profile_file *file, enum profile_entry wanted)
{
    for (;;) {
        struct entry_header header;
        profile_file_require(file, fread(&header, sizeof header, 1, file->in) == 1 &&
                                       header.length <= file_size(file->path));
        buffer_clear(&file->entry);
        uint8_t *bytes = must_have(buffer_extend(&file->entry, header.length));
        profile_file_require(file,
                             fread(bytes, 1, header.length, file->in) == header.length &&
                                 (uint32_t)hash_bytes(bytes, header.length) == header.checksum);
        struct cursor fields = cursor_over(bytes, header.length);
        uint64_t kind = cursor_number(&fields);
        if (kind == wanted)
            return fields;
        if (kind == PROFILE_SITES && wanted == PROFILE_PROCESS)
            buffer_append_rest(&file->sites, fields);
    }
}

bool profile_file_exists(const struct trace *trace)
{
    char path[PATH_MAX];
    return path_format(path, "%s" PROFILE_SUFFIX, trace->stem) && access(path, F_OK) == 0;
}

void profile_file_open(struct profile_file *file, const struct trace *trace)
{
    *file = (struct profile_file){.trace = trace};
    path_format(file->path, "%s" PROFILE_SUFFIX, trace->stem);
    file->in = fopen(file->path, "rb");
    if (!file->in)
        exit(fail("cannot read %s (%s), which has the totals of the whole run. Copy it beside the "
                  "anchor, " WITHOUT_IT,
                  file->path, text_of_error(errno)));
    struct log_header header;
    profile_file_require(file, fread(&header, sizeof header, 1, file->in) == 1 &&
                                   header.magic == PROFILE_MAGIC &&
                                   header.version == ~header.version_inverted);
    if (header.version > PROFILE_VERSION)
        exit(fail("%s has version %u, and this papitrace reads only up to version %u. Use the "
                  "papitrace that wrote it, or a newer one",
                  file->path, header.version, PROFILE_VERSION));
    struct cursor job = profile_file_entry(file, PROFILE_JOB);
    uint64_t ranks = cursor_number(&job);
    profile_file_require(file, ranks == trace_count_processes(trace) &&
                                   cursor_number(&job) == (trace->profile_id | trace->samples_id));
}

void profile_file_next(struct profile_file *file, uint32_t rank, struct stored_process *process)
{
    buffer_clear(&file->sites);
    struct cursor fields = profile_file_entry(file, PROFILE_PROCESS);
    struct cursor sites = cursor_over(file->sites.data, file->sites.size);
    *process = (struct stored_process){.rank = (uint32_t)cursor_number(&fields)};
    process->origin = cursor_number(&fields);
    process->scale = cursor_real(&fields);
    for (uint64_t left = cursor_number(&fields); left > 0 && !fields.failed; left--)
        *PUSH(&process->regions, struct stored_region) = (struct stored_region){
            (uint32_t)map_get(&file->trace->region_ids, cursor_number(&fields)) - 1,
            (uint32_t)cursor_number(&sites) - 1};
    process->memory = cursor_bytes(&fields);
    process->threads = fields;
    profile_file_require(file, !fields.failed && process->rank == rank && process->scale > 0 &&
                                   process->scale < 1e6);
}

void profile_file_close(struct profile_file *file)
{
    if (file->in)
        fclose(file->in);
    buffer_release(&file->entry);
    buffer_release(&file->sites);
}

bool stored_next_thread(const struct profile_file *file, struct stored_process *process,
                        struct stored_thread *thread)
{
    if (cursor_left(&process->threads) == 0)
        return false;
    struct cursor *rest = &thread->rest;
    *thread = (struct stored_thread){.rest = cursor_bytes(&process->threads)};
    thread->number = (uint32_t)cursor_number(rest);
    thread->first = cursor_number(rest);
    thread->last = cursor_number(rest);
    thread->spill_ticks = cursor_number(rest);
    thread->counter_count = cursor_number(rest);
    profile_file_require(file, !rest->failed && thread->counter_count <= COUNTERS_PER_SET_MAX);
    for (size_t i = 0; i < thread->counter_count; i++) {
        uint64_t key = trace_counter_key(cursor_text(rest), true);
        uint64_t flags = cursor_number(rest);
        thread->counters[i] = flags & COUNTER_INSTANT
                                  ? NONE
                                  : (uint32_t)map_get(&file->trace->counter_names, key) - 1;
        thread->reals |= (uint64_t)((flags & COUNTER_DOUBLE) != 0) << i;
    }
    return true;
}

uint64_t stored_length(const struct profile_file *file, struct stored_thread *thread)
{
    uint64_t length = cursor_number(&thread->rest);
    profile_file_require(file, !thread->rest.failed && length <= cursor_left(&thread->rest));
    return length;
}

static struct stored_region take_region(const struct profile_file *file,
                                        const struct stored_process *process, struct cursor *fields)
{
    uint64_t place = cursor_number(fields);
    profile_file_require(file, place < BUFFER_COUNT(&process->regions, struct stored_region));
    return BUFFER_ITEMS(&process->regions, struct stored_region)[place];
}

struct stored_path stored_next_path(const struct profile_file *file,
                                    const struct stored_process *process,
                                    struct stored_thread *thread, size_t paths_so_far)
{
    uint64_t row[COLUMN_COUNTERS + COUNTERS_PER_SET_MAX];
    uint64_t parent = cursor_number(&thread->rest);
    struct stored_region region = take_region(file, process, &thread->rest);
    struct stored_path path = {
        .parent = (uint32_t)parent, .region = region.region, .site = region.site};
    ledger_take_row(&thread->rest, row, COLUMN_COUNTERS + thread->counter_count);
    profile_file_require(file, !thread->rest.failed && parent <= paths_so_far);
    memcpy(path.columns, row, sizeof path.columns);
    for (size_t i = 0; i < thread->counter_count; i++)
        path.counts[i] = thread->reals >> i & 1 ? real_of(row[COLUMN_COUNTERS + i])
                                                : (double)(int64_t)row[COLUMN_COUNTERS + i];
    return path;
}

struct stored_traffic stored_next_traffic(const struct profile_file *file,
                                          const struct stored_process *process,
                                          struct stored_thread *thread)
{
    struct cursor *rest = &thread->rest;
    struct stored_region region = take_region(file, process, rest);
    struct stored_traffic traffic = {.region = region.region, .site = region.site};
    uint64_t kind = cursor_number(rest);
    uint64_t peer = cursor_number(rest) - 1;
    traffic.kind = (enum traffic_kind)MIN_OF(kind, (uint64_t)TRAFFIC_KIND_COUNT);
    traffic.peer = peer < trace_count_processes(file->trace) ? (uint32_t)peer : NONE;
    traffic.size_class = (unsigned)(cursor_number(rest) % 65);
    traffic.count = cursor_number(rest);
    traffic.bytes = cursor_number(rest);
    profile_file_require(file, !rest->failed);
    return traffic;
}
