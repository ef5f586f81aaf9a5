#include "folder/output.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"
#include "folder/folder.h"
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
    const char *value = getenv(variable);
    if (value && *value)
        return value;
    notice("PAPITRACE_OUTPUT uses the variable %s, which is not set. Using \"unset\"", variable);
    return "unset";
}

/* Appends what the placeholder at `pattern` stands for, and returns its length. */
static size_t expand_placeholder(const char *pattern, char name[PATH_MAX])
{
    const char *closing = strchr(pattern, '}');
    if (pattern[1] == 'q' && pattern[2] == '{' && closing) {
        size_t length = (size_t)(closing - pattern) + 1;
        text_append(name, PATH_MAX, "%s", variable_value(pattern + 3, length - 4));
        return length;
    }
    if (pattern[1] == 'j') {
        text_append(name, PATH_MAX, "%s", launch_batch_job() ? launch_batch_job() : "nojob");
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

static void expand(const char *pattern, char name[PATH_MAX])
{
    name[0] = '\0';
    if (strncmp(pattern, "~/", 2) == 0 && getenv("HOME")) {
        text_append(name, PATH_MAX, "%s", getenv("HOME"));
        pattern++;
    }
    while (*pattern) {
        size_t plain = strcspn(pattern, "%");
        text_append(name, PATH_MAX, "%.*s", (int)plain, pattern);
        pattern += plain;
        if (*pattern)
            pattern += expand_placeholder(pattern, name);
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

void output_choose(struct output *output)
{
    char name[PATH_MAX];
    *output = (struct output){.generated = !setting_text(SETTING_OUTPUT)[0],
                              .setting_hash = hash_text(setting_text(SETTING_OUTPUT))};
    if (output->generated)
        generate_name(name);
    else
        expand(setting_text(SETTING_OUTPUT), name);

    struct launch launch = launch_of_process();
    bool named = make_absolute(output->folder, name);
    if (named && output->generated)
        avoid_if_planted(output->folder);
    named =
        named && path_format(output->own, "%s", output->folder) &&
        (!launch.several || path_format(output->own, "%s/rank-%u", output->folder, launch.rank));
    if (named && launch.several)
        avoid_if_planted(output->own);
    output->error = named ? 0 : errno;
}

bool output_setting_has_changed(const struct output *output)
{
    return output->setting_hash != hash_text(setting_text(SETTING_OUTPUT));
}

void output_choose_for_child(struct output *output, const char *parent_folder)
{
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
    if (strcmp(output->own, output->folder) != 0)
        rmdir(output->own);
    if ((output->created || output->generated) && strcmp(claimed, output->folder) != 0)
        rmdir(output->folder);
}
