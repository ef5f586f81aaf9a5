#include "archive/anchor.h"

#include "archive/folder.h"
#include "base/notice.h"
#include "base/text.h"
#include "journal/format.h"

#include <string.h>

/* The anchor file has to fit one of libotf2's smallest chunks. */
enum {
    NOTICE_BYTES_MAX = 160 * 1024,
    LOSSES_NAMED_MAX = 20
};

/* The sums over all processes; `flags` has those that any has, `priority` those that all have. */
static struct process_row total_of(const struct definitions *definitions)
{
    struct process_row total = {.priority = UINT64_MAX};
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_PROCESS); id++) {
        const struct process_row *process = definitions_row(definitions, DEF_PROCESS, id);
        total.flags |= process->flags;
        total.priority &= process->flags;
        total.incomplete |= process->incomplete;
        total.interrupted_calls += process->interrupted_calls;
        total.calls_after_stop += process->calls_after_stop;
        total.unknown_records += process->unknown_records;
        total.damaged_log_bytes += process->damaged_log_bytes;
    }
    return total;
}

static uint64_t report_lost_events(const struct definitions *definitions, bool aloud)
{
    uint64_t affected = 0;
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_LOCATION); id++) {
        const struct location_row *location = definitions_row(definitions, DEF_LOCATION, id);
        char size[SIZE_TEXT_MAX];
        if (location->lost_bytes > 0 && ++affected <= LOSSES_NAMED_MAX && aloud)
            notice("rank %u, thread %u: %s of its journal is damaged or missing. The events before "
                   "and after are in the trace",
                   (unsigned)location->rank, (unsigned)location->thread,
                   text_of_size(size, location->lost_bytes));
    }
    if (affected > LOSSES_NAMED_MAX && aloud)
        notice("%llu more threads have lost events",
               (unsigned long long)(affected - LOSSES_NAMED_MAX));
    return affected;
}

void anchor_report_losses(const struct definitions *definitions)
{
    struct process_row total = total_of(definitions);
    report_lost_events(definitions, true);
    if (total.interrupted_calls > 0)
        notice("%llu calls were dropped because they interrupted another papitrace call on the "
               "same thread, as a signal handler may",
               (unsigned long long)total.interrupted_calls);
    if (total.calls_after_stop > 0)
        notice("%llu regions began after recording had stopped, and are not in the trace",
               (unsigned long long)total.calls_after_stop);
    if (total.unknown_records > 0)
        notice("%llu records of unknown kinds were skipped. A newer papitrace may know them",
               (unsigned long long)total.unknown_records);
}

static void set_flag(struct writer *writer, const char *name, bool value)
{
    writer_check(writer, OTF2_Archive_SetBoolProperty(writer->archive, name, value, true));
}

static void set_notices(struct writer *writer, const struct definitions *definitions)
{
    size_t bytes = 0;
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_NOTICE); id++) {
        const struct name_row *row = definitions_row(definitions, DEF_NOTICE, id);
        const char *text = definitions_string(definitions, row->name);
        char name[48];
        text_format(name, sizeof name, "PAPITRACE::NOTICE_%u", id + 1);
        bytes += sizeof name + strlen(text);
        if (bytes > NOTICE_BYTES_MAX)
            text = "more notices were given than fit here";
        if (text[0])
            writer_check(writer, OTF2_Archive_SetProperty(writer->archive, name, text, true));
        if (bytes > NOTICE_BYTES_MAX)
            break;
    }
}

void anchor_describe(struct writer *writer, const struct definitions *definitions,
                     const char *machine_name, const char *description)
{
    OTF2_Archive *archive = writer->archive;
    writer_check(writer, OTF2_Archive_SetCreator(archive, ARCHIVE_CREATOR));
    writer_check(writer, OTF2_Archive_SetMachineName(archive, machine_name));
    writer_check(writer, OTF2_Archive_SetDescription(archive, description));
    writer_check(writer,
                 OTF2_Archive_SetProperty(archive, "PAPITRACE::VERSION", PACKAGE_VERSION, true));

    struct process_row total = total_of(definitions);
    bool whole = (total.priority & PROCESS_ENDED) && !(total.flags & PROCESS_STOPPED_EARLY) &&
                 total.damaged_log_bytes == 0 && report_lost_events(definitions, false) == 0;
    set_flag(writer, "OTF2::MPI_COMMUNICATION_COMPLETE",
             whole && !(total.incomplete & INCOMPLETE_MPI));
    set_flag(writer, "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE", whole);
    set_flag(writer, "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE", whole);
    set_flag(writer, "OTF2::THREAD_LOCK_EVENT_COMPLETE", whole);
    set_flag(writer, "OTF2::PTHREAD_LOCATION_REUSED", false);
    set_notices(writer, definitions);
}
