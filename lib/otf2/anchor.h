/* What the anchor file says about a trace: who made it, how complete it is, and its notices. */
#ifndef PAPITRACE_OTF2_ANCHOR_H
#define PAPITRACE_OTF2_ANCHOR_H

#include "otf2/definitions.h"
#include "otf2/plan.h"
#include "otf2/writer.h"

void anchor_describe(struct writer *writer, const struct definitions *definitions,
                     struct plan *plan, const char *machine_name, const char *description);

#endif
