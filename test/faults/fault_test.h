/* The two jobs on which faults are tried. */
#ifndef EXEUNT_FAULT_TEST_H
#define EXEUNT_FAULT_TEST_H

#include "../hangs/hang_test.h"

/* Each rank in turn keeps the others waiting, for long enough that the watch looks at them. */
static inline void work_correctly(void) {
    for (int late = 0; late < world_size(); late++) {
        const int own = world_rank() + 1;
        int sum = 0;
        if (world_rank() == late) usleep(100 * 1000);
        CHECK_OK(MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
        CHECK(sum == world_size() * (world_size() + 1) / 2);
    }
}

static inline int agent_runs(void) {
    return threads_named("exeunt-agent\n") > 0;
}

/* Rank 0 keeps the others waiting until its agent has ended. */
static inline void wait_until_watch_is_off(void) {
    if (world_rank() == 0) outlast_the_watch(); /* the agent has named itself by then */
    while (world_rank() == 0 && agent_runs()) usleep(10 * 1000);
    CHECK_OK(MPI_Barrier(MPI_COMM_WORLD));
}

static inline void deadlock(void) {
    receive_from((world_rank() + 1) % world_size());
}

/* The rest of main. With `hang` as the last argument, the job deadlocks after its work. */
static inline int finish(int argc, char **argv) {
    work_correctly();
    if (strcmp(argv[argc - 1], "hang") == 0) deadlock();
    CHECK_OK(MPI_Finalize());
    return passed();
}

#endif
