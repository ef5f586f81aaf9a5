/* Recording on and off, rewinding, and settings: the public functions are in papitrace.h. */
#ifndef PAPITRACE_RECORD_CONTROL_H
#define PAPITRACE_RECORD_CONTROL_H

#include "record/recorder.h"

/* When the thread starts a new stream, its open rewind points move to the start of that. */
void rewind_points_forget(struct recorder *recorder);

#endif
