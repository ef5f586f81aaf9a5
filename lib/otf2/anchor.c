#include "otf2/anchor.h"

#include "base/text.h"
#include "folder/folder.h"
#include "folder/marks.h"
#include "journal/format.h"
#include "otf2/losses.h"
#include "status/wording.h"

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

static void set_text(struct writer *writer, const char *name, const char *text)
{
    writer_check(writer, OTF2_Archive_SetProperty(writer->archive, name, text, true));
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
            set_text(writer, name, text);
    }
}

static void set_status(struct writer *writer, struct plan *plan)
{
    struct diagnosis diagnosis = diagnosis_of(&plan->survey, plan->job->process_count);
    struct buffer lines =
        diagnosis.failed ? (struct buffer){.failed = true} : wording_lines(&diagnosis);
    if (lines.failed)
        writer_fail(writer, "out of memory");
    unsigned number = 0;
    for (size_t start = 0; !lines.failed && start < lines.size;
         start += strlen((char *)lines.data + start) + 1) {
        char name[48];
        text_format(name, sizeof name, PROPERTY_STATUS "_%u", ++number);
        set_text(writer, name, (char *)lines.data + start);
    }
    buffer_release(&lines);
    diagnosis_release(&diagnosis);
}

static void set_gap_and_profile(struct writer *writer, const struct plan *plan)
{
    char gap[48];
    text_format(gap, sizeof gap, "%llu %llu", (unsigned long long)plan->gap.from,
                (unsigned long long)plan->gap.to);
    if (plan->gap.to > 0)
        set_text(writer, PROPERTY_GAP, gap);
    char id[24];
    text_format(id, sizeof id, "%llu", (unsigned long long)plan->profile_id);
    if (plan->has_profile)
        set_text(writer, PROPERTY_PROFILE, id);
    if (plan->has_samples)
        set_text(writer, PROPERTY_SAMPLES, id);
}

void anchor_describe(struct writer *writer, const struct definitions *definitions,
                     struct plan *plan, const char *machine_name, const char *description)
{
    OTF2_Archive *archive = writer->archive;
    writer_check(writer, OTF2_Archive_SetCreator(archive, ARCHIVE_CREATOR));
    writer_check(writer, OTF2_Archive_SetMachineName(archive, machine_name));
    writer_check(writer, OTF2_Archive_SetDescription(archive, description));
    set_text(writer, PROPERTY_VERSION, PACKAGE_VERSION);

    struct losses losses = losses_of(definitions);
    bool lost = losses.cut_short || losses.stopped_early || losses.damaged || losses.lost_ranks;
    bool whole = !lost && !losses.lacks_ranks && !plan->has_gap;
    set_flag(writer, PROPERTY_CUT_SHORT, losses.cut_short);
    set_flag(writer, PROPERTY_LACKS_EVENTS, lost);
    set_flag(writer, "OTF2::MPI_COMMUNICATION_COMPLETE",
             whole && !(losses.incomplete & INCOMPLETE_MPI));
    set_flag(writer, "OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE",
             whole && !(losses.incomplete & INCOMPLETE_TEAMS));
    set_flag(writer, "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE", whole);
    set_flag(writer, "OTF2::THREAD_LOCK_EVENT_COMPLETE",
             whole && !(losses.incomplete & INCOMPLETE_LOCKS));
    set_flag(writer, "OTF2::PTHREAD_LOCATION_REUSED", losses.shares_locations);
    char error[24];
    text_format(error, sizeof error, "%llu", (unsigned long long)losses.clock_error_ns);
    if (definitions_count(definitions, DEF_CLOCK) > 1)
        set_text(writer, PROPERTY_CLOCK_ERROR, error);
    set_texts(writer, definitions, DEF_NOTICE, PROPERTY_NOTICE, NOTICE_BYTES_MAX);
    set_texts(writer, definitions, DEF_FORMULA, PROPERTY_FORMULA, FORMULA_BYTES_MAX);
    set_gap_and_profile(writer, plan);
    if (plan->has_survey)
        set_status(writer, plan);
}
