#include "counters/node_reader.h"

#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"
#include "host/descriptors.h"
#include "job/launch.h"
#include "job/notice.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Launchers name a local rank in many ways or not at all, and stale variables of an outer launcher
 * linger. So the first process to take a name wins. The name is an abstract socket's, which the
 * kernel gives to one holder, frees at its death and keeps out of every file system. Nothing can
 * connect to it, as it never listens. */
static bool win_election(void)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    text_format(address.sun_path + 1, sizeof address.sun_path - 1, "papitrace-node-%u-%llx",
                (unsigned)getuid(),
                (unsigned long long)hash_mix(hash_text(process_host()), launch_key()));
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
        descriptor_keep(fd) >= 0)
        return true;
    if (errno != EADDRINUSE)
        notice("counters of the whole node may be missing, as no process could be chosen to read "
               "them (%s). Allow local sockets, or raise ulimit -n",
               text_of_error(errno));
    if (fd >= 0)
        close(fd);
    return false;
}

bool node_reader_is_this_process(void)
{
    static bool is_decided;
    static bool has_won;
    if (!is_decided)
        has_won = !launch_of_process().several || win_election();
    is_decided = true;
    return has_won;
}
