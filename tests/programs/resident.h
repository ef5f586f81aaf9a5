/* For programs that count their page faults exactly. */
#ifndef RESIDENT_H
#define RESIDENT_H

#include <errno.h>
#include <sys/mman.h>

/* A kernel that reclaims memory proactively takes even running code away, and the fault that brings
 * it back is a true one. This keeps each page once it is in. It brings in none, so the tracer's own
 * faults still show. Without the privilege it does nothing. */
static inline void stay_resident(void)
{
    int saved_errno = errno;
    mlockall(MCL_CURRENT | MCL_ONFAULT);
    errno = saved_errno;
}

#endif
