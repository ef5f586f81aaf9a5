#include "record/thread_names.h"

#include "base/files.h"
#include "base/text.h"
#include "host/stacks.h"
#include "journal/log.h"
#include "record/facts.h"

#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct thread_name *enlisted;
static char program_name[16];

__attribute__((constructor(101))) static void note_program_name(void)
{
    prctl(PR_GET_NAME, program_name);
}

static void log_name(const struct thread_name *name)
{
    if (!name->link)
        return;
    size_t source = 0;
    while (source < NAME_SOURCE_COUNT && !name->texts[source][0])
        source++;
    if (source < NAME_SOURCE_COUNT)
        JOURNAL_LOG(ENTRY_THREAD, log_number(name->thread), log_text(name->texts[source]));
    else
        JOURNAL_LOG(ENTRY_THREAD, log_number(name->thread));
}

static bool read_system_name(pid_t id, char text[16])
{
    if (id == syscall(SYS_gettid))
        return prctl(PR_GET_NAME, text) == 0;
    char path[48];
    return text_format(path, sizeof path, "/proc/self/task/%d/comm", (int)id) &&
           file_read_text(path, text, 16);
}

/* A thread starts out with its creator's name, and LLVM gives all its workers the same. */
static bool is_own_name(const struct thread_name *name, const char *text)
{
    char of_main[16] = "";
    return strcmp(text, program_name) != 0 && strcmp(text, "openmp_worker") != 0 &&
           (name->id == getpid() || !read_system_name(getpid(), of_main) ||
            strcmp(text, of_main) != 0);
}

static bool take_system_name(struct thread_name *name)
{
    char text[sizeof name->seen] = "";
    if (!read_system_name(name->id, text) || strcmp(text, name->seen) == 0)
        return false;
    memcpy(name->seen, text, sizeof text);
    return is_own_name(name, text) &&
           text_format(name->texts[NAME_FROM_SYSTEM], sizeof name->texts[0], "%s", text);
}

static void log_binding(void *opaque)
{
    struct thread_name *name = opaque;
    facts_log_binding(name->thread, name->id, &name->binding);
}

void thread_name_enlist(struct thread_name *name, uint32_t thread)
{
    thread_name_delist(name);
    name->id = (pid_t)syscall(SYS_gettid);
    name->thread = thread;
    name->binding = 0;
    name->next = enlisted;
    name->link = &enlisted;
    if (enlisted)
        enlisted->link = &name->next;
    enlisted = name;
    take_system_name(name);
    log_name(name);
}

void thread_name_delist(struct thread_name *name)
{
    if (!name->link)
        return;
    *name->link = name->next;
    if (name->next)
        name->next->link = name->link;
    name->link = NULL;
}

void thread_names_delist_all(void)
{
    while (enlisted)
        thread_name_delist(enlisted);
}

void thread_name_set(struct thread_name *name, enum name_source source, const char *text)
{
    text_format(name->texts[source], sizeof name->texts[source], "%s", text);
    log_name(name);
}

void thread_name_refresh(struct thread_name *name)
{
    if (!name->link)
        return;
    if (take_system_name(name))
        log_name(name);
    stack_call_on_own(log_binding, name);
}

void thread_names_refresh(void)
{
    for (struct thread_name *name = enlisted; name; name = name->next)
        thread_name_refresh(name);
}
