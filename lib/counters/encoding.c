#include "counters/encoding.h"

#include "base/text.h"
#include "counters/libraries.h"

static const struct pfm_library *pfm;

/* PAPI shuts libpfm4 down when it finds no CPU that it knows, so start it for every use. */
static bool start_library(void)
{
    pfm = private_pfm();
    return pfm && pfm->initialize() == PFM_SUCCESS;
}

bool encoding_from_name(struct encoding *encoding, const char *name, struct counter *counter)
{
    if (!start_library())
        return false;

    struct perf_event_attr attributes = {0};
    pfm_perf_encode_arg_t argument = {.attr = &attributes, .size = sizeof argument};
    int modes = (encoding->user ? PFM_PLM3 : 0) | (encoding->kernel ? PFM_PLM0 : 0);
    if (pfm->get_os_event_encoding(name, modes, PFM_OS_PERF_EVENT_EXT, &argument) != PFM_SUCCESS)
        return false;
    *encoding =
        (struct encoding){.type = attributes.type,
                          .config = {attributes.config, attributes.config1, attributes.config2},
                          .user = !attributes.exclude_user,
                          .kernel = !attributes.exclude_kernel};

    pfm_event_info_t info = {.size = sizeof info};
    if (pfm->get_event_info(argument.idx, PFM_OS_NONE, &info) == PFM_SUCCESS && info.desc)
        text_format(counter->description, sizeof counter->description, "%.300s", info.desc);
    return true;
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

void encoding_visit_names(void (*visit)(const char *name, void *context), void *context)
{
    if (!start_library())
        return;
    /* The library that is loaded may know more PMUs than the header that we were built with. */
    for (unsigned id = 0; id < PFM_PMU_MAX * 2; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (pfm->get_pmu_info((pfm_pmu_t)id, &pmu) == PFM_SUCCESS && pmu.is_present)
            visit_pmu(&pmu, visit, context);
    }
}
