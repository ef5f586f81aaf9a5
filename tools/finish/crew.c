#include "crew.h"

#include "../command.h"
#include "base/process.h"
#include "base/text.h"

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
#include "mpi/mpi_team.h"

#include <mpi.h>

static bool uses_mpi;
#endif

/* A member has a socket to its parent and to each child, which is all that a team's tree needs. */
static struct link {
    uint32_t member;
    int fd;
} links[TEAM_CHILDREN_MAX + 1];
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

static bool send_to(const struct team *team, uint32_t to, const void *data, size_t size)
{
    (void)team;
    return survive(send(link_to(to), data, size, MSG_NOSIGNAL) == (ssize_t)size);
}

static bool receive_from(const struct team *team, uint32_t from, void *data, size_t size)
{
    (void)team;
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

struct team crew_fork(uint32_t wanted)
{
    struct team team = {0, MAX_OF(wanted, 1U), send_to, receive_from};
    uint32_t children[TEAM_CHILDREN_MAX];
    fflush(NULL);
    for (size_t left = team_children(&team, children); left > 0;) {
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
        become_child(team.rank, own, ends[1]);
        team.rank = child;
        left = team_children(&team, children);
    }
    return team;
}

uint32_t crew_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}

bool crew_join_launched(struct team *team)
{
    struct launch launch = process_launch();
    if (!launch.several)
        return false;
#ifdef HAVE_MPI
    uses_mpi = PMPI_Init(NULL, NULL) == MPI_SUCCESS;
    *team = mpi_team_create();
    if (team->size > 1)
        return true;
#else
    (void)team;
#endif
    /* The launcher is not that of our MPI, so one of its processes does it all. */
    if (launch.rank == 0)
        return false;
    crew_leave();
    exit(EXIT_SUCCESS);
}

void crew_leave(void)
{
    while (link_count > 0)
        close(links[--link_count].fd);
#ifdef HAVE_MPI
    if (uses_mpi) {
        mpi_team_destroy();
        PMPI_Finalize();
        return;
    }
#endif
    while (wait(NULL) > 0)
        continue;
}
