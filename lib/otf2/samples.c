#include "otf2/samples.h"

#include "journal/samples.h"

static void read_binaries(struct process *process, struct cursor *sums, struct buffer *binaries)
{
    for (uint64_t left = cursor_number(sums); left > 0 && !sums->failed; left--) {
        const char *path = cursor_text(sums);
        struct code_row row = process_code_in(process, path, cursor_text(sums));
        buffer_append(binaries, &row, sizeof row);
    }
}

static struct sample_node read_node(struct process *process, struct cursor *sums,
                                    const struct buffer *binaries, size_t nodes_so_far)
{
    uint64_t parent = cursor_number(sums);
    uint64_t kind = cursor_number(sums);
    uint64_t value = cursor_number(sums);
    struct sample_node node = {.parent = (uint32_t)parent,
                               .kind = (enum sample_kind)MIN_OF(kind, (uint64_t)SAMPLE_CODE)};
    node.samples = cursor_number(sums);
    node.ns = cursor_number(sums);
    sums->failed |= parent > nodes_so_far ||
                    kind >= SAMPLE_CODE + BUFFER_COUNT(binaries, struct code_row) ||
                    (kind == SAMPLE_REGION && value > REGION_ID_MAX);
    if (!sums->failed && node.kind == SAMPLE_REGION) {
        process_use_region(process, (uint32_t)value);
        node.id = id_mapping_get(&process->ids, DEF_REGION, value);
    } else if (!sums->failed && node.kind == SAMPLE_CODE) {
        struct code_row row = BUFFER_ITEMS(binaries, struct code_row)[kind - SAMPLE_CODE];
        row.address = value;
        node.id = definitions_add(process->definitions, DEF_CODE, &row);
    }
    return node;
}

void samples_read(struct samples *samples, struct process *process)
{
    struct buffer content = {0};
    struct buffer binaries = {0};
    struct cursor sums = cursor_over(NULL, 0);
    bool damaged = false;
    if (process->log.directory)
        process_log_note_read_error(
            &process->log, journal_samples_read(process->log.directory, &content, &sums, &damaged));

    /* A death during the very first write is no damage. */
    if (damaged && (process->log.flags & PROCESS_ENDED))
        process->log.damaged_bytes += content.size;
    samples->period_ns = cursor_number(&sums);
    samples->lost = cursor_number(&sums);
    samples->elapsed_ns = cursor_number(&sums);
    read_binaries(process, &sums, &binaries);
    while (cursor_left(&sums) > 0 && !sums.failed) {
        struct sample_node node =
            read_node(process, &sums, &binaries, BUFFER_COUNT(&samples->nodes, struct sample_node));
        if (!sums.failed)
            buffer_append(&samples->nodes, &node, sizeof node);
    }
    process->failed |= binaries.failed || samples->nodes.failed || process->log.failed;
    buffer_release(&binaries);
    buffer_release(&content);
}

void samples_put(const struct samples *samples, const struct id_mapping *global_ids,
                 struct buffer *entry)
{
    buffer_put_number(entry, samples->period_ns);
    buffer_put_number(entry, samples->lost);
    buffer_put_number(entry, samples->elapsed_ns);
    for (size_t i = 0; i < BUFFER_COUNT(&samples->nodes, struct sample_node); i++) {
        const struct sample_node *node = &BUFFER_ITEMS(&samples->nodes, struct sample_node)[i];
        uint64_t id = 0;
        if (node->kind == SAMPLE_CODE || node->kind == SAMPLE_REGION)
            id = id_mapping_get(global_ids, node->kind == SAMPLE_CODE ? DEF_CODE : DEF_REGION,
                                node->id);
        const uint64_t fields[] = {node->parent, node->kind, id, node->samples, node->ns};
        for (size_t field = 0; field < COUNT_OF(fields); field++)
            buffer_put_number(entry, fields[field]);
    }
}
