#include "commands/finish/helpers.h"

#include "base/text.h"
#include "job/launch.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef HAVE_MPI
#include "adapters/mpi/mpi_crew.h"
#include "common/support.h"

#include <mpi.h>

static bool uses_mpi;
#endif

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

/* The journals are untouched until the archive is whole, so it is safe to give up at any point. */
static bool survive(bool delivered)
{
    if (!delivered)
        exit(fail("a worker process died. Run the command again, perhaps with fewer --jobs"));
    return true;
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

bool helpers_join_launched(struct crew *crew)
{
    struct launch launch = launch_of_process();
    if (!launch.several)
        return false;
#ifdef HAVE_MPI
    uses_mpi = PMPI_Init(NULL, NULL) == MPI_SUCCESS;
    *crew = mpi_crew_create();
    if (crew->size > 1)
        return true;
#else
    (void)crew;
#endif
    /* The launcher is not that of our MPI, so one of its processes does it all. */
    if (launch.rank == 0)
        return false;
    helpers_leave();
    exit(EXIT_SUCCESS);
}

void helpers_leave(void)
{
    while (link_count > 0)
        close(links[--link_count].fd);
#ifdef HAVE_MPI
    if (uses_mpi) {
        mpi_crew_destroy();
        PMPI_Finalize();
        return;
    }
#endif
    while (wait(NULL) > 0)
        continue;
}
