/* Measures what a throttled call costs, for the report's estimate of the overhead. Such calls can
 * number billions, and then they are nearly all of it. */
#ifndef PAPITRACE_ADAPTERS_FUNCTIONS_COUNTING_COST_H
#define PAPITRACE_ADAPTERS_FUNCTIONS_COUNTING_COST_H

#include <stdint.h>

/* Only the first call in a trace does anything. The calling thread, whose number is `thread`, must
 * only be counting that function's calls, and must not hold its track. */
void counting_cost_measure_once(uintptr_t function, uint32_t thread);

#endif
