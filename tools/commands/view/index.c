#include "commands/view/index.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

uint32_t index_find(struct trace_index *index, struct series_key key, uint32_t value_count)
{
    struct series *series =
        FIND_OR_ADD(&index->series, &index->positions, series_hash(key), struct series);
    series->key = key;
    series->width = RECORD_VALUES + value_count;
    return (uint32_t)(series - index_series(index, 0));
}

static void write_chunk(struct trace_index *index, struct series *series)
{
    *PUSH(&series->chunks, uint64_t) = index->file.size;
    scratch_append(&index->file, series->tail.data, series->tail.size);
}

static double *last_record(const struct series *series)
{
    return BUFFER_ITEMS(&series->tail, double) + BUFFER_COUNT(&series->tail, double) -
           series->width;
}

/* The new record begins with the sums of the one before it. */
static double *begin_record(struct trace_index *index, struct series *series)
{
    size_t size = series->width * sizeof(double);
    if (series->count > 0 && series->count % CHUNK_RECORDS == 0) {
        write_chunk(index, series);
        memcpy(series->tail.data, last_record(series), size);
        series->tail.size = size;
    } else {
        double *record = must_have(buffer_extend(&series->tail, size));
        if (series->count > 0)
            memcpy(record, record - series->width, size);
    }
    series->count++;
    return last_record(series);
}

void index_add(struct trace_index *index, uint32_t number, struct interval interval)
{
    struct series *series = index_series(index, number);
    double length = series->key.kind == SERIES_MESSAGES ? interval.values[MESSAGE_FLIGHT]
                                                        : interval.end - interval.start;
    if (series->count == 0 || length > series->longest) {
        series->longest_start = interval.start;
        series->longest = length;
    }
    double *record = series->count > 0 ? last_record(series) : NULL;
    if (record)
        interval.start = MIN_OF(MAX_OF(interval.start, record[RECORD_END]), interval.end);
    bool merges = record && index->grain > 0 && series->count >= CHUNK_RECORDS &&
                  floor(record[RECORD_START] / index->grain) == floor(interval.end / index->grain);
    if (!merges) {
        record = begin_record(index, series);
        record[RECORD_START] = interval.start;
    }
    record[RECORD_END] = interval.end;
    record[RECORD_PARTS] += interval.parts;
    record[RECORD_BUSY] += interval.busy;
    for (uint32_t field = RECORD_VALUES; field < series->width; field++)
        record[field] += interval.values[field - RECORD_VALUES];
}

void index_close_series(struct trace_index *index, uint32_t number)
{
    struct series *series = index_series(index, number);
    if (series->tail.size > 0)
        write_chunk(index, series);
    buffer_release(&series->tail);
}

void index_seal(struct trace_index *index)
{
    for (uint32_t number = 0; number < index_count_series(index); number++)
        index_close_series(index, number);
    map_release(&index->positions);
    if (index->file.size == 0)
        return;
    index->mapping = mmap(NULL, index->file.size, PROT_READ, MAP_SHARED, index->file.fd, 0);
    if (index->mapping == MAP_FAILED)
        exit(fail("cannot map the trace's index of %.0f MB: %s. Choose fewer --ranks",
                  (double)index->file.size / 1e6, strerror(errno)));
}

size_t index_first_after(const struct trace_index *index, const struct series *series,
                         enum record_field field, double time, size_t low, size_t high)
{
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index_record(index, series, middle)[field] > time)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
