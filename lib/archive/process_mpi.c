/* Turns the log's entries about MPI objects into definitions. */
#include "archive/process.h"

#include <otf2/otf2.h>

static void read_group(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct cursor runs = cursor_bytes(fields);
    struct group_row row = {OTF2_GROUP_TYPE_COMM_SELF, NO_ID, PARADIGM_MPI, 0};
    if (cursor_left(&runs) > 0)
        row = (struct group_row){OTF2_GROUP_TYPE_COMM_GROUP,
                                 definitions_add_runs(process->definitions, runs), PARADIGM_MPI, 0};

    /* Readers need this group ahead of all that index into it. */
    definitions_add(process->definitions, DEF_GROUP,
                    &(struct group_row){OTF2_GROUP_TYPE_COMM_LOCATIONS, NO_ID, PARADIGM_MPI, 0});
    process_define(process, DEF_GROUP, id, &row);
}

static void read_comm(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct comm_row row = {.key = cursor_number(fields)};
    row.group = id_mapping_get(&process->ids, DEF_GROUP, cursor_number(fields));
    row.parent = id_mapping_get(&process->ids, DEF_COMM, cursor_number(fields) - 1);
    row.name = definitions_add_string(process->definitions, cursor_text(fields));
    row.priority = cursor_number(fields);
    if (row.group != NO_ID)
        process_define(process, DEF_COMM, id, &row);
}

static void read_rma_window(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct rma_window_row row = {.key = cursor_number(fields)};
    row.comm = id_mapping_get(&process->ids, DEF_COMM, cursor_number(fields));
    row.name = definitions_add_string(process->definitions, cursor_text(fields));
    row.priority = cursor_number(fields);
    if (row.comm != NO_ID)
        process_define(process, DEF_RMA_WINDOW, id, &row);
}

static void read_file(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct name_row row = {definitions_add_string(process->definitions, cursor_text(fields))};
    process_define(process, DEF_FILE, id, &row);
}

static void read_file_handle(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct file_handle_row row = {.key = cursor_number(fields)};
    row.comm = id_mapping_get(&process->ids, DEF_COMM, cursor_number(fields));
    row.file = id_mapping_get(&process->ids, DEF_FILE, cursor_number(fields));
    if (row.comm != NO_ID && row.file != NO_ID)
        process_define(process, DEF_FILE_HANDLE, id, &row);
}

bool process_read_mpi_entry(struct process *process, uint64_t kind, struct cursor *fields)
{
    static void (*const readers[])(struct process *, struct cursor *) = {
        [ENTRY_GROUP] = read_group,
        [ENTRY_COMM] = read_comm,
        [ENTRY_RMA_WINDOW] = read_rma_window,
        [ENTRY_FILE] = read_file,
        [ENTRY_FILE_HANDLE] = read_file_handle,
    };
    if (kind >= COUNT_OF(readers) || !readers[kind])
        return false;
    readers[kind](process, fields);
    return true;
}
