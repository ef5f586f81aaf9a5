#include "folder/output.h"

#include "base/environment.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"
#include "folder/folder.h"
#include "job/batch.h"
#include "job/launch.h"
#include "job/notice.h"
#include "job/settings.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char default_folder[PATH_MAX];

void output_set_default(const char *folder)
{
    path_format(default_folder, "%s", folder);
}

static void generate_name(char name[PATH_MAX])
{
    if (default_folder[0] && !launch_of_process().several &&
        path_format(name, "%s", default_folder))
        return;
    time_t started = launch_time();
    struct tm local = {0};
    char stamp[32];
    localtime_r(&started, &local);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &local);
    path_format(name, "papitrace-%.128s-%s", process_program(), stamp);
}

static const char *variable_value(const char *name, size_t length)
{
    char variable[256];
    text_format(variable, sizeof variable, "%.*s", (int)length, name);
    const char *value = environment_get(variable);
    if (value && *value)
        return value;
    notice("PAPITRACE_OUTPUT uses the variable %s, which is not set. Using \"unset\"", variable);
    return "unset";
}

/* Appends what the placeholder at `pattern` stands for, and returns its length. */
static size_t expand_placeholder(struct output *output, const char *pattern, char name[PATH_MAX])
{
    const char *closing = strchr(pattern, '}');
    if (pattern[1] == 'q' && pattern[2] == '{' && closing) {
        size_t length = (size_t)(closing - pattern) + 1;
        text_append(name, PATH_MAX, "%s", variable_value(pattern + 3, length - 4));
        return length;
    }
    if (pattern[1] == 'j') {
        struct batch_job job = batch_job_of_process();
        text_append(name, PATH_MAX, "%s", job.name[0] ? job.name : "nojob");
        output->is_for_job = job.name[0] != '\0';
    } else if (pattern[1] == 'h') {
        text_append(name, PATH_MAX, "%s", process_host());
    } else if (pattern[1] == 'p') {
        text_append(name, PATH_MAX, "%ld", (long)getpid());
    } else {
        text_append(name, PATH_MAX, "%%");
        if (pattern[1] == '%')
            return 2;
        notice("PAPITRACE_OUTPUT has \"%.2s\", which is kept as it is. The placeholders are %%j, "
               "%%h, %%p, %%q{VAR} and %%%%",
               pattern);
        return 1;
    }
    return 2;
}

static void expand(struct output *output, const char *pattern, char name[PATH_MAX])
{
    name[0] = '\0';
    if (strncmp(pattern, "~/", 2) == 0 && environment_get("HOME")) {
        text_append(name, PATH_MAX, "%s", environment_get("HOME"));
        pattern++;
    }
    while (*pattern) {
        size_t plain = strcspn(pattern, "%");
        text_append(name, PATH_MAX, "%.*s", (int)plain, pattern);
        pattern += plain;
        if (*pattern)
            pattern += expand_placeholder(output, pattern, name);
    }
}

/* In a folder that anyone can write to, a name of our choosing may have been taken in advance. */
static void avoid_if_planted(char path[PATH_MAX])
{
    struct stat status;
    if (lstat(path, &status) == 0 && !directory_is_ours(path))
        text_append(path, PATH_MAX, "-%016llx", (unsigned long long)process_unique_number());
}

/* A family's members must agree, wherever each of them has gone since. */
static bool make_absolute(char out[PATH_MAX], const char *name)
{
    if (name[0] == '/' || default_folder[0] != '/')
        return setting_make_absolute(out, SETTING_OUTPUT, name);
    char beside[PATH_MAX];
    int length = (int)(strrchr(default_folder, '/') - default_folder);
    return path_format(beside, "%.*s/%s", length, default_folder, name) &&
           path_make_absolute(out, beside);
}

static bool name_own_folder(struct output *output)
{
    struct launch launch = launch_of_process();
    if (!launch.several)
        return path_format(output->own, "%s", output->folder);
    bool named = path_format(output->own, "%s/rank-%u", output->folder, launch.rank);
    if (named)
        avoid_if_planted(output->own);
    return named;
}

void output_choose(struct output *output)
{
    char name[PATH_MAX];
    *output = (struct output){.generated = !setting_text(SETTING_OUTPUT)[0],
                              .setting_hash = hash_text(setting_text(SETTING_OUTPUT))};
    if (output->generated)
        generate_name(name);
    else
        expand(output, setting_text(SETTING_OUTPUT), name);

    bool named = make_absolute(output->folder, name);
    if (named && output->generated)
        avoid_if_planted(output->folder);
    output->error = named && name_own_folder(output) ? 0 : errno;
    output->run_key = launch_of_process().several ? launch_key() : process_unique_number();
}

/* Makes a link with the key, or finds that one of this run's processes has. It fails only if the
 * link is another run's, so that a file system without links costs no trace. */
static bool take_number(const struct output *output, unsigned number)
{
    char link[PATH_MAX];
    char key[24];
    char found[sizeof key] = "";
    text_format(key, sizeof key, "%016llx", (unsigned long long)output->run_key);
    return !path_format(link, "%s/" RUN_LINK_PREFIX "%u", output->folder, number) ||
           symlink(key, link) == 0 || readlink(link, found, sizeof found - 1) < 0 ||
           strcmp(found, key) == 0;
}

void output_settle_in_job(struct output *output)
{
    if (!output->is_for_job || output->has_settled || output->error)
        return;
    output->has_settled = true;
    if (!directory_create_with_parents(output->folder) || take_number(output, 1))
        return;
    struct batch_job job = batch_job_of_process();
    unsigned number = 2;
    while (!job.has_step && !take_number(output, number))
        number++;
    char attempt[32] = "";
    if (job.attempt > 1)
        text_format(attempt, sizeof attempt, "attempt-%u-", job.attempt);
    if (strcmp(output->own, output->folder) != 0)
        path_format(output->unsettled_own, "%s", output->own);
    if (!text_append(output->folder, sizeof output->folder, "/%s%s-%u", attempt,
                     job.has_step ? "step" : "run", job.has_step ? job.step : number) ||
        !name_own_folder(output))
        output->error = ENAMETOOLONG;
}

/* Where hosts have keys of their own, each would take a number. In an MPI job only the first rank's
 * counts, so such processes wait until they know whether they are in one. */
static void settle_if_all_agree(struct output *output)
{
    if (!launch_of_process().several || launch_key_spans_hosts())
        output_settle_in_job(output);
}

bool output_setting_has_changed(const struct output *output)
{
    return output->setting_hash != hash_text(setting_text(SETTING_OUTPUT));
}

void output_choose_for_child(struct output *output, const char *parent_folder)
{
    settle_if_all_agree(output);
    output->is_for_job = false;
    char children[PATH_MAX];
    bool named = path_format(children, "%s/" CHILDREN_DIRECTORY, parent_folder);
    avoid_if_planted(children);
    if (!named || !path_format(output->own, "%s/%s-%ld", children, process_host(), (long)getpid()))
        output->error = errno;
    path_format(output->folder, "%s", output->own);
    output->generated = false;
}

bool output_create_staging(struct output *output, char staging[PATH_MAX])
{
    settle_if_all_agree(output);
    errno = output->error;
    if (output->error || !folder_name_staging(staging, output->own))
        return false;
    output->created = !path_exists(output->folder, ".");

    /* Another process may tidy the empty folder away between the two steps. */
    for (int attempt = 0; attempt < 10; attempt++) {
        if (directory_create_with_parents(output->own) && mkdir(staging, 0700) == 0)
            return true;
        if (errno != ENOENT)
            break;
    }
    return false;
}

void output_tidy(const struct output *output, const char *claimed)
{
    if (output->unsettled_own[0])
        rmdir(output->unsettled_own);
    if (strcmp(output->own, output->folder) != 0)
        rmdir(output->own);
    if ((output->created || output->generated) && strcmp(claimed, output->folder) != 0)
        rmdir(output->folder);
}
