/* What papitrace doctor finds out about counters. Nothing here starts PAPI in this process. */
#ifndef PAPITRACE_TOOLS_COMMANDS_DOCTOR_COUNTING_H
#define PAPITRACE_TOOLS_COMMANDS_DOCTOR_COUNTING_H

/* The kernel, the CPU, PAPI, and each of its components. */
void check_counting(void);

/* Reports what the settings would make a traced program say. */
void check_notices(void);

#endif
