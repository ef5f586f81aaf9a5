/* The functions of papitrace_binding.h, apart from MPI's. */
#include "papitrace_binding.h"

#include "api/regions.h"
#include "job/notice.h"
#include "record/record.h"
#include "record/session.h"

#include <dlfcn.h>

papitrace_region papitrace_function_define(const char *name, const char *file, int line)
{
    struct region_description description = {PARADIGM_FUNCTION,
                                             ROLE_FUNCTION,
                                             name,
                                             file ? file : "",
                                             line > 0 ? (uint32_t)line : 0,
                                             NULL};
    const struct region *region = NULL;
    int status = name ? api_define_region(&description, &region) : api_reject_null_name();
    return status == PAPITRACE_OK && region ? region->id : 0;
}

int papitrace_region_leave_overlapping(papitrace_region region)
{
    return likely(*this_recorder->top == region) ? record_leave(region)
                                                 : record_leave_overlapping(region);
}

int papitrace_thread_name(const char *name)
{
    int status;
    struct recorder *recorder = name ? recorder_acquire(&status) : NULL;
    if (!recorder)
        return name ? status : api_reject_null_name();
    session_name_thread(recorder, NAME_GIVEN, name);
    recorder_release(recorder);
    return PAPITRACE_OK;
}

int papitrace_join_family(const char *default_folder, int is_worker)
{
    return session_join_family(default_folder, is_worker);
}

#ifndef HAVE_MPI
int papitrace_attach_mpi(void)
{
    if (dlsym(RTLD_DEFAULT, "PMPI_Init"))
        say("MPI calls are not traced, as papitrace was built without MPI. Build it with "
            "MPICC=mpicc");
    return PAPITRACE_OK;
}
#endif
