// The standard forbids two threads to be in collectives on one communicator, but with one member
// every engine allows it. The watch must then still be able to look at the rank, and to stop.
//
// ranks: 2
// needs: !sanitizer
// env: EXEUNT_WATCH_DELAY=0.01 OMPI_MCA_hwloc_base_binding_policy=none
// env: PRTE_MCA_hwloc_default_binding_policy=none
// timeout: 15
#define _GNU_SOURCE
#include "harmless_test.h"

#include <pthread.h>

enum { communicators = 24 };

static MPI_Comm shared;
static cpu_set_t allowed;

// The threads race only while both run, so each takes a processor of its own if there is one.
static void move_to_processor(int nth) {
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, &allowed) || nth-- > 0) continue;
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
        return;
    }
}

static void *meet_nobody(void *processor) {
    move_to_processor(*(int *)processor);
    for (const double end = now() + 0.04; now() < end;)
        for (int value = 0, sum = -1; value < 1000; value++) {
            MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, shared);
            CHECK(sum == value);
            MPI_Barrier(shared);
        }
    return NULL;
}

static void race_on(MPI_Comm comm) {
    static int processors[] = {0, 1};
    pthread_t other;
    shared = comm;
    CHECK(pthread_create(&other, NULL, meet_nobody, &processors[1]) == 0);
    meet_nobody(&processors[0]);
    CHECK(pthread_join(other, NULL) == 0);
}

int main(int argc, char **argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    CHECK(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    // A race leaves its mark only now and then, so there is one on each of many communicators.
    MPI_Comm comms[communicators] = {MPI_COMM_SELF};
    for (int index = 1; index < communicators; index++) MPI_Comm_dup(MPI_COMM_SELF, &comms[index]);
    if (world_rank() == 0) {
        for (int index = 0; index < communicators; index++) race_on(comms[index]);
        announce("raced");
    } else {
        wait_outside_mpi_for("raced");
    }
    keep_each_other_waiting(MPI_COMM_WORLD);
    for (int index = 1; index < communicators; index++) MPI_Comm_free(&comms[index]);
    MPI_Finalize();
    return passed();
}
