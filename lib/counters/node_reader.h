/* Counters of the whole node are read by one thread of one process there, so that sums are right.
 */
#ifndef PAPITRACE_COUNTERS_NODE_READER_H
#define PAPITRACE_COUNTERS_NODE_READER_H

#include <stdbool.h>

/* True if this process is the one of its launch that reads them here. It is decided at the first
 * call, for the life of the process. Needs the session's lock. */
bool node_reader_is_this_process(void);

#endif
