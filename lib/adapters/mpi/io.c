#include "adapters/mpi/io.h"

#include "adapters/mpi/comms.h"
#include "adapters/mpi/completion.h"
#include "base/files.h"
#include "host/guard.h"

struct file_handle {
    uint32_t id;
    struct request split; /* a file has at most one split collective under way */
};

static struct object_table handle_table;

static uint32_t log_file(const char *name, size_t length)
{
    static _Atomic uint32_t file_count;
    GUARD(NO_LOCK);
    char given[PATH_MAX];
    char absolute[PATH_MAX];
    copy_text(given, sizeof given, name, length);

    /* A colon marks the prefix with which a program picks MPI's file system driver. */
    bool resolved = !strchr(given, ':') && path_make_absolute(absolute, given);
    uint32_t id = file_count++;
    JOURNAL_LOG(ENTRY_FILE, log_number(id), log_text(resolved ? absolute : given));
    return id;
}

static uint64_t open_flags_of(int mode)
{
    static const struct {
        int mode;
        unsigned flags;
    } meanings[] = {{MPI_MODE_RDONLY, OPEN_READ},
                    {MPI_MODE_WRONLY, OPEN_WRITE},
                    {MPI_MODE_RDWR, OPEN_READ | OPEN_WRITE},
                    {MPI_MODE_CREATE, OPEN_CREATE},
                    {MPI_MODE_EXCL, OPEN_EXCLUSIVE},
                    {MPI_MODE_UNIQUE_OPEN, OPEN_UNIQUE},
                    {MPI_MODE_SEQUENTIAL, OPEN_SEQUENTIAL},
                    {MPI_MODE_APPEND, OPEN_APPEND},
                    {MPI_MODE_DELETE_ON_CLOSE, OPEN_DELETE_ON_CLOSE}};
    uint64_t flags = 0;
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (mode & meanings[i].mode)
            flags |= meanings[i].flags;
    return flags;
}

void io_opened(struct call *call, MPI_Comm comm, const char *name, size_t length, int mode,
               MPI_File file)
{
    object_forget(&handle_table, KEY_OF(file));
    const struct comm *known = comm_of_call(call, comm);
    uint32_t id = 0;
    struct file_handle *handle =
        known ? object_add(&handle_table, KEY_OF(file), sizeof *handle, &id) : NULL;
    if (!handle)
        return;
    handle->id = id = adapter_new_file_handle();
    uint64_t key = object_key(comm_origin(known, "file"));

    uint32_t file_id = log_file(name, length);
    JOURNAL_LOG(ENTRY_FILE_HANDLE, log_number(id), log_number(key), log_number(known->id),
                log_number(file_id));
    if (call->track)
        EVENT_AT_RETURN(call, RECORD_IO_OPEN, io_open, .handle = id, .flags = open_flags_of(mode));
}

void io_about_to_close(struct call *call, MPI_File file)
{
    object_remember(call, &handle_table, KEY_OF(file));
}

void io_closed(struct call *call)
{
    const struct file_handle *handle = call->object;
    if (handle && call->track)
        EVENT_AT_RETURN(call, RECORD_IO_CLOSE, io_close, .handle = handle->id);
    object_release(call, &handle_table);
}

void io_deleted(struct call *call, const char *name, size_t length)
{
    if (call->track)
        EVENT_AT_RETURN(call, RECORD_IO_DELETE, io_delete, .file = log_file(name, length));
}

static struct file_handle *handle_for_events(const struct call *call, MPI_File file)
{
    return call->track ? object_find(&handle_table, KEY_OF(file)) : NULL;
}

/* Offsets count the elements of the file's view, as in the call. Reading the shared pointer would
 * be I/O of our own, so after a relative seek it is left undefined. */
void io_sought(struct call *call, MPI_File file, MPI_Offset offset, int whence, bool shared)
{
    const struct file_handle *handle = handle_for_events(call, file);
    if (!handle)
        return;
    MPI_Offset position = whence == MPI_SEEK_SET ? offset : -1;
    if (!shared && whence != MPI_SEEK_SET)
        PMPI_File_get_position(file, &position);
    uint64_t origin = (uint64_t)(whence != MPI_SEEK_SET) + (whence == MPI_SEEK_END);
    EVENT_AT_RETURN(call, RECORD_IO_SEEK, io_seek, .handle = handle->id, .offset = offset,
                    .origin = origin, .position = (uint64_t)position);
}

static struct request begin(struct call *call, const struct file_handle *handle, unsigned flags,
                            struct blocks data)
{
    struct request transfer = {.id = request_new_id(),
                               .kind = REQUEST_IO,
                               .open = true,
                               .object = handle->id,
                               .tag = flags & (IO_WRITE | IO_FLUSH)};
    EVENT_AT_ENTRY(call, RECORD_IO_BEGIN, io_begin, .handle = handle->id, .operation = transfer.id,
                   .flags = flags, .bytes = block_bytes(call, data, 0));
    return transfer;
}

void io_done(struct call *call, MPI_File file, unsigned flags, struct blocks data,
             const void *status)
{
    const struct file_handle *handle = handle_for_events(call, file);
    if (!handle)
        return;
    MPI_Status converted;
    struct request transfer = begin(call, handle, flags, data);
    bool moved_data = status && data.count > 0;
    EVENT_AT_RETURN(call, RECORD_IO_DONE, io_done, .handle = handle->id, .operation = transfer.id,
                    .action = transfer.tag + 1,
                    .bytes =
                        moved_data ? bytes_in_status(status_at(call, status, 0, &converted)) : 0);
}

void io_issued(struct call *call, MPI_File file, unsigned flags, struct blocks data,
               const void *request)
{
    struct file_handle *handle = handle_for_events(call, file);
    if (!handle) {
        request_without_events(call, request);
        return;
    }
    struct request transfer = begin(call, handle, flags | IO_NONBLOCKING, data);
    EVENT_AT_RETURN(call, RECORD_IO_ISSUED, io_step, .handle = handle->id,
                    .operation = transfer.id);
    if (request)
        request_follow(call, request, &transfer);
    else
        handle->split = transfer;
}

void io_split_ended(struct call *call, MPI_File file, const void *status)
{
    struct file_handle *handle = object_find(&handle_table, KEY_OF(file));
    if (!handle)
        return;
    MPI_Status converted;
    request_write_end(call, &handle->split, status_at(call, status, 0, &converted));
    handle->split.open = false;
}
