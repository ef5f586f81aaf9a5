/* The regions for Kokkos's labels. Each function returns 0 if there is none, after a notice. */
#ifndef PAPITRACE_ADAPTERS_KOKKOS_LABELS_H
#define PAPITRACE_ADAPTERS_KOKKOS_LABELS_H

#include "record/adapter.h"

uint32_t label_region(const char *label, enum role role);

/* A kernel without a label goes by the mangled type of its functor, and of its tag after a slash.
 * Those are made readable. */
uint32_t label_kernel_region(const char *label);

#endif
