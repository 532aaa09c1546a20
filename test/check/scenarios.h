/* Each scenario is a fault, and with `wrong` false the legal program that is nearest to it. A run
 * that is named after a scenario makes its fault, and the run "legal" takes them all without. */
#ifndef EXEUNT_SCENARIOS_H
#define EXEUNT_SCENARIOS_H

#include "mpi_test.h"

#define WORLD MPI_COMM_WORLD
#define SCENARIO(function)                                                                         \
    { #function, function }
#define RUN_SCENARIOS(argv, level, all)                                                            \
    run_scenarios(argv, level, all, sizeof(all) / sizeof((all)[0]))

typedef struct {
    const char *name;
    void (*take)(int wrong);
} Scenario;

static int rank;

static inline int run_scenarios(char **argv, int level, const Scenario *all, size_t count) {
    int provided = 0;
    MPI_Init_thread(NULL, NULL, level, &provided);
    CHECK(provided == level);
    rank = world_rank();
    for (size_t index = 0; index < count; index++) {
        if (is_run(argv, all[index].name)) all[index].take(1);
        if (!is_run(argv, "legal")) continue;
        all[index].take(0);
        MPI_Barrier(WORLD);
    }
    MPI_Finalize();
    return passed();
}

static inline MPI_Datatype committed(MPI_Datatype type) {
    MPI_Type_commit(&type);
    return type;
}

static inline MPI_Datatype strided(int count, int length, int stride, MPI_Datatype element) {
    MPI_Datatype type;
    MPI_Type_vector(count, length, stride, element, &type);
    return committed(type);
}

/* One of each, 8 bytes apart. */
static inline MPI_Datatype pair_of(MPI_Datatype first, MPI_Datatype second) {
    MPI_Datatype type;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){first, second},
                           &type);
    return committed(type);
}

/* Rank 0 against all others. */
static inline MPI_Comm intercommunicator(void) {
    MPI_Comm side;
    MPI_Comm both;
    MPI_Comm_split(WORLD, rank > 0, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &both);
    MPI_Comm_free(&side);
    return both;
}

#endif
