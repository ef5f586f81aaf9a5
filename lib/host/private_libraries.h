/* Libraries loaded with dlmopen into a namespace of their own, which has its own C library. They
 * share no state with the host, not even its malloc. Load them from inside loader_call. */
#ifndef PAPITRACE_HOST_PRIVATE_LIBRARIES_H
#define PAPITRACE_HOST_PRIVATE_LIBRARIES_H

/* Looks in `directory` first, unless that is NULL. On failure, returns NULL and dlerror says why.
 */
void *private_library_load(const char *directory, const char *soname);

/* Must come before a thread first calls into any of them. */
void private_libraries_prepare_thread(void);

/* For a function of ours that stands in for one of their C library's. */
void private_libraries_set_errno(int error);

#endif
