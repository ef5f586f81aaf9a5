#include "analysis/trace_file.h"

#include "analysis/anchors.h"
#include "analysis/trace_definitions.h"
#include "base/files.h"
#include "base/text.h"
#include "common/support.h"
#include "folder/marks.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void trace_require_whole(const char *path)
{
    static const uint8_t end_mark[] = {2, 1};
    uint8_t last[sizeof end_mark] = {0};
    int fd = open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        exit(fail("cannot read %s (%s). A trace needs all the files beside its anchor", path,
                  text_of_error(errno)));
    file_read_at(fd, last, sizeof last, file_size(path) - sizeof last);
    close(fd);
    if (memcmp(last, end_mark, sizeof last) != 0)
        exit(fail("%s is truncated or is not OTF2. Copy the trace again", path));
}

/* Our own messages name the file and the remedy. */
static OTF2_ErrorCode keep_quiet(void *data, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)data, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    return code;
}

static bool has_flag(const struct trace *trace, const char *name, bool value)
{
    bool found;
    return OTF2_Reader_GetBoolProperty(trace->reader, name, &found) == OTF2_SUCCESS &&
           found == value;
}

static void read_texts(const struct trace *trace, const char *label, struct buffer *texts)
{
    for (unsigned number = 1;; number++) {
        char name[48];
        char *text = NULL;
        text_format(name, sizeof name, "%s_%u", label, number);
        if (OTF2_Reader_GetProperty(trace->reader, name, &text) != OTF2_SUCCESS)
            break;
        *PUSH(texts, char *) = text;
    }
}

static void read_numbers(const struct trace *trace, const char *name, uint64_t *first,
                         uint64_t *second)
{
    char *text = NULL;
    char *rest = NULL;
    if (OTF2_Reader_GetProperty(trace->reader, name, &text) != OTF2_SUCCESS)
        return;
    *first = strtoull(text, &rest, 10);
    *second = strtoull(rest, NULL, 10);
    free(text);
}

static void read_anchor(struct trace *trace)
{
    char *creator = NULL;
    char *description = NULL;
    OTF2_Reader_GetCreator(trace->reader, &creator);
    OTF2_Reader_GetDescription(trace->reader, &description);
    trace->is_ours = creator && strstr(creator, "papitrace");
    free(creator);
    trace->description = description ? description : "";
    trace->is_cut_short = has_flag(trace, PROPERTY_CUT_SHORT, true);
    trace->lacks_events = has_flag(trace, PROPERTY_LACKS_EVENTS, true);
    trace->lacks_communication = has_flag(trace, "OTF2::MPI_COMMUNICATION_COMPLETE", false);
    read_numbers(trace, PROPERTY_PROFILE, &trace->profile_id, &(uint64_t){0});
    read_numbers(trace, PROPERTY_SAMPLES, &trace->samples_id, &(uint64_t){0});
    read_numbers(trace, PROPERTY_GAP, &trace->gap_from, &trace->gap_to);
    read_texts(trace, PROPERTY_STATUS, &trace->status);
    read_texts(trace, PROPERTY_NOTICE, &trace->notices);
    read_texts(trace, PROPERTY_FORMULA, &trace->formulas);
}

OTF2_Reader *trace_new_reader(const struct trace *trace)
{
    char start[8];
    file_read_text(trace->anchor, start, sizeof start);
    OTF2_Reader *reader = strstr(start, "OTF2") && file_size(trace->anchor) >= 64
                              ? OTF2_Reader_Open(trace->anchor)
                              : NULL;
    if (!reader || OTF2_Reader_SetSerialCollectiveCallbacks(reader) != OTF2_SUCCESS)
        exit(fail("%s is truncated, or is not an anchor file that OTF2 " OTF2_VERSION " can read",
                  trace->anchor));
    return reader;
}

struct trace *trace_open(const char *path)
{
    struct trace *trace = allocate(1, sizeof *trace);
    trace->resumed_attribute = trace->calls_attribute = trace->site_attribute = NONE;
    trace->folded_calls_attribute = trace->folded_ns_attribute = NONE;
    trace->unfinished_attribute = NONE;
    trace->meeting_attribute = trace->neighbors_attribute = trace->polled_attribute = NONE;
    trace->run = (struct run_facts){"", "", "", "", "", "", ""};
    anchor_choose(trace->anchor, path);
    path_format(trace->stem, "%.*s", (int)(strlen(trace->anchor) - strlen(ANCHOR_SUFFIX)),
                trace->anchor);

    OTF2_Error_RegisterCallback(keep_quiet, NULL);
    trace->reader = trace_new_reader(trace);
    read_anchor(trace);

    char definitions[PATH_MAX];
    path_format(definitions, "%s.def", trace->stem);
    trace_require_whole(definitions);
    if (!trace_read_definitions(trace) || trace->ticks_per_second == 0)
        exit(fail("%s is damaged, or defines no clock. Copy the trace again", definitions));
    return trace;
}
