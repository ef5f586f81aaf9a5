#include "base/machine.h"

#include "base/files.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

void machine_cpu_model(char *out, size_t size)
{
    char start[1024];
    file_read_text("/proc/cpuinfo", start, sizeof start);
    const char *line = strstr(start, "model name");
    const char *model = line && strchr(line, ':') ? strchr(line, ':') + 1 : "";
    model += strspn(model, " ");
    text_format(out, size, "%.*s", (int)strcspn(model, "\n"), model);
}

void machine_cores_of(const cpu_set_t *cpus, cpu_set_t *cores)
{
    static uint16_t known[CPU_SETSIZE]; /* each CPU's core, plus one */
    CPU_ZERO(cores);
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        char path[96];
        char siblings[16];
        if (!known[cpu]) {
            text_format(path, sizeof path,
                        "/sys/devices/system/cpu/cpu%u/topology/thread_siblings_list", cpu);
            known[cpu] = (uint16_t)(1 + (file_read_text(path, siblings, sizeof siblings)
                                             ? strtoul(siblings, NULL, 10)
                                             : cpu));
        }
        CPU_SET(known[cpu] - 1U, cores);
    }
}

void machine_format_cpus(const cpu_set_t *cpus, char *out, size_t size)
{
    bool fits = true;
    out[0] = '\0';
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        if (cpu == 0 || !CPU_ISSET(cpu - 1, cpus))
            fits &= text_append(out, size, "%s%u", out[0] ? "," : "", cpu);
        else if (!CPU_ISSET(cpu + 1, cpus))
            fits &= text_append(out, size, "-%u", cpu);
    }
    if (!fits)
        out[0] = '\0';
}

void machine_parse_cpus(const char *text, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    for (char item[32]; text_next_item(&text, item, sizeof item);) {
        char *end;
        unsigned long first = strtoul(item, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, NULL, 10) : first;
        for (; first <= last && first < CPU_SETSIZE; first++)
            CPU_SET(first, cpus);
    }
}
