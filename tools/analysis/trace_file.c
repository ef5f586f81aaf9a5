#include "analysis/trace_file.h"

#include "analysis/trace_definitions.h"
#include "base/files.h"
#include "base/text.h"
#include "common/support.h"
#include "folder/folder.h"
#include "folder/marks.h"
#include "folder/ownership.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ANCHOR_SUFFIX ".otf2"

struct survey {
    size_t anchors;
    char anchor[PATH_MAX];
    char nested[NAME_MAX + 1];
    bool unfinished;
};

static bool is_anchor_name(const char *name)
{
    return strlen(name) > strlen(ANCHOR_SUFFIX) && text_ends_with(name, ANCHOR_SUFFIX);
}

static bool survey_entry(const char *directory, const char *name, void *context)
{
    struct survey *survey = context;
    if (is_anchor_name(name)) {
        survey->anchors++;
        path_format(survey->anchor, "%s/%s", directory, name);
    }
    char inner[PATH_MAX];
    survey->unfinished |=
        folder_is_staging(name) ||
        (strcmp(name, JOURNALS_DIRECTORY) == 0 && path_format(inner, "%s/%s", directory, name) &&
         ownership_has_run(inner));
    if (text_starts_with_nocase(name, "rank-") || text_starts_with_nocase(name, "run-") ||
        (strcmp(name, survey->nested) > 0 && !text_starts_with_nocase(name, "earlier-") &&
         path_format(inner, "%s/%s", directory, name) && path_exists(inner, "traces.otf2")))
        text_format(survey->nested, sizeof survey->nested, "%s", name);
    return true;
}

static void find_anchor(char anchor[PATH_MAX], const char *path)
{
    struct survey survey = {0};
    if (!directory_visit(path, survey_entry, &survey)) {
        if (errno != ENOTDIR)
            exit(fail("cannot read %s (%s)", path, text_of_error(errno)));
        if (!is_anchor_name(path) || !path_format(anchor, "%s", path))
            exit(fail("%s is not an OTF2 anchor file. Give a trace's folder, or its .otf2 file",
                      path));
        return;
    }
    if (survey.anchors == 0 && survey.unfinished)
        exit(fail("the run in %s is not finished. Run: papitrace finish %s", path,
                  text_for_shell(path).text));
    if (survey.anchors == 0 && survey.nested[0])
        exit(fail("%s has no trace of its own. Try one inside it, such as %s/%s", path, path,
                  survey.nested));
    if (survey.anchors == 0)
        exit(fail("%s holds no trace: it has no .otf2 file", path));
    if (survey.anchors > 1)
        exit(fail("%s holds several traces. Name one, such as %s", path, survey.anchor));
    if (survey.unfinished)
        fail("note: %s also holds an unfinished run. For that one, run: papitrace finish %s", path,
             text_for_shell(path).text);
    path_format(anchor, "%s", survey.anchor);
}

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

static void read_anchor(struct trace *trace)
{
    char *creator = NULL;
    char *description = NULL;
    OTF2_Reader_GetCreator(trace->reader, &creator);
    OTF2_Reader_GetDescription(trace->reader, &description);
    trace->creator = creator ? creator : "";
    trace->description = description ? description : "";
    trace->lacks_events = has_flag(trace, PROPERTY_LACKS_EVENTS, true);
    trace->lacks_communication = has_flag(trace, "OTF2::MPI_COMMUNICATION_COMPLETE", false);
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
    trace->resumed_attribute = trace->calls_attribute = NONE;
    find_anchor(trace->anchor, path);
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
