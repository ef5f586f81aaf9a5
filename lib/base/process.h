/* Who this process is, as the kernel knows it. Nothing here allocates with malloc. */
#ifndef PAPITRACE_BASE_PROCESS_H
#define PAPITRACE_BASE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

/* The fields of /proc/PID/stat, numbered as in proc(5). */
enum status_field {
    STATUS_PARENT = 4,
    STATUS_START_TIME = 22
};

/* Returns 0 if the process or the field is unknown. */
long process_status_field(long pid, enum status_field wanted);

/* 0 if that is unknown. */
uint64_t process_resident_bytes(void);

const char *process_host(void);
const char *process_program(void);

/* Tells a process from any other that has had its pid, on any host; 0 if it is not running here. */
uint64_t process_identity(long pid);

/* A number that no other process picks. */
uint64_t process_unique_number(void);

/* True for the read-only data of the program itself, which is never changed or unloaded. */
bool process_is_constant(const void *address);

/* These map in our code, whose first use would otherwise count as the program's page faults. */
void process_load_code(uintptr_t start, uintptr_t end);
void process_load_own_code(void);

#endif
