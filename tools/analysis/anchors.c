#include "analysis/anchors.h"

#include "base/files.h"
#include "base/text.h"
#include "common/support.h"
#include "folder/folder.h"
#include "folder/ownership.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* What lies directly in one folder. */
struct survey {
    size_t anchors;
    char anchor[PATH_MAX];
    bool is_unfinished;
    bool has_ranks; /* of processes that each wrote their own trace */
};

/* The runs in its subfolders. */
struct inner_runs {
    bool wants_any; /* and not only those that papitrace has put beside the folder's own */
    size_t count;
    char newest[PATH_MAX]; /* an anchor, or "" */
    struct timespec newest_time;
    char other[PATH_MAX]; /* the folder of any one */
};

bool anchor_is_named(const char *name)
{
    return strlen(name) > strlen(ANCHOR_SUFFIX) && text_ends_with(name, ANCHOR_SUFFIX);
}

static bool survey_entry(const char *directory, const char *name, void *context)
{
    struct survey *survey = context;
    char path[PATH_MAX];
    uint32_t rank;
    if (!path_format(path, "%s/%s", directory, name))
        return true;
    if (anchor_is_named(name)) {
        survey->anchors++;
        path_format(survey->anchor, "%s", path);
    }
    survey->is_unfinished |= folder_is_staging(name) ||
                             (strcmp(name, JOURNALS_DIRECTORY) == 0 && ownership_has_run(path));
    survey->has_ranks |= name_number(name, "rank-", &rank);
    return true;
}

static bool starts_with_any(const char *name, const char *prefixes)
{
    for (char prefix[16]; text_next_item(&prefixes, prefix, sizeof prefix);)
        if (text_starts_with_nocase(name, prefix))
            return true;
    return false;
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

static bool survey_inner(const char *directory, const char *name, void *context)
{
    struct inner_runs *runs = context;
    struct survey survey = {0};
    struct stat status;
    char path[PATH_MAX];
    bool counts = runs->wants_any ? !starts_with_any(name, "earlier-,rank-,.")
                                  : starts_with_any(name, "run-,step-,attempt-");
    if (!counts || !path_format(path, "%s/%s", directory, name) ||
        !directory_visit(path, survey_entry, &survey) ||
        !(survey.anchors || survey.is_unfinished || survey.has_ranks))
        return true;
    if (runs->count++ == 0 || strverscmp(path, runs->other) > 0)
        path_format(runs->other, "%s", path);
    if (survey.anchors == 1 && stat(survey.anchor, &status) == 0 &&
        (!runs->newest[0] || is_later(status.st_mtim, runs->newest_time))) {
        path_format(runs->newest, "%s", survey.anchor);
        runs->newest_time = status.st_mtim;
    }
    return true;
}

static _Noreturn void explain_no_trace(const char *path, const struct survey *survey,
                                       const struct inner_runs *inner)
{
    if (survey->is_unfinished)
        exit(fail("the run in %s is not finished. Run: papitrace finish %s", path,
                  text_for_shell(path).text));
    if (survey->has_ranks)
        exit(fail("%s has no trace of its own. Try one inside it, such as %s/rank-0", path, path));
    if (inner->count > 0)
        exit(fail("%s has no trace of its own. To see the runs below it: papitrace list %s", path,
                  text_for_shell(path).text));
    exit(fail("%s holds no trace: it has no .otf2 file", path));
}

void anchor_choose(char anchor[PATH_MAX], const char *path)
{
    struct survey survey = {0};
    if (!directory_visit(path, survey_entry, &survey)) {
        if (errno != ENOTDIR)
            exit(fail("cannot read %s (%s)", path, text_of_error(errno)));
        if (!anchor_is_named(path) || !path_format(anchor, "%s", path))
            exit(fail("%s is not an OTF2 anchor file. Give a trace's folder, or its .otf2 file",
                      path));
        return;
    }
    if (survey.anchors > 1)
        exit(fail("%s holds several traces. Name one, such as %s", path, survey.anchor));
    struct inner_runs inner = {.wants_any = survey.anchors == 0 && !survey.is_unfinished &&
                                            !survey.has_ranks};
    directory_visit(path, survey_inner, &inner);
    if (survey.anchors == 0 && !inner.newest[0])
        explain_no_trace(path, &survey, &inner);

    path_format(anchor, "%s", survey.anchors ? survey.anchor : inner.newest);
    if (survey.anchors && inner.count > 0)
        fail("note: reading %s, the first of %zu runs here; another is %s. To see all: papitrace "
             "list %s",
             anchor, inner.count + 1, inner.other, text_for_shell(path).text);
    else if (inner.count + (survey.is_unfinished || survey.has_ranks) > 1)
        fail("note: reading %s, the newest trace of %zu runs here. To see all: papitrace list %s",
             anchor, inner.count + (survey.is_unfinished || survey.has_ranks),
             text_for_shell(path).text);
    else if (!survey.anchors)
        fail("note: reading %s", anchor);
    if (survey.is_unfinished)
        fail("note: %s also holds an unfinished run. For that one, run: papitrace finish %s", path,
             text_for_shell(path).text);
}
