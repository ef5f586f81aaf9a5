/* Lets libotf2 write one archive from a whole crew, without its knowing of MPI. */
#ifndef PAPITRACE_OTF2_CREW_CALLBACKS_H
#define PAPITRACE_OTF2_CREW_CALLBACKS_H

#include <otf2/otf2.h>

/* libotf2's collective operations, for a `struct crew` given as their user data. */
extern const OTF2_CollectiveCallbacks crew_callbacks;

#endif
