/* A program that was annotated for Score-P, as C and as C++. */
#include <scorep/SCOREP_User.h>
#include <stdio.h>

SCOREP_USER_GLOBAL_REGION_EXTERNAL(everything)
SCOREP_USER_GLOBAL_REGION_DEFINE(everything)
SCOREP_USER_METRIC_GLOBAL(cells)

static void relax(int step)
{
    SCOREP_USER_METRIC_LOCAL(residual)
    SCOREP_USER_FUNC_BEGIN()
    SCOREP_USER_METRIC_INIT(residual, "residual", "m", SCOREP_USER_METRIC_TYPE_DOUBLE,
                            SCOREP_USER_METRIC_CONTEXT_GLOBAL)
    SCOREP_USER_PARAMETER_INT64("step", step)
    SCOREP_USER_PARAMETER_STRING("solver", "cg")
    SCOREP_USER_METRIC_UINT64(cells, 12)
    SCOREP_USER_METRIC_DOUBLE(residual, 0.25)
    SCOREP_USER_FUNC_END()
    (void)step;
}

static void visit(const char *name)
{
    SCOREP_USER_REGION_BY_NAME_BEGIN(name, SCOREP_USER_REGION_TYPE_COMMON)
    SCOREP_USER_REGION_BY_NAME_END(name)
    (void)name;
}

int main(void)
{
    SCOREP_USER_REGION_DEFINE(loop)
    SCOREP_USER_REWIND_DEFINE(attempt)
    SCOREP_USER_METRIC_INIT(cells, "cells", "", SCOREP_USER_METRIC_TYPE_UINT64,
                            SCOREP_USER_METRIC_CONTEXT_GLOBAL)
    SCOREP_USER_REGION_INIT(everything, "all", SCOREP_USER_REGION_TYPE_PHASE)
    SCOREP_USER_REGION_ENTER(everything)
    for (int step = 0; step < 2; step++) {
        SCOREP_USER_REGION_BEGIN(loop, "loop", SCOREP_USER_REGION_TYPE_LOOP)
        relax(step);
        SCOREP_USER_REGION_END(loop)
    }
    for (int discards = 0; discards < 2; discards++) {
        SCOREP_USER_REWIND_POINT(attempt, "attempt")
        visit(discards ? "discarded" : "kept");
        SCOREP_USER_REWIND_CHECK(attempt, discards)
    }
    SCOREP_USER_REGION_END(everything)
    SCOREP_RECORDING_OFF()
    visit("unseen");
    printf("%d\n", SCOREP_RECORDING_IS_ON());
    SCOREP_RECORDING_ON()
    printf("%d\n", SCOREP_RECORDING_IS_ON());
#ifdef __cplusplus
    SCOREP_USER_REGION("scope", SCOREP_USER_REGION_TYPE_COMMON)
#endif
    visit("last");
    return 0;
}
