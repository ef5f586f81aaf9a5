/* Programs with several MPI scenarios, of which the first argument picks one. Each rank writes
 * what it knows to have happened into facts-RANK, for comparison with the trace. */
#ifndef MPI_CASES_H
#define MPI_CASES_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

struct mpi_case {
    const char *name;
    void (*run)(void);
};

extern const struct mpi_case cases[];
extern int rank, size;
extern const char *program;
extern FILE *facts;

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : (fprintf(stderr, "failed at line %d\n", __LINE__), abort()))

/* States that this rank has received a message. `source` is a world rank. */
void delivered(int source, int tag, long long bytes);

/* Every member sends to the next, which states it. */
void pass_around(MPI_Comm comm, int tag);

#endif
