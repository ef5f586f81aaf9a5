#include "common/helpers.h"

#include "adapters/mpi_entry/catalog.h"
#include "base/files.h"
#include "base/text.h"
#include "common/installation.h"
#include "common/support.h"
#include "job/launch.h"

#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void (*end_mpi)(void);
static bool is_leader = true;
static struct helper_messages words = {
    .lost_worker = "a worker process has failed. If it gave no reason, memory may be short"};

/* A member has a socket to its parent and to each child, which is all that a crew's tree needs. */
static struct link {
    uint32_t member;
    int fd;
} links[CREW_CHILDREN_MAX + 1];
static size_t link_count;

static int link_to(uint32_t member)
{
    for (size_t i = 0; i < link_count; i++)
        if (links[i].member == member)
            return links[i].fd;
    return -1;
}

static bool survive(bool delivered)
{
    if (delivered)
        return true;
    if (is_leader)
        fail("%s", words.lost_worker);
    exit(EXIT_FAILURE);
}

static const int stop_signals[] = {SIGTERM, SIGXCPU, SIGHUP, SIGINT};

static void report_stop(int number)
{
    const char *message = number == SIGINT || number == SIGHUP ? words.interrupted : words.stopped;
    if (is_leader && write(STDERR_FILENO, message, strlen(message)) < 0)
        errno = 0;
    raise(number);
}

/* A batch system signals every process, in any order. Workers ignore that and die with their
 * parent, so that it is the leader who tells the cause. */
static void handle_stops_with(void (*handler)(int))
{
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction action;
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaction(stop_signals[i],
                      &(struct sigaction){.sa_handler = handler, .sa_flags = (int)SA_RESETHAND},
                      NULL);
    }
}

void helpers_explain_with(const struct helper_messages *messages)
{
    words = *messages;
    handle_stops_with(report_stop);
}

static bool send_to(const struct crew *crew, uint32_t to, const void *data, size_t size)
{
    (void)crew;
    return survive(send(link_to(to), data, size, MSG_NOSIGNAL) == (ssize_t)size);
}

static bool receive_from(const struct crew *crew, uint32_t from, void *data, size_t size)
{
    (void)crew;
    return survive(size == 0 || recv(link_to(from), data, size, MSG_WAITALL) == (ssize_t)size);
}

static void become_child(uint32_t parent, pid_t parent_pid, int fd)
{
    is_leader = false;
    handle_stops_with(SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent_pid)
        _exit(EXIT_FAILURE);
    while (link_count > 0)
        close(links[--link_count].fd);
    links[link_count++] = (struct link){parent, fd};
}

struct crew helpers_fork(uint32_t wanted)
{
    struct crew crew = {0, MAX_OF(wanted, 1U), send_to, receive_from};
    uint32_t children[CREW_CHILDREN_MAX];
    fflush(NULL);
    for (size_t left = crew_children(&crew, children); left > 0;) {
        uint32_t child = children[--left];
        int ends[2];
        pid_t own = getpid();
        pid_t pid = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
        if (pid < 0)
            exit(fail("cannot start a worker (%s). Try --jobs 1", text_of_error(errno)));
        close(ends[pid == 0 ? 0 : 1]);
        if (pid > 0) {
            links[link_count++] = (struct link){child, ends[0]};
            continue;
        }
        become_child(crew.rank, own, ends[1]);
        crew.rank = child;
        left = crew_children(&crew, children);
    }
    return crew;
}

uint32_t helpers_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

/* The command links no MPI, and loads one only if it has an adapter for the launcher's. */
static bool start_mpi(struct crew *crew)
{
    const char *family = catalog_family_of_launcher();
    struct installed_adapter adapter;
    char path[PATH_MAX];
    void *module = family && installation_library(path) &&
                           catalog_load_mpi(path, family, &adapter) &&
                           path_format(path, "%s-crew.so", adapter.stem)
                       ? dlopen(path, RTLD_NOW)
                       : NULL;
    if (!module || !((bool (*)(struct crew *))dlsym(module, "papitrace_crew_start"))(crew))
        return false;
    end_mpi = (void (*)(void))dlsym(module, "papitrace_crew_end");
    return true;
}

bool helpers_join_launched(struct crew *crew)
{
    struct launch launch = launch_of_process();
    is_leader = launch.rank == 0 || !launch.several;
    if (!launch.several)
        return false;
    if (start_mpi(crew) && crew->size > 1)
        return true;

    /* There is no MPI for this launcher, so one of its processes does it all. */
    if (launch.rank == 0)
        return false;
    helpers_leave();
    exit(EXIT_SUCCESS);
}

void helpers_leave(void)
{
    while (link_count > 0)
        close(links[--link_count].fd);
    if (end_mpi) {
        end_mpi();
        return;
    }
    while (wait(NULL) > 0)
        continue;
}
