#ifndef PAPITRACE_ARCHIVE_TEAM_CALLBACKS_H
#define PAPITRACE_ARCHIVE_TEAM_CALLBACKS_H

#include <otf2/otf2.h>

/* libotf2's collective operations, for a `struct team` given as their user data. */
extern const OTF2_CollectiveCallbacks team_callbacks;

#endif
