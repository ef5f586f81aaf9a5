#include "counters/perf_descriptor.h"

#include "base/descriptors.h"
#include "base/files.h"
#include "base/text.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int perf_descriptor_open(struct perf_event_attr *attributes, int pid, int cpu, int leader,
                         unsigned long flags)
{
    int fd = (int)syscall(SYS_perf_event_open, attributes, pid, cpu, leader,
                          flags | PERF_FLAG_FD_CLOEXEC);
    int kept = fd < 0 ? -1 : descriptor_keep(fd);
    if (fd >= 0 && kept < 0) {
        close(fd);
        errno = EMFILE;
    }
    return kept;
}

void perf_descriptor_close(int fd)
{
    uint64_t id;
    if (ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0)
        close(fd);
    else
        descriptor_note_closed_by_host();
    descriptor_forget(fd);
}

static void explain_permission(bool needs_kernel, char reason[REASON_MAX])
{
    char level[16];
    int allowed = needs_kernel ? 1 : 2;
    if (file_read_text("/proc/sys/kernel/perf_event_paranoid", level, sizeof level) &&
        strtol(level, NULL, 10) > allowed)
        text_format(reason, REASON_MAX,
                    "the kernel refuses it, as perf_event_paranoid is %s. Ask for sysctl "
                    "kernel.perf_event_paranoid=%d",
                    level, allowed);
    else
        text_format(reason, REASON_MAX,
                    "perf_event_open is refused, as containers and seccomp filters do. Allow that "
                    "call, for instance with docker run --cap-add PERFMON");
}

void perf_explain_refusal(int error, bool needs_kernel, char reason[REASON_MAX])
{
    if (error == EACCES || error == EPERM || error == ENOSYS)
        explain_permission(needs_kernel, reason);
    else if (error == EMFILE || error == ENFILE)
        text_format(reason, REASON_MAX,
                    "some threads gave it up, to leave the program its file descriptors. Raise "
                    "the limit with ulimit -n");
    else if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV)
        text_format(reason, REASON_MAX,
                    "this machine has no such hardware counter (virtual machines often have "
                    "none). Software events such as perf::TASK-CLOCK need no hardware");
    else
        text_format(reason, REASON_MAX,
                    "the kernel rejects it (%s). Check the event's name and modifiers",
                    text_of_error(error));
}
