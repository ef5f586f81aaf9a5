/* The CPUs of this host, as the kernel describes them. A text that cannot be had is left empty. */
#ifndef PAPITRACE_BASE_MACHINE_H
#define PAPITRACE_BASE_MACHINE_H

#include <sched.h>
#include <stddef.h>

void machine_cpu_model(char *out, size_t size);

/* Gives the first CPU of each core that the set touches. Only one thread may ask at a time. */
void machine_cores_of(const cpu_set_t *cpus, cpu_set_t *cores);

/* The kernel's notation, as in "0-3,8". */
void machine_format_cpus(const cpu_set_t *cpus, char *out, size_t size);
void machine_parse_cpus(const char *text, cpu_set_t *cpus);

#endif
