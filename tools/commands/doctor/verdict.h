/* The lines of papitrace doctor, which its probing processes print too. */
#ifndef PAPITRACE_TOOLS_COMMANDS_DOCTOR_VERDICT_H
#define PAPITRACE_TOOLS_COMMANDS_DOCTOR_VERDICT_H

#include "base/compiler.h"

/* A warning limits what is recorded; a problem prevents the trace that was asked for. */
enum verdict {
    FINE,
    WARNING,
    PROBLEM
};

/* The worst so far. The first call must come before any probe. */
enum verdict *worst_verdict(void);

void give_verdict(enum verdict verdict, const char *topic, const char *format, ...) PRINTF_LIKE(3);

#endif
