/* File descriptors that the library keeps open inside its host.
 *
 * They get high numbers, so the host's own numbering is as it would be untraced, and a host that
 * closes every descriptor is unlikely to reuse ours. Together they take at most a quarter of the
 * process's limit. */
#ifndef PAPITRACE_HOST_DESCRIPTORS_H
#define PAPITRACE_HOST_DESCRIPTORS_H

#include <stdbool.h>

/* Moves `fd` to a high number, which it returns. Over budget, returns -1 and leaves `fd` open.
 * Even if the host closes it, the number is not handed out again until it is forgotten: one
 * thread's stale descriptor must never name another thread's counter. */
int descriptor_keep(int fd);

/* Makes the kernel's table large enough for that. Once there is a second thread, growing it stalls
 * the process for 5 to 15 ms. */
void descriptors_grow_table(void);

bool descriptor_is_kept(int fd);
void descriptor_forget(int fd);
void descriptor_note_closed_by_host(void);

/* A host may redirect standard error on purpose. But if it began without one, or has closed all its
 * descriptors, another file under that number may well hold its data. */
bool descriptor_2_is_for_errors(void);

#endif
