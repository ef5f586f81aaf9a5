/* Writes one thread as an OTF2 location, in the shapes that doc/archive.md promises to readers. */
#ifndef PAPITRACE_OTF2_LOCATION_H
#define PAPITRACE_OTF2_LOCATION_H

#include "otf2/samples.h"

#include <otf2/otf2.h>

/* Also fills in the location's times and losses. False if the writer failed, or memory ran out.
 * `progress` may be NULL. With `samples`, it has the form with calling contexts. */
bool location_write(struct process *process, const struct thread_snapshot *thread,
                    const struct samples *samples, OTF2_EvtWriter *out,
                    struct location_row *location, void (*progress)(uint64_t bytes));

#endif
