/* What the anchor file says about a trace: who made it, how complete it is, and its notices. */
#ifndef PAPITRACE_ARCHIVE_ANCHOR_H
#define PAPITRACE_ARCHIVE_ANCHOR_H

#include "archive/definitions.h"
#include "archive/writer.h"

void anchor_describe(struct writer *writer, const struct definitions *definitions,
                     const char *machine_name, const char *description);

#endif
