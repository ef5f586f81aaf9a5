#include "counters/perf_descriptor.h"

#include "base/files.h"
#include "base/text.h"
#include "host/descriptors.h"
#include "job/notice.h"
#include "job/settings.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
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

/* Arm lets a thread read only those counters for which it has asked with this bit. */
static uint64_t user_access_bit(const struct kernel_event *event)
{
#if defined(__aarch64__)
    return event->is_on_core && setting_number(SETTING_RDPMC) ? 2 : 0;
#else
    (void)event;
    return 0;
#endif
}

/* No group is pinned, so a program that counts for itself is never refused on our account. */
int perf_event_open_in(const struct kernel_event *event, int leader, uint64_t sample_period)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = event->type,
        .config = event->config[0],
        .config1 = event->config[1] | user_access_bit(event),
        .config2 = event->config[2],
        .sample_period = sample_period,
        .read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leader < 0,
        .exclude_user = !(event->modes & MODE_USER),
        .exclude_kernel = !(event->modes & MODE_KERNEL),
        .exclude_hv = !(event->modes & MODE_HYPERVISOR),
        /* No thread waits for these samples, so the watermark is as high as it can be. */
        .watermark = sample_period != 0,
        .wakeup_watermark = sample_period ? UINT32_MAX : 0};
    return perf_descriptor_open(&attributes, event->is_on_node ? -1 : 0,
                                event->is_on_node ? event->cpu : -1, leader, 0);
}

bool perf_event_opens_alone(const struct kernel_event *event)
{
    int fd = perf_event_open_in(event, -1, 0);
    if (fd >= 0)
        perf_descriptor_close(fd);
    return fd >= 0;
}

bool perf_descriptor_is_ours(int fd)
{
    uint64_t id;
    return ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0;
}

void perf_descriptor_close(int fd)
{
    if (perf_descriptor_is_ours(fd))
        close(fd);
    else
        descriptor_note_closed_by_host();
    descriptor_forget(fd);
}

static size_t mapping_size(size_t ring_pages)
{
    return (1 + ring_pages) * (size_t)sysconf(_SC_PAGESIZE);
}

/* It is populated, or its first use would count as the program's page fault. */
const volatile struct perf_event_mmap_page *perf_descriptor_map(int fd, size_t ring_pages)
{
    void *page = mmap(NULL, mapping_size(ring_pages), PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);
    if (page != MAP_FAILED)
        return page;
    remark("some counters cost a system call at each enter and leave, as their pages cannot be "
           "mapped (%s). Raise ulimit -l, or ask for a larger kernel.perf_event_mlock_kb",
           text_of_error(errno));
    return NULL;
}

void perf_descriptor_unmap(const volatile struct perf_event_mmap_page *page, size_t ring_pages)
{
    if (page)
        munmap((void *)page, mapping_size(ring_pages));
}

static void explain_permission(const struct kernel_event *event, char reason[REASON_MAX])
{
    char level[16];
    int allowed = event && event->is_on_node ? 0 : event && (event->modes & MODE_KERNEL) ? 1 : 2;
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

void perf_explain_refusal(int error, const struct kernel_event *event, char reason[REASON_MAX])
{
    if (error == EACCES || error == EPERM || error == ENOSYS)
        explain_permission(event, reason);
    else if (error == EMFILE || error == ENFILE)
        text_format(reason, REASON_MAX,
                    "some threads gave it up, to leave the program its file descriptors. Raise "
                    "the limit with ulimit -n");
    else if (error == ENOENT || error == EOPNOTSUPP || error == ENODEV)
        text_format(reason, REASON_MAX,
                    "this machine has no such hardware counter. papitrace events lists what can be "
                    "counted");
    else
        text_format(reason, REASON_MAX,
                    "the kernel rejects it (%s). Check the event's name and modifiers",
                    text_of_error(error));
}
