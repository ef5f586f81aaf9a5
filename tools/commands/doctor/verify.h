/* papitrace doctor --verify: counts work whose counts are known, as a traced program would. */
#ifndef PAPITRACE_TOOLS_COMMANDS_DOCTOR_VERIFY_H
#define PAPITRACE_TOOLS_COMMANDS_DOCTOR_VERIFY_H

void verify_counts(void);

#endif
