#include "otf2/anchor.h"

#include "base/text.h"
#include "folder/folder.h"
#include "folder/marks.h"
#include "journal/format.h"
#include "otf2/losses.h"

#include <string.h>

/* The anchor file has to fit one of libotf2's smallest chunks. */
enum {
    NOTICE_BYTES_MAX = 160 * 1024,
    FORMULA_BYTES_MAX = 32 * 1024
};

static void set_flag(struct writer *writer, const char *name, bool value)
{
    writer_check(writer, OTF2_Archive_SetBoolProperty(writer->archive, name, value, true));
}

/* Writes the texts of one kind as the properties `label`_1, _2 and so on. */
static void set_texts(struct writer *writer, const struct definitions *definitions,
                      enum definition_kind kind, const char *label, size_t bytes_max)
{
    size_t bytes = 0;
    for (uint32_t id = 0; id < definitions_count(definitions, kind) && bytes <= bytes_max; id++) {
        const struct name_row *row = definitions_row(definitions, kind, id);
        const char *text = definitions_string(definitions, row->name);
        char name[48];
        text_format(name, sizeof name, "%s_%u", label, id + 1);
        bytes += sizeof name + strlen(text);
        if (bytes > bytes_max)
            text = "more were given than fit here";
        if (text[0])
            writer_check(writer, OTF2_Archive_SetProperty(writer->archive, name, text, true));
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
                 OTF2_Archive_SetProperty(archive, PROPERTY_VERSION, PACKAGE_VERSION, true));

    struct losses losses = losses_of(definitions);
    bool lost = losses.cut_short || losses.stopped_early || losses.damaged || losses.lost_ranks;
    bool whole = !lost && !losses.lacks_ranks;
    set_flag(writer, PROPERTY_CUT_SHORT, losses.cut_short);
    set_flag(writer, PROPERTY_LACKS_EVENTS, lost);
    set_flag(writer, "OTF2::MPI_COMMUNICATION_COMPLETE",
             whole && !(losses.incomplete & INCOMPLETE_MPI));
    set_flag(writer, "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE",
             whole && !(losses.incomplete & INCOMPLETE_TEAMS));
    set_flag(writer, "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE", whole);
    set_flag(writer, "OTF2::THREAD_LOCK_EVENT_COMPLETE",
             whole && !(losses.incomplete & INCOMPLETE_LOCKS));
    set_flag(writer, "OTF2::PTHREAD_LOCATION_REUSED", false);
    char error[24];
    text_format(error, sizeof error, "%llu", (unsigned long long)losses.clock_error_ns);
    if (definitions_count(definitions, DEF_CLOCK) > 1)
        writer_check(writer, OTF2_Archive_SetProperty(archive, PROPERTY_CLOCK_ERROR, error, true));
    set_texts(writer, definitions, DEF_NOTICE, PROPERTY_NOTICE, NOTICE_BYTES_MAX);
    set_texts(writer, definitions, DEF_FORMULA, PROPERTY_FORMULA, FORMULA_BYTES_MAX);
}
