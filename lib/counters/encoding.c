#include "counters/encoding.h"

#include "base/text.h"
#include "counters/core_types.h"
#include "counters/libraries.h"

#include <string.h>

static const struct pfm_library *pfm;

/* PAPI shuts libpfm4 down when it finds no CPU that it knows, so start it for every use. */
static bool start_library(void)
{
    pfm = private_pfm();
    return pfm && pfm->initialize() == PFM_SUCCESS;
}

/* Steps to the next PMU that libpfm4 knows. The library that is loaded may know more than the
 * header that we were built with. */
static bool next_pmu(unsigned *id, pfm_pmu_info_t *pmu)
{
    while (*id < PFM_PMU_MAX * 2) {
        *pmu = (pfm_pmu_info_t){.size = sizeof *pmu};
        if (pfm->get_pmu_info((pfm_pmu_t)(*id)++, pmu) == PFM_SUCCESS)
            return true;
    }
    return false;
}

bool encoding_from_name(struct encoding *encoding, const char *name, unsigned modes)
{
    struct perf_event_attr attributes = {0};
    pfm_perf_encode_arg_t argument = {.attr = &attributes, .size = sizeof argument};
    pfm_event_info_t info = {.size = sizeof info};
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    int levels = (modes & MODE_USER ? PFM_PLM3 : 0) | (modes & MODE_KERNEL ? PFM_PLM0 : 0) |
                 (modes & MODE_HYPERVISOR ? PFM_PLMH : 0);
    if (!start_library() ||
        pfm->get_os_event_encoding(name, levels, PFM_OS_PERF_EVENT_EXT, &argument) != PFM_SUCCESS ||
        pfm->get_event_info(argument.idx, PFM_OS_NONE, &info) != PFM_SUCCESS ||
        pfm->get_pmu_info(info.pmu, &pmu) != PFM_SUCCESS)
        return false;

    *encoding = (struct encoding){
        .event = {.type = attributes.type,
                  .config = {attributes.config, attributes.config1, attributes.config2},
                  .modes = (attributes.exclude_user ? 0 : MODE_USER) |
                           (attributes.exclude_kernel ? 0 : MODE_KERNEL) |
                           (modes & MODE_HYPERVISOR ? MODE_HYPERVISOR : 0)},
        .description = info.desc ? info.desc : "",
        .is_uncore = pmu.type == PFM_PMU_TYPE_UNCORE,
        .names_cpu = text_contains_nocase(name, ":cpu=")};
    core_types_classify(&encoding->event);
    const char *separator = strstr(name, "::");
    text_format(encoding->full_name, sizeof encoding->full_name, "%s::%s", pmu.name,
                separator ? separator + 2 : name);
    return true;
}

bool encoding_add_to(struct counter *counter, const struct encoding *encoding, const char *name,
                     uint8_t operand)
{
    struct kernel_event event = encoding->event;
    event.operand = operand;
    if (event.type == PERF_TYPE_HARDWARE || event.type == PERF_TYPE_HW_CACHE)
        return core_types_add_to_each(counter, event);
    bool fits = counter_add_event(counter, event);
    if (!event.is_on_core || core_types()->count == 1 || strstr(name, "::"))
        return fits;

    unsigned covered = 1U << event.core_type;
    pfm_pmu_info_t pmu;
    for (unsigned id = 0; fits && next_pmu(&id, &pmu);) {
        char full_name[sizeof encoding->full_name];
        struct encoding other;
        text_format(full_name, sizeof full_name, "%s::%s", pmu.name, name);
        if (pmu.type != PFM_PMU_TYPE_CORE || !encoding_from_name(&other, full_name, event.modes) ||
            !other.event.is_on_core || (covered >> other.event.core_type & 1))
            continue;
        covered |= 1U << other.event.core_type;
        other.event.operand = operand;
        fits = counter_add_event(counter, other.event);
    }
    return fits;
}

static void visit_pmu(const pfm_pmu_info_t *pmu, void (*visit)(const char *name, void *context),
                      void *context)
{
    for (int index = pmu->first_event; index != -1; index = pfm->get_event_next(index)) {
        char name[COUNTER_NAME_MAX];
        pfm_event_info_t event = {.size = sizeof event};
        if (pfm->get_event_info(index, PFM_OS_NONE, &event) != PFM_SUCCESS)
            continue;
        text_format(name, sizeof name, "%s::%s", pmu->name, event.name);
        visit(name, context);
        for (int i = 0; i < event.nattrs; i++) {
            pfm_event_attr_info_t attribute = {.size = sizeof attribute};
            if (pfm->get_event_attr_info(index, i, PFM_OS_NONE, &attribute) == PFM_SUCCESS &&
                attribute.type == PFM_ATTR_UMASK &&
                text_format(name, sizeof name, "%s::%s:%s", pmu->name, event.name, attribute.name))
                visit(name, context);
        }
    }
}

void encoding_visit_names(bool of_uncore, void (*visit)(const char *name, void *context),
                          void *context)
{
    if (!start_library())
        return;
    pfm_pmu_info_t pmu;
    for (unsigned id = 0; next_pmu(&id, &pmu);)
        if (pmu.is_present && (pmu.type == PFM_PMU_TYPE_UNCORE) == of_uncore)
            visit_pmu(&pmu, visit, context);
}
