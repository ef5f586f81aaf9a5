#include "commands/doctor/counting.h"

#include "commands/doctor/verdict.h"
#include "common/probe.h"

#include "base/files.h"
#include "counters/core_types.h"
#include "counters/papi_library.h"
#include "counters/perf_descriptor.h"
#include "counters/selection.h"
#include "job/notice.h"
#include "job/settings.h"

#include <string.h>

static void check_kernel(void)
{
    char level[16];
    file_read_text("/proc/sys/kernel/perf_event_paranoid", level, sizeof level);
    struct kernel_event faults = generic_event_in(generic_event_named("page-faults"), MODE_USER);
    if (perf_event_opens_alone(&faults)) {
        give_verdict(FINE, "kernel", "perf_event_open is permitted (perf_event_paranoid is %s)",
                     level);
        return;
    }
    char reason[REASON_MAX];
    perf_explain_refusal(errno, &faults, reason);
    give_verdict(WARNING, "kernel", "only CPU time, faults and context switches can be counted: %s",
                 reason);
}

static void check_cpu(const void *unused)
{
    (void)unused;
    char text[REASON_MAX];
    struct counters *cycles = selection_open_one("cycles", text);
    if (!cycles) {
        give_verdict(WARNING, "CPU", "cycles cannot be counted: %s", text);
        return;
    }
    give_verdict(FINE, "CPU", "hardware counters work, and are read with %s",
                 counters_method(cycles, 0));
    if (core_types_missed_by(&cycles->list[0].definition, text, sizeof text))
        give_verdict(WARNING, "CPU",
                     "counters miss what runs on %s. Pin programs to the other cores", text);
}

static void check_presets(const void *unused)
{
    (void)unused;
    const struct papi_library *papi = papi_library_for(CPU_COMPONENT);
    if (!papi->is_started)
        give_verdict(WARNING, "PAPI", "%s", papi->problem);
    else if (papi->problem[0])
        give_verdict(WARNING, "PAPI",
                     "%s, so most presets are missing. If the kernel permits counting, install a "
                     "newer PAPI and libpfm4",
                     papi->problem);
    else
        give_verdict(FINE, "PAPI", PAPI_DIRECTORY "/" PAPI_SONAME " knows this CPU");
}

/* Asking for the first event makes a component that starts lazily do so. */
static void check_component(const void *name)
{
    const struct papi_library *papi = papi_library_for(name);
    if (!papi->problem[0])
        papi->enum_cmp_event(&(int){PAPI_NATIVE_MASK}, PAPI_ENUM_FIRST, papi->component);
    if (papi_library_for(name)->problem[0])
        give_verdict(papi->is_started ? FINE : WARNING, "component", "%s", papi->problem);
    else
        give_verdict(FINE, "component", "PAPI's %s component works", (const char *)name);
}

void check_counting(void)
{
    check_kernel();
    const char *trouble = probe_run(check_cpu, NULL);
    if (trouble)
        give_verdict(PROBLEM, "CPU", "counting cycles %s. Set PAPITRACE_RDPMC=off", trouble);
    if ((trouble = probe_run(check_presets, NULL)))
        give_verdict(PROBLEM, "PAPI",
                     "starting it %s. Name the kernel's events, such as cycles, which need no PAPI",
                     trouble);
    const char *name;
    for (int index = 0; (name = papi_component_at(index)); index++)
        if (strcmp(name, CPU_COMPONENT) != 0 && (trouble = probe_run(check_component, name)))
            give_verdict(WARNING, "component",
                         "PAPI's %s component %s. It is started only for its own events, so leave "
                         "those out",
                         name, trouble);
}

static void report_notice(const char *text, void *unused)
{
    (void)unused;
    give_verdict(notices_report_problem() ? PROBLEM : WARNING, "settings", "%s", text);
}

static void open_counters(const void *unused)
{
    (void)unused;
    notices_visit(report_notice, NULL);
    notices_keep_with(report_notice);
    if (setting_text(SETTING_EVENTS)[0])
        selection_open();
}

void check_notices(void)
{
    const char *trouble = probe_run(open_counters, NULL);
    if (trouble)
        give_verdict(PROBLEM, "settings",
                     "starting the counters %s, and would do so in a traced program. Change "
                     "PAPITRACE_EVENTS",
                     trouble);
}
